#include "model/slices.h"

#include <math.h>

enum { MOST_SLICES = 4096, MOST_CLOSED = 1 << 20, LATEST_TIME = UINT32_MAX / 2 };

/* By the same division as the selection makes, so that the two agree at the very edge. */
static uint32_t first_millisecond_from(double seconds)
{
    uint32_t time = (uint32_t)fmin(fmax(floor(seconds * 1e3) - 1, 0), LATEST_TIME);
    while (time <= LATEST_TIME && time / 1e3 < seconds)
        time++;
    return time;
}

Stretch stretch_of_seconds(double from, double to)
{
    uint32_t first = first_millisecond_from(from);
    return (Stretch){first, LARGER(first_millisecond_from(to), first) - first};
}

static bool is_after(Stretch stretch, uint32_t time)
{
    return stretch.length && time >= stretch.from + stretch.length;
}

/* All that comes before the wanted stretch is one slice, and so is all that follows it. */
static uint32_t slice_of(const Slices *slices, uint32_t time)
{
    Stretch wanted = slices->wanted;
    if (time < wanted.from)
        return 0;
    if (is_after(wanted, time))
        return wanted.from + wanted.length;
    return LARGER(time & -slices_step(slices), wanted.from);
}

static void add_to_slice(Slices *slices, Sample sample)
{
    uint32_t time = slice_of(slices, sample.time);
    sample.time = 0;
    uint32_t hash = sample_hash(&sample);
    HashProbe probe = hash_probe(&slices->index, hash);
    for (uint32_t at; slices->open.count && hash_next(&probe, &at);) {
        Sample *known = &slices->open.items[at];
        sample.time = known->time;
        if (!samples_match(known, &sample))
            continue;
        if (slice_of(slices, known->time) == time) {
            sample_add(known, &sample);
        } else {
            ARRAY_PUSH(&slices->closed, *known);
            *known = sample;
            known->time = time;
        }
        return;
    }
    sample.time = time;
    hash_insert(&slices->index, hash, slices->open.count);
    ARRAY_PUSH(&slices->open, sample);
}

/* A slice stays shorter than the wanted stretch, or else the selection would refuse it. */
static bool can_grow(const Slices *slices)
{
    uint32_t step = slices_step(slices);
    return step <= slices->latest / 2 &&
           (!slices->wanted.length || 2 * step < slices->wanted.length);
}

static void join_slices(Slices *slices)
{
    slices->doublings++;
    AUTO_ARRAY SampleArray sums = slices_take(slices);
    FOR_EACH (sum, &sums)
        add_to_slice(slices, *sum);
}

void slices_add(Slices *slices, Sample sample)
{
    sample.time = SMALLER(sample.time, LATEST_TIME);
    slices->latest = LARGER(slices->latest, sample.time);
    if (sample.time >= slices->wanted.from && !is_after(slices->wanted, sample.time))
        while ((sample.time - slices->wanted.from) >> slices->doublings >= MOST_SLICES)
            slices->doublings++;
    add_to_slice(slices, sample);
    if (slices->closed.count >= MOST_CLOSED && can_grow(slices))
        join_slices(slices);
}

SampleArray slices_take(Slices *slices)
{
    SampleArray sums = slices->closed;
    slices->closed = (SampleArray){0};
    hash_free(&slices->index);
    if (!sums.count) {
        free(sums.items);
        sums = slices->open;
        slices->open = (SampleArray){0};
    }
    FOR_EACH (sum, &slices->open)
        ARRAY_PUSH(&sums, *sum);
    ARRAY_FREE(&slices->open);
    /* What lies outside is dated as late as it can be, to tell when the run ended. */
    FOR_EACH (sum, &sums)
        sum->time = sum->time < slices->wanted.from
                        ? SMALLER(slices->latest, slices->wanted.from - 1)
                    : is_after(slices->wanted, sum->time) ? slices->latest
                                                          : slice_of(slices, sum->time);
    return sums;
}

void slices_free(Slices *slices)
{
    ARRAY_FREE(&slices->open);
    ARRAY_FREE(&slices->closed);
    hash_free(&slices->index);
}
