/* The names of the code that one process compiled as it ran, by run-time address. */
#pragma once

#include "base/hash.h"
#include "model/recording.h"

typedef struct {
    uint64_t low, high;
    const char *name;
} GeneratedFunction;

/* Ready for use when zeroed. */
typedef struct {
    ARRAY(GeneratedFunction) functions; /* In order and disjoint. */
    StringSet names;
} GeneratedCode;

/* Whether it is executable memory that no file backs. */
bool mapping_is_anonymous(const Mapping *mapping);

/* The function's index, or NO_INDEX. */
uint32_t generated_code_at(const GeneratedCode *code, uint64_t address);
void generated_code_free(GeneratedCode *code);
