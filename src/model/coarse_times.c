#include "model/coarse_times.h"

#include "model/builder.h"

/* A process's samples lie together, so a table of the latest ones finds nearly all that match. */
enum { SAMPLES_IN_SIGHT = 1 << 14 };

static uint32_t process_of(const Profile *profile, const Sample *sample)
{
    return sample->track == NO_INDEX ? NO_INDEX : profile->tracks.items[sample->track].process;
}

static uint32_t coarse_time(const Profile *profile, const Sample *sample)
{
    uint32_t process = process_of(profile, sample);
    if (profile->pools.times || process == NO_INDEX || sample->time == NO_TIME)
        return NO_TIME;
    uint64_t start = date_milliseconds(profile->processes.items[process].start_date);
    uint64_t excess = (start + sample->time) % profile->time_grain;
    return sample->time - (uint32_t)SMALLER(excess, sample->time);
}

static Sample *find_match(const HashIndex *index, Sample *samples, const Sample *sample)
{
    HashProbe probe = hash_probe(index, sample_hash(sample));
    for (uint32_t at; hash_next(&probe, &at);)
        if (samples_match(&samples[at], sample))
            return &samples[at];
    return NULL;
}

static void coarsen_from(Profile *profile, size_t first)
{
    CLEANUP(hash_free) HashIndex index = {0};
    Sample *samples = profile->samples.items;
    size_t kept = first;
    for (size_t i = first; i < profile->samples.count; i++) {
        Sample sample = samples[i];
        if (index.count > SAMPLES_IN_SIGHT &&
            process_of(profile, &sample) != process_of(profile, &samples[kept - 1]))
            hash_free(&index);
        sample.time = coarse_time(profile, &sample);
        Sample *match = find_match(&index, samples, &sample);
        if (match) {
            sample_add(match, &sample);
        } else {
            hash_insert(&index, sample_hash(&sample), kept);
            samples[kept++] = sample;
        }
    }
    profile->samples.count = kept;
    profile_seal_processes(profile);
}

static uint32_t latest_time(const Profile *profile)
{
    uint32_t latest = 0;
    FOR_EACH (sample, &profile->samples)
        latest = sample->time == NO_TIME ? latest : LARGER(latest, sample->time);
    return latest;
}

static void grow_grain(Profile *profile)
{
    uint64_t grain = LARGER(profile->time_grain, 1);
    FOR_EACH (process, &profile->processes)
        while (grain < process->time_step)
            grain *= 2;
    profile->time_grain = 2 * grain;
    profile->pools.times = profile->time_grain > latest_time(profile);
    coarsen_from(profile, 0);
}

void coarsen_times(Coarsening *coarsening, Profile *profile)
{
    if (profile->pools.times)
        return;
    if (profile->time_grain)
        coarsen_from(profile, coarsening->done);
    if (profile->samples.count > coarsening->most)
        while (!profile->pools.times && profile->samples.count > coarsening->most / 4 * 3)
            grow_grain(profile);
    coarsening->done = profile->samples.count;
}

bool find_grain_lead(const Profile *profile, uint64_t *lead)
{
    *lead = date_milliseconds(profile->start_date) % profile->time_grain;
    FOR_EACH (process, &profile->processes)
        if (!process->start_date && profile->start_date)
            return false;
    return true;
}
