/* What the exports share: whole numbers whose sum stays right, and the frames of each function. */
#pragma once

#include <math.h>

#include "analysis/graph/flame.h"
#include "base/text.h"
#include "formats/named/by_name.h"

/* Rounds so that any run of results is less than 1 away from the run's true sum. */
typedef struct {
    double carried;
} Rounder;

static inline uint64_t round_carrying(Rounder *rounder, double value)
{
    double whole = fmax(round(value + rounder->carried), 0);
    rounder->carried += value - whole;
    return whole < 0x1p63 ? (uint64_t)whole : INT64_MAX;
}

static inline bool counts_seconds(const Profile *profile)
{
    return text_equal(profile->metric.unit, "seconds");
}

/* The frames that have self time, grouped by function. */
IndexArray frames_with_self_time(const Flame *flame);

/* Whether the metric is its own unit, as cycles are, unlike a heap's size in bytes. */
static inline bool counts_events(const Profile *profile)
{
    return text_equal(profile->metric.unit, profile->metric.name);
}
