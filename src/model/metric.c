/* profile_choose_metric: finds one scale for the clocks that make up a metric. */
#include "model/profile.h"

#include <math.h>

#include "base/numbers.h"
#include "base/output.h"
#include "base/text.h"

enum { HIGHEST_SHOWN_RATE = 1000000 };

static bool has_clock(const Profile *profile, const char *metric)
{
    FOR_EACH (clock, &profile->clocks)
        if (text_equal(clock->metric, metric))
            return true;
    return false;
}

bool clock_is_part_of(const Profile *profile, const Clock *clock, const char *metric)
{
    static const char *const wall[] = {METRIC_CPU, METRIC_WAIT, METRIC_RUNNABLE, NULL};
    return text_equal(clock->metric, metric) ||
           (text_equal(metric, METRIC_WALL) && text_is_one_of(clock->metric, wall) &&
            !has_clock(profile, METRIC_WALL));
}

static const char *default_metric(const Profile *profile)
{
    FOR_EACH (sample, &profile->samples)
        if (text_equal(profile->clocks.items[sample->clock].metric, METRIC_CPU))
            return METRIC_CPU;
    if (profile->default_metric && has_clock(profile, profile->default_metric))
        return profile->default_metric;
    return profile->clocks.count && !has_clock(profile, METRIC_CPU) ? profile->clocks.items->metric
                                                                    : METRIC_CPU;
}

static bool fail_for_absence(const Profile *profile, const char *name, Error *error)
{
    CLEANUP(string_set_free) StringSet names = {0};
    FOR_EACH (clock, &profile->clocks)
        string_set_add(&names, clock->metric);
    if (has_clock(profile, METRIC_CPU) && has_clock(profile, METRIC_WAIT))
        string_set_add(&names, METRIC_WALL);
    CLEANUP(output_free) Output list = {0};
    FOR_EACH (known, &names.strings)
        put_format(&list, "%s%s", list.length ? ", " : "", *known);
    bool wants_wait = text_equal(name, METRIC_WAIT) || text_equal(name, METRIC_WALL);
    return FAIL(error, "--metric=%s: the profile does not measure %s; it has %s", name,
                wants_wait ? "waiting" : "that",
                list.length ? output_text(&list) : "only counts of calls");
}

/* Wall time lacks nothing only where waiting was measured. */
static bool is_measured_in(const Profile *profile, const Process *process, const char *name)
{
    const char *needed =
        text_equal(name, METRIC_WALL) && !has_clock(profile, METRIC_WALL) ? METRIC_WAIT : name;
    FOR_EACH (clock, &process->clocks)
        if (text_equal(profile->clocks.items[*clock].metric, needed))
            return true;
    return false;
}

static const Clock *main_clock(const Profile *profile, const Process *process, const char *wanted)
{
    FOR_EACH (clock, &process->clocks)
        if (wanted && clock_is_part_of(profile, &profile->clocks.items[*clock], wanted))
            return &profile->clocks.items[*clock];
    return &profile->clocks.items[process->clocks.items[0]];
}

static const char *with_unit(Arena *arena, const char *metric, const char *unit)
{
    return text_equal(metric, unit) ? metric : arena_format(arena, "%s (in %s)", metric, unit);
}

static bool check_processes(const Profile *profile, const char *name, Error *error)
{
    const Process *with = NULL, *without = NULL;
    FOR_EACH (process, &profile->processes)
        if (process->clocks.count)
            *(is_measured_in(profile, process, name) ? &with : &without) = process;
    if (!with)
        return fail_for_absence(profile, name, error);
    if (!without)
        return true;
    CLEANUP(arena_free) Arena scratch = {0};
    const Clock *other = main_clock(profile, without, profile->default_metric);
    const Clock *own = main_clock(profile, with, name);
    return FAIL(error, "%s has %s and no %s, so it cannot be added to %s; report them apart",
                without->file ? without->file : without->name,
                with_unit(&scratch, other->metric, other->unit),
                with_unit(&scratch, name, own->unit), with->file ? with->file : with->name);
}

