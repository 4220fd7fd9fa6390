/* A pool's workers are on no stack of the code that gave them their work, so --focus loses them.
 * This says how much they did while the focused code ran. */
#include "analysis/select/steps.h"

#include "base/text.h"

static bool is_timed_cpu(const Profile *profile, const Sample *sample)
{
    return sample->track != NO_INDEX && sample->time != NO_TIME &&
           text_equal(profile->clocks.items[sample->clock].metric, METRIC_CPU);
}

static uint64_t slice_of(const Profile *profile, const Sample *sample)
{
    return (uint64_t)profile->tracks.items[sample->track].process << 32 | sample->time;
}

void note_work_meanwhile(const Profile *profile, const bool *stays, Diagnostics *diagnostics)
{
    const double least_share = 0.1;
    CLEANUP(pair_map_free) PairMap slices = {0};
    AUTO_FREE bool *is_focused = allocate(profile->tracks.count, sizeof *is_focused);
    double kept = 0, meanwhile = 0;
    FOR_EACH (sample, &profile->samples) {
        if (!stays[sample - profile->samples.items] || sample->track == NO_INDEX ||
            sample->time == NO_TIME)
            continue;
        *pair_map_slot(&slices, slice_of(profile, sample), 0) = 0;
        is_focused[sample->track] = true;
        kept += is_timed_cpu(profile, sample)
                    ? clock_amount(&profile->clocks.items[sample->clock], sample->weight)
                    : 0;
    }
    FOR_EACH (sample, &profile->samples)
        if (is_timed_cpu(profile, sample) && !is_focused[sample->track] &&
            pair_map_get(&slices, slice_of(profile, sample), 0) != NO_INDEX)
            meanwhile += clock_amount(&profile->clocks.items[sample->clock], sample->weight);
    if (meanwhile > least_share * kept)
        diagnose(diagnostics, DIAG_NARROWED,
                 "meanwhile, other threads used %.2f seconds of CPU time, which may be work that "
                 "was handed to them; --during shows a stretch of the run whole",
                 meanwhile);
}
