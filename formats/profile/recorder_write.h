/* Writes a recording that was made from outside its process, in the recorder's layout. */
#pragma once

#include "base/output.h"
#include "model/recording.h"

/* Its mappings must be placed by slide, its traces weigh nanoseconds of CPU time, and each frame
 * must come after its caller. `cpu.used` is what the process's clock showed, or 0. */
void recorder_write(const Recording *recording, uint64_t lost_samples, Output *out);
