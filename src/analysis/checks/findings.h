/* What attribution noticed in one recording, for the checkup. */
#pragma once

#include "model/image.h"

typedef struct {
    double ticks;
    double shared_ticks;   /* In bins that hold more than one function. */
    double unknown_ticks;  /* In the executable's code that has no symbol. */
    double unmapped_ticks; /* In no mapping, or in one with no file. */
    uint64_t unknown_calls, library_calls, ambiguous_calls;
    bool has_unsampled_code; /* Some that ran is in no histogram. */
    bool has_full_bin;
    double bin_width;
    const Image *program; /* The one whose code has no symbol. */
} Findings;
