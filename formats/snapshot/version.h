/* What the writer and the reader of snapshots must agree on. */
#pragma once

#include <stdint.h>

/* New keys leave it as it is. It rises only if an older reader would get a wrong result. */
enum { SNAPSHOT_VERSION = 2 };

/* By Sampling. */
#define SAMPLING_NAMES                       \
    {                                        \
        "rate", "uneven", "unknown", "exact" \
    }

/* Ticks per unit of time. Beyond these, times would overflow or vanish. */
#define LOWEST_RATE 1e-18
#define HIGHEST_RATE 1e18
