/* A weight at a location of a profile, and how two of them add up. */
#pragma once

#include "base/hash.h"
#include "base/numbers.h"

/* The time of a sample that has none. */
#define NO_TIME UINT32_MAX

typedef struct {
    uint32_t location;
    uint32_t stack; /* NO_INDEX if it has no callers, or they are unknown. */
    uint32_t track; /* NO_INDEX if it is pooled. */
    uint32_t clock;
    uint32_t time;  /* In milliseconds from its process's start, or NO_TIME. */
    uint32_t count; /* Of samples, under a clock that is SAMPLED_UNEVENLY. */
    uint64_t weight;
} Sample;

typedef ARRAY(Sample) SampleArray;

static inline uint32_t sample_hash(const Sample *sample)
{
    return hash_pair((uint64_t)sample->location << 32 | sample->stack,
                     ((uint64_t)sample->track << 32 | sample->time) +
                         ((uint64_t)sample->clock << 56));
}

/* Whether they differ only in their figures, and so add up. */
static inline bool samples_match(const Sample *a, const Sample *b)
{
    return a->location == b->location && a->stack == b->stack && a->track == b->track &&
           a->clock == b->clock && a->time == b->time;
}

static inline void sample_add(Sample *sum, const Sample *sample)
{
    sum->weight = saturating_add(sum->weight, sample->weight);
    sum->count += SMALLER(sample->count, UINT32_MAX - sum->count);
}
