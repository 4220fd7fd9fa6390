#include "report/html/choices.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "report/labels.h"

static void add_clocks(Json *data, const Profile *profile, const uint64_t *divisors)
{
    json_open(data, "clocks", '[');
    for (size_t i = 0; i < profile->clocks.count; i++) {
        const Clock *clock = &profile->clocks.items[i];
        json_open(data, NULL, '{');
        json_number(data, "worth", clock_amount(clock, divisors[i]));
        if (clock->sampling == SAMPLED_AT_RATE)
            json_number(data, "rate", clock->rate);
        json_mark(data, "isWall", clock_is_part_of(profile, clock, METRIC_WALL));
        json_mark(data, "isRunning", clock_is_part_of(profile, clock, METRIC_CPU));
        json_close(data, '}');
    }
    json_close(data, ']');
}

/* Leaves the metric's list of clocks open. */
static void open_metric(Json *data, const Metric *metric)
{
    json_open(data, NULL, '{');
    json_text(data, "name", metric->name);
    json_text(data, "title", metric_title(metric->name));
    json_text(data, "unit", metric->unit);
    json_rounded(data, "rate", metric->rate);
    json_rounded(data, "decimals", metric_decimals(metric));
    json_mark(data, "isExact", metric->is_exact);
    json_mark(data, "lacksCounts", metric->lacks_counts);
    json_open(data, "clocks", '[');
}

static void close_metric(Json *data)
{
    json_close(data, ']');
    json_close(data, '}');
}

static void add_metric(Json *data, const Profile *profile)
{
    open_metric(data, &profile->metric);
    for (uint32_t i = 0; i < profile->clocks.count; i++)
        if (profile->clocks.items[i].scale > 0)
            json_index(data, NULL, i);
    close_metric(data);
}

/* Returns one sample for each clock, which is the sum of its others. */
static SampleArray sum_by_clock(const Profile *profile)
{
    size_t count = profile->clocks.count;
    SampleArray sums = {allocate(count, sizeof *sums.items), count, count};
    for (uint32_t i = 0; i < count; i++)
        sums.items[i].clock = i;
    const SampleArray *arrays[] = {&profile->samples, &profile->other_samples};
    for (size_t i = 0; i < LENGTH_OF(arrays); i++)
        FOR_EACH (sample, arrays[i])
            sample_add(&sums.items[sample->clock], sample);
    return sums;
}

/* It is offered only if --metric would accept it, which a small copy of the profile shows. */
static void offer_metric(Json *data, const Profile *profile, const SampleArray *sums,
                         const char *name)
{
    Profile view = *profile;
    AUTO_FREE Clock *clocks = view.clocks.items = allocate(view.clocks.count, sizeof *clocks);
    memcpy(clocks, profile->clocks.items, view.clocks.count * sizeof *clocks);
    view.samples = view.other_samples = (SampleArray){0};
    FOR_EACH (sum, sums)
        ARRAY_PUSH(&view.samples, *sum);
    if (profile_choose_metric(&view, name, &(Error){0}))
        add_metric(data, &view);
    ARRAY_FREE(&view.samples);
    ARRAY_FREE(&view.other_samples);
}

static void add_metrics(Json *data, const Profile *profile)
{
    CLEANUP(string_set_free) StringSet names = {0};
    AUTO_ARRAY SampleArray sums = sum_by_clock(profile);
    string_set_add(&names, profile->metric.name);
    FOR_EACH (sum, &sums)
        if (sum->weight)
            string_set_add(&names, profile->clocks.items[sum->clock].metric);
    if (string_set_find(&names, METRIC_WAIT) != NO_INDEX)
        string_set_add(&names, METRIC_WALL);
    json_open(data, "metrics", '[');
    add_metric(data, profile);
    for (size_t i = 1; i < names.strings.count; i++)
        offer_metric(data, profile, &sums, names.strings.items[i]);
    json_close(data, ']');
}

static void add_tracks(Json *data, const Profile *profile)
{
    CLEANUP(arena_free) Arena arena = {0};
    json_open(data, "tracks", '[');
    size_t count = profile_pooled_process(profile) ? 0 : profile->tracks.count;
    for (size_t i = 0; i < count; i++) {
        const Track *track = &profile->tracks.items[i];
        const char *name = track->name ? track->name : "thread";
        if (track->id)
            name = arena_format(&arena, "%s (%" PRIu64 ")", name, track->id);
        json_open(data, NULL, '{');
        json_index(data, "process", track->process);
        json_text(data, "thread", track->is_thread ? name : NULL);
        json_close(data, '}');
    }
    json_close(data, ']');
}

void data_choices(Json *data, const Profile *profile, const uint64_t *divisors)
{
    add_clocks(data, profile, divisors);
    add_metrics(data, profile);
    add_tracks(data, profile);
}

void data_no_choices(Json *data, const Profile *profile)
{
    json_open(data, "clocks", '[');
    json_open(data, NULL, '{');
    json_number(data, "worth", 1);
    json_close(data, '}');
    json_close(data, ']');
    json_open(data, "metrics", '[');
    open_metric(data, &profile->metric);
    json_index(data, NULL, 0);
    close_metric(data);
    json_close(data, ']');
    json_open(data, "tracks", '[');
    json_close(data, ']');
}
