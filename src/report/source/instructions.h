/* One function's instructions, each with its source line and the samples that fell on it. */
#pragma once

#include "report/report.h"

typedef struct {
    uint64_t address, size;
    const char *text; /* It may hold a symbol, so it must be escaped. */
    const char *file; /* NULL for code with no line. */
    uint32_t line;
    double ticks;
    bool is_unknown; /* It is any number of instructions that could not be decoded. */
    bool shares_bin; /* A histogram cannot tell it from the one before, whose ticks may be its. */
} Instruction;

typedef struct {
    Instruction *items; /* In order, with no gaps. */
    size_t count, capacity;
    uint32_t address_step;
    Arena arena;
} Instructions;

/* Fails, with the reason, if the function's code is not at hand or cannot be decoded. */
bool instructions_read(Instructions *code, const Report *report, const Function *function,
                       InlinedLine inlined_line, Error *error);
/* Adds a sample at that link address, and returns what took it; NULL if it is outside. */
const Instruction *instructions_add(Instructions *code, uint64_t address, double ticks);
/* Whether it is near enough to a sampled one to be worth showing. */
bool instructions_are_hot_near(const Instructions *code, const Instruction *instruction);
void instructions_free(Instructions *code);
