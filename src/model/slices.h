/* Adds up the samples of a long run by slice of time. Slices grow with the run, so memory follows
 * the number of distinct stacks. None crosses an end of the stretch that will be selected, which
 * therefore stays exact. */
#pragma once

#include "model/sample.h"

/* Milliseconds from the start of the run. Zeroed, it is the whole run. */
typedef struct {
    uint32_t from, length; /* A length of 0 has no end. */
} Stretch;

/* The milliseconds that start from `from` seconds on, and before `to`. */
Stretch stretch_of_seconds(double from, double to);

/* Set `wanted`; the rest starts zeroed. A sample's indexes are only compared. */
typedef struct {
    Stretch wanted;
    unsigned doublings;
    uint32_t latest;
    SampleArray open;   /* The latest slice of each distinct sample. */
    SampleArray closed; /* Their earlier slices. */
    HashIndex index;    /* Into `open`. */
} Slices;

/* The sample's time is exact. Samples add up best in order of time. */
void slices_add(Slices *slices, Sample sample);
/* Takes the sums so far, each dated by the start of its slice. Equal ones may repeat. */
SampleArray slices_take(Slices *slices);
void slices_free(Slices *slices);

/* The length of a slice, in milliseconds. */
static inline uint32_t slices_step(const Slices *slices)
{
    return UINT32_C(1) << slices->doublings;
}
