/* OpenMP's workers run a region's body on stacks that begin in the run-time library. The thread
 * that opened the region runs the same body at the same time, so its samples tell whose it is. */
#pragma once

#include "model/builder.h"
#include "model/recording.h"

bool uses_openmp(const Recording *recording);

/* Moves the workers' samples, all of one process, under the stacks that opened their regions. If
 * several did so within one slice of time, they share the workers' samples as they do their time in
 * it. */
void join_workers(Profile *profile, SampleArray *samples);
