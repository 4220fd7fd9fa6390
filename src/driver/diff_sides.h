/* Loads the two sides of a comparison, one trial at a time. */
#pragma once

#include "analysis/compare/trials.h"
#include "driver/inputs.h"

typedef struct {
    const InputOptions *input;
    CompareOptions compare;
    StringArray operands;
    size_t base_count; /* The operands of the base, which come first. */
    bool splits_processes;
} SideOptions;

/* Zeroed but for the first two. */
typedef struct {
    SideOptions options;
    Console *console;
    Inputs inputs[SIDE_COUNT];
    Trials trials;
    StringArray paths_read;
    size_t loaded;         /* Operands so far. */
    Diagnostics unmatched; /* The patterns that matched in none of them. */
} Sides;

/* A mismatched executable is an error. Under a gate, so is a profile that has lost something. */
bool sides_load(Sides *sides, Error *error);
void sides_free(Sides *sides);
