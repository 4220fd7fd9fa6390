/* Loads the two sides of a comparison, one trial at a time. */
#pragma once

#include "analysis/compare/trials.h"
#include "cli/diff_options.h"
#include "driver/inputs.h"

/* Zeroed but for the first two. */
typedef struct {
    const DiffOptions *options;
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
