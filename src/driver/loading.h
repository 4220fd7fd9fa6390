/* The first step of the pipeline: operands into one profile. */
#pragma once

#include "analysis/checks/emptiness.h"
#include "driver/inputs.h"

typedef struct {
    size_t first_diagnostic;
    bool is_merged; /* A file of names was added to another input. */
    bool has_folder;
    WriterHints hints;
} Loaded;

bool load_operands(Inputs *inputs, const Operand *operands, size_t count, Profile *profile,
                   Loaded *loaded, Error *error);
