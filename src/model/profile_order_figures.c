/* The order of who ran, and of what was counted. */
#include "model/ordering.h"

#include "base/numbers.h"
#include "base/text.h"
#include "model/processes.h"

static int compare_clocks(uint32_t left, uint32_t right, const void *clocks)
{
    const Clock *a = (const Clock *)clocks + left, *b = (const Clock *)clocks + right;
    ORDER_BY(COMPARE(text_equal(b->metric, METRIC_CPU), text_equal(a->metric, METRIC_CPU)));
    ORDER_BY(text_compare(a->metric, b->metric));
    ORDER_BY(text_compare(a->unit, b->unit));
    ORDER_BY(COMPARE(a->rate, b->rate));
    ORDER_BY(COMPARE(a->tick, b->tick));
    ORDER_BY(COMPARE(a->sampling, b->sampling));
    return COMPARE(a->letter, b->letter);
}

/* Down to the identity, since the nodes of a cluster reuse process ids and so file names. */
static int compare_processes(uint32_t left, uint32_t right, const void *processes)
{
    const Process *a = (const Process *)processes + left, *b = (const Process *)processes + right;
    ORDER_BY(COMPARE(b->has_rank, a->has_rank));
    ORDER_BY(COMPARE(a->rank, b->rank));
    ORDER_BY(text_compare_naturally(a->name, b->name));
    ORDER_BY(text_compare(a->host, b->host));
    return COMPARE(a->identity, b->identity);
}

static int compare_tracks(uint32_t left, uint32_t right, const void *tracks)
{
    const Track *a = (const Track *)tracks + left, *b = (const Track *)tracks + right;
    ORDER_BY(COMPARE(a->process, b->process));
    ORDER_BY(COMPARE(a->is_thread, b->is_thread));
    ORDER_BY(COMPARE(a->id, b->id));
    ORDER_BY(text_compare(a->name, b->name));
    return COMPARE(a->number, b->number);
}

static void move_samples(SampleArray *samples, const uint32_t *tracks, const uint32_t *clocks)
{
    FOR_EACH (sample, samples) {
        sample->track = moved_to(tracks, sample->track);
        sample->clock = clocks[sample->clock];
    }
}

void order_tracks(Profile *profile)
{
    join_processes(profile);
    name_processes(profile);
    AUTO_FREE uint32_t *clocks =
        SORT_AND_MAP(&profile->clocks, compare_clocks, profile->clocks.items);
    AUTO_FREE uint32_t *processes =
        SORT_AND_MAP(&profile->processes, compare_processes, profile->processes.items);
    FOR_EACH (process, &profile->processes) {
        FOR_EACH (clock, &process->clocks)
            *clock = clocks[*clock];
        if (process->start_date &&
            (!profile->start_date || process->start_date < profile->start_date))
            profile->start_date = process->start_date;
    }
    FOR_EACH (track, &profile->tracks)
        track->process = processes[track->process];
    AUTO_FREE uint32_t *tracks =
        SORT_AND_MAP(&profile->tracks, compare_tracks, profile->tracks.items);
    move_samples(&profile->samples, tracks, clocks);
    move_samples(&profile->other_samples, tracks, clocks);
    FOR_EACH (counted, &profile->track_calls)
        counted->track = tracks[counted->track];
    FOR_EACH (cost, &profile->call_costs) {
        cost->track = moved_to(tracks, cost->track);
        cost->clock = clocks[cost->clock];
    }
}

static uint64_t sample_key(const Sample *sample, unsigned pass)
{
    if (pass == 0)
        return (uint64_t)sample->track << 32 | sample->time;
    return pass == 1 ? sample->clock : (uint64_t)sample->location << 32 | sample->stack;
}

/* By location, stack, clock, track and time. */
static void order_samples(SampleArray *samples)
{
    AUTO_FREE uint32_t *order = identity_order(samples->count);
    AUTO_FREE uint64_t *keys = reallocate(NULL, samples->count, sizeof *keys);
    for (unsigned pass = 0; pass < 3; pass++) {
        for (size_t i = 0; i < samples->count; i++)
            keys[i] = sample_key(&samples->items[i], pass);
        sort_by_keys(order, samples->count, keys);
    }
    reorder_items(samples->items, samples->count, sizeof(Sample), order);
}

static int compare_calls(uint32_t left, uint32_t right, const void *calls)
{
    const Call *a = (const Call *)calls + left, *b = (const Call *)calls + right;
    ORDER_BY(COMPARE(a->site, b->site));
    return COMPARE(a->callee, b->callee);
}

static void order_calls(Profile *profile)
{
    AUTO_FREE uint32_t *moved = SORT_AND_MAP(&profile->calls, compare_calls, profile->calls.items);
    FOR_EACH (counted, &profile->track_calls)
        counted->call = moved[counted->call];
    FOR_EACH (cost, &profile->call_costs)
        cost->call = moved[cost->call];
}

/* By track and call, with each pair once. */
static void order_track_calls(Profile *profile)
{
    size_t count = profile->track_calls.count, kept = 0;
    TrackCall *items = profile->track_calls.items;
    AUTO_FREE uint32_t *order = identity_order(count);
    AUTO_FREE uint64_t *keys = reallocate(NULL, count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint64_t)items[i].track << 32 | items[i].call;
    sort_by_keys(order, count, keys);
    reorder_items(items, count, sizeof *items, order);
    for (size_t i = 0; i < count; i++) {
        if (kept && keys[order[i]] == keys[order[i - 1]])
            items[kept - 1].count += items[i].count;
        else
            items[kept++] = items[i];
    }
    profile->track_calls.count = kept;
}

void order_figures(Profile *profile, bool sorts_calls)
{
    order_samples(&profile->samples);
    order_samples(&profile->other_samples);
    if (sorts_calls)
        order_calls(profile);
    order_track_calls(profile);
    ARRAY_SORT_BY(&profile->call_costs, call);
    ARRAY_SORT_BY(&profile->call_costs, clock);
    ARRAY_SORT_BY(&profile->call_costs, track);
    ARRAY_SORT_BY(&profile->blocks, location);
    FOR_EACH (process, &profile->processes)
        ARRAY_SORT_BY(&process->figures, function);
}
