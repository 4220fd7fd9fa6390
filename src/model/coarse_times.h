/* Bounds the samples of very many processes by giving up the precision of their times.
 *
 * A time moves back to the start of its grain. Grains are counted on the processes' common clock,
 * so the sum over any run of whole grains stays exact. */
#pragma once

#include "model/profile.h"

/* Zeroed at first, but for `most`. */
typedef struct {
    size_t most; /* Samples, beyond which grains grow. */
    size_t done;
} Coarsening;

/* To be called whenever the processes so far are complete. Where no grain helps, it pools times. */
void coarsen_times(Coarsening *coarsening, Profile *profile);

/* Sets by how many milliseconds the first grain precedes the run. It fails if the processes have no
 * common clock. */
bool find_grain_lead(const Profile *profile, uint64_t *lead);
