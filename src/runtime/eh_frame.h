/* Finds a function's entry in the .eh_frame of a loaded module. Every read stays within the segment
 * that holds it. */
#pragma once

#include "runtime/modules.h"

/* Reading past the end gives zeros, and sets `failed`. */
typedef struct {
    const uint8_t *next, *end;
    bool failed;
} Input;

uint64_t take_unsigned(Input *input, size_t size);
int64_t take_signed(Input *input, size_t size);
uint64_t take_uleb(Input *input);
int64_t take_sleb(Input *input);
Input take_block(Input *input, uint64_t size);

typedef struct {
    uintptr_t start, end; /* Of the code. */
    uint64_t code_factor;
    int64_t data_factor;
    Input common_steps, own_steps;
} FrameEntry;

bool eh_frame_find(const Module *module, uintptr_t address, FrameEntry *entry);
