/* Writes a recording that was made from outside its process, in the recorder's layout. */
#pragma once

#include "base/output.h"
#include "model/recording.h"

typedef struct {
    uint64_t partial_time; /* The nanoseconds in stacks that end early. */
    uint64_t lost_samples;
    bool was_outlived; /* By a child, the rest of whose time is missing. */
} Shortfall;

/* Its mappings must be placed by slide, its traces weigh nanoseconds of CPU time, and each frame
 * must come after its caller. `cpu.used` is what the process's clock showed, or 0. */
void recorder_write(const Recording *recording, Shortfall shortfall, Output *out);
