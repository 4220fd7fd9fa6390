/* A pool's workers are on no stack of the code that gave them their work, so --focus loses them.
 * This says how much they did while the focused code ran. */
#include "analysis/select/steps.h"

#include "base/numbers.h"
#include "base/search.h"
#include "base/sort.h"
#include "base/text.h"
#include "model/activity.h"

/* In milliseconds, with both ends. */
typedef struct {
    uint32_t process, first, last;
} Interval;

typedef ARRAY(Interval) Stretches;

static bool is_timed(const Sample *sample)
{
    return sample->track != NO_INDEX && sample->time != NO_TIME;
}

static double cpu_time(const Profile *profile, const Sample *sample)
{
    const Clock *clock = &profile->clocks.items[sample->clock];
    return text_equal(clock->metric, METRIC_CPU) ? clock_amount(clock, sample->weight) : 0;
}

static int compare_stretches(const void *left, const void *right, UNUSED const void *context)
{
    const Interval *a = left, *b = right;
    ORDER_BY(COMPARE(a->process, b->process));
    return COMPARE(a->first, b->first);
}

/* Sorts them, and makes each reach as far as any before it in its process. */
static void prepare_for_search(Stretches *stretches)
{
    ARRAY_SORT(stretches, compare_stretches, NULL);
    for (size_t i = 1; i < stretches->count; i++) {
        Interval *stretch = &stretches->items[i];
        if (stretch[-1].process == stretch->process)
            stretch->last = LARGER(stretch->last, stretch[-1].last);
    }
}

/* A thread that waits has no samples, so it counts as focused from one kept sample to the next
 * unless it was seen elsewhere in between. */
static Stretches find_stretches(const Profile *profile, const bool *stays)
{
    const Sample *samples = profile->samples.items;
    size_t count = profile->samples.count;
    AUTO_FREE uint32_t *order = identity_order(count);
    AUTO_FREE uint64_t *keys = allocate(count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint64_t)samples[i].track << 32 | samples[i].time;
    sort_by_keys(order, count, keys);
    Stretches stretches = {0};
    uint32_t open_track = NO_INDEX;
    for (size_t i = 0; i < count;) {
        const Sample *sample = &samples[order[i]];
        bool is_focused = false;
        for (uint64_t key = keys[order[i]]; i < count && keys[order[i]] == key; i++)
            is_focused |= stays[order[i]] && is_timed(sample);
        if (is_focused && sample->track == open_track)
            ARRAY_LAST(&stretches)->last = sample->time;
        else if (is_focused)
            ARRAY_PUSH(&stretches, (Interval){profile->tracks.items[sample->track].process,
                                              sample->time, sample->time});
        open_track = is_focused ? sample->track : NO_INDEX;
    }
    prepare_for_search(&stretches);
    return stretches;
}

static bool is_within(const Stretches *stretches, uint32_t process, uint32_t time)
{
    const Interval *items = stretches->items, moment = {process, time, time};
    size_t begun =
        COUNT_LEADING(i, stretches->count, compare_stretches(&items[i], &moment, NULL) <= 0);
    return begun && items[begun - 1].process == process && items[begun - 1].last >= time;
}

void note_work_meanwhile(const Profile *profile, const bool *stays, Diagnostics *diagnostics)
{
    if (profile->time_grain) /* What ran at once can no longer be told. */
        return;
    const double least_share = 0.1;
    const Sample *samples = profile->samples.items;
    AUTO_FREE bool *is_focused = allocate(profile->tracks.count, sizeof *is_focused);
    double kept = 0, meanwhile = 0;
    for (size_t i = 0; i < profile->samples.count; i++) {
        if (stays[i] && is_timed(&samples[i])) {
            is_focused[samples[i].track] = true;
            kept += cpu_time(profile, &samples[i]);
        }
    }
    AUTO_ARRAY Stretches stretches = find_stretches(profile, stays);
    AUTO_FREE uint8_t *activities = stretches.count ? sample_activities(profile) : NULL;
    for (size_t i = 0; i < profile->samples.count; i++) {
        const Sample *sample = &samples[i];
        if (is_timed(sample) && !is_focused[sample->track] &&
            (!activities || activities[i] == ACTIVITY_OWN) &&
            is_within(&stretches, profile->tracks.items[sample->track].process, sample->time))
            meanwhile += cpu_time(profile, sample);
    }
    if (meanwhile > least_share * kept)
        diagnose(diagnostics, DIAG_NARROWED,
                 "meanwhile, other threads worked for %.2f seconds of CPU time, which may have "
                 "been handed to them; --during shows a stretch of the run whole",
                 meanwhile);
}