/* Clocks that agree keep their weights. Otherwise the finest sets the scale. */
static bool find_common_clock(Profile *profile, const char *name, Error *error)
{
    Metric *metric = &profile->metric;
    *metric = (Metric){.name = name, .clock = cpu_clock(1, TICK), .is_exact = true};
    bool is_first = true, is_mixed = false;
    FOR_EACH (clock, &profile->clocks) {
        if (!clock_is_part_of(profile, clock, name))
            continue;
        if (is_first)
            metric->clock = *clock;
        if (clock->unit != metric->clock.unit)
            return FAIL(error, "the profiles count %s in %s and in %s, which cannot be added", name,
                        metric->clock.unit, clock->unit);
        is_first = false;
        is_mixed |= clock->rate != metric->clock.rate || clock->tick != metric->clock.tick;
        metric->clock.rate = fmax(metric->clock.rate, clock->rate);
        metric->clock.sampling = LARGER(metric->clock.sampling, clock->sampling);
        metric->is_exact &= clock->sampling == COUNTED_EXACTLY;
        metric->lacks_counts |= clock->sampling == SAMPLED_SOMEHOW;
        metric->letter = (char)LARGER(metric->letter, clock->letter);
    }
    if (is_mixed)
        metric->clock.tick = metric->clock.rate <= HIGHEST_SHARED_RATE &&
                                     text_equal(metric->clock.unit, UNIT_SECONDS)
                                 ? TICK
                                 : 1;
    metric->unit = metric->clock.unit;
    metric->letter = (char)(is_first ? 's' : metric->letter);
    metric->is_exact &= !is_first;
    FOR_EACH (clock, &profile->clocks)
        clock->scale = clock_is_part_of(profile, clock, name)
                           ? metric->clock.rate / clock->rate * metric->clock.tick / clock->tick
                           : 0;
    return true;
}

static void set_other_samples_aside(Profile *profile)
{
    size_t kept = 0;
    FOR_EACH (sample, &profile->samples) {
        if (profile->clocks.items[sample->clock].scale > 0)
            profile->samples.items[kept++] = *sample;
        else
            ARRAY_PUSH(&profile->other_samples, *sample);
    }
    profile->samples.count = kept;
}

/* Where a clock counts nanoseconds or cycles, a tick is made the worth of a mean sample. */
static bool choose_tick(Profile *profile, Error *error)
{
    Metric *metric = &profile->metric;
    uint64_t weight = 0;
    double count = 0;
    FOR_EACH (sample, &profile->samples) {
        weight = saturating_add(weight, sample_weight(profile, sample));
        count += sample_count(profile, sample);
    }
    if (weight == UINT64_MAX)
        return FAIL(error,
                    "the samples add up to more than any real run has; a profile must be damaged");
    metric->rate = metric->clock.rate;
    if (metric->clock.sampling == SAMPLED_UNEVENLY && count > 0 && weight) {
        double rate = count / profile_amount(profile, weight),
               digit = pow(10, floor(log10(rate)) - 2);
        metric->rate = round(rate / digit) * digit;
    } else if (metric->clock.sampling != SAMPLED_AT_RATE) {
        metric->rate = fmin(metric->rate, HIGHEST_SHOWN_RATE);
    }
    metric->tick = metric->clock.rate / metric->rate * metric->clock.tick;
    return true;
}

bool profile_choose_metric(Profile *profile, const char *name, Error *error)
{
    if (name && !profile_has_time(profile))
        return fail_for_absence(profile, name, error);
    name = name ? name : default_metric(profile);
    bool has_processes = profile->processes.count && profile_has_time(profile);
    if ((has_processes && !check_processes(profile, name, error)) ||
        !find_common_clock(profile, name, error))
        return false;
    set_other_samples_aside(profile);
    return choose_tick(profile, error);
}

uint64_t profile_weight(const Profile *profile, uint32_t clock, uint64_t weight)
{
    double scale = profile->clocks.items[clock].scale, scaled = round((double)weight * scale);
    return scale == 1 ? weight : scaled < 0x1p64 ? (uint64_t)scaled : UINT64_MAX;
}

double sample_count(const Profile *profile, const Sample *sample)
{
    const Clock *clock = &profile->clocks.items[sample->clock];
    if (clock->sampling == SAMPLED_AT_RATE)
        return (double)sample->weight / clock->tick;
    return clock->sampling == SAMPLED_UNEVENLY ? (double)sample->count : NAN;
}

double sample_variance(const Profile *profile, const Sample *sample)
{
    const Clock *clock = &profile->clocks.items[sample->clock];
    if (clock->sampling == SAMPLED_SOMEHOW)
        return NAN;
    double rate = clock->sampling == SAMPLED_AT_RATE ? clock->rate : profile->metric.rate;
    return clock->sampling == COUNTED_EXACTLY ? 0 : clock_amount(clock, sample->weight) / rate;
}
