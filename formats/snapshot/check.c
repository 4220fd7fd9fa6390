/* snapshot_check: what no single row of a snapshot can show. */
#include "formats/snapshot/reader.h"

#include <math.h>

#include "base/numbers.h"
#include "base/text.h"
#include "model/lines.h"
#include "model/recording.h"

/* Fails, naming the row, unless `condition` holds for each `row` of the array. */
#define REQUIRE(array, section, condition, fault)                           \
    do {                                                                    \
        FOR_EACH (row, array) {                                             \
            size_t position = (size_t)(row - (array)->items);               \
            if (!(condition))                                               \
                return FAIL(error, "%s[%zu] %s", section, position, fault); \
        }                                                                   \
    } while (0)

static const char samples_key[] = "samples";
static const char dangling[] = "refers to a row that is not there";
static const char circular[] = "has a caller that does not come before it";

static bool is_absent_or_below(uint32_t index, size_t limit)
{
    return index == NO_INDEX || index < limit;
}

static bool figures_are_in_range(const Process *process, size_t function_count)
{
    FOR_EACH (figure, &process->figures)
        if (figure->function >= function_count)
            return false;
    return true;
}

static bool clocks_are_in_range(const Process *process, size_t clock_count)
{
    FOR_EACH (clock, &process->clocks)
        if (*clock >= clock_count)
            return false;
    return true;
}

static bool fits_track(const Profile *profile, bool has_pool, uint32_t track, uint32_t clock)
{
    return clock < profile->clocks.count &&
           (track == NO_INDEX ? has_pool : track < profile->tracks.count);
}

static bool has_time_if_due(const Profile *profile, const Sample *sample)
{
    uint32_t process =
        sample->track == NO_INDEX ? NO_INDEX : profile->tracks.items[sample->track].process;
    return (sample->time != NO_TIME) ==
           (process != NO_INDEX && profile->processes.items[process].time_step);
}

static bool check_tracks(const Profile *profile, Error *error)
{
    bool has_pool = profile_pooled_process(profile);
    REQUIRE(&profile->processes, "processes", clocks_are_in_range(row, profile->clocks.count),
            dangling);
    REQUIRE(&profile->processes, "processes",
            !row->start_date || row->start_date >= profile->start_date,
            "starts before the run does");
    REQUIRE(&profile->processes, "processes", !row->is_pooled || !row->time_step,
            "has times, though it is pooled");
    REQUIRE(&profile->tracks, "tracks",
            row->process < profile->processes.count &&
                !profile->processes.items[row->process].is_pooled,
            dangling);
    REQUIRE(&profile->samples, samples_key, fits_track(profile, has_pool, row->track, row->clock),
            dangling);
    REQUIRE(&profile->samples, samples_key, has_time_if_due(profile, row),
            "does not fit its process's time_step");
    REQUIRE(&profile->call_costs, "call_costs, in all",
            row->call < profile->calls.count &&
                fits_track(profile, has_pool, row->track, row->clock),
            dangling);
    REQUIRE(&profile->track_calls, "track_calls, in all",
            row->call < profile->calls.count && row->track < profile->tracks.count, dangling);
    AUTO_FREE uint64_t *tracked = allocate(profile->calls.count, sizeof *tracked);
    FOR_EACH (counted, &profile->track_calls)
        tracked[counted->call] = saturating_add(tracked[counted->call], counted->count);
    REQUIRE(&profile->calls, "call_sites",
            has_pool ? tracked[position] <= row->count : tracked[position] == row->count,
            "has a count that is not the sum of its \"track_calls\"");
    return true;
}

static bool check_references(const Profile *profile, Error *error)
{
    size_t functions = profile->functions.count, locations = profile->locations.count;
    REQUIRE(&profile->functions, "functions", row->module < profile->modules.count, dangling);
    REQUIRE(&profile->processes, "processes", figures_are_in_range(row, functions), dangling);
    REQUIRE(&profile->sources, "sources", is_absent_or_below(row->caller, position), circular);
    REQUIRE(&profile->locations, "locations",
            row->function < functions && is_absent_or_below(row->source, profile->sources.count),
            dangling);
    REQUIRE(&profile->stacks, "stacks", row->location < locations, dangling);
    REQUIRE(&profile->stacks, "stacks", is_absent_or_below(row->caller, position), circular);
    REQUIRE(&profile->samples, samples_key,
            row->location < locations && is_absent_or_below(row->stack, profile->stacks.count),
            dangling);
    REQUIRE(&profile->calls, "call_sites", row->site < locations && row->callee < functions,
            dangling);
    REQUIRE(&profile->blocks, "blocks", row->location < locations, dangling);
    return true;
}

static uint32_t note_depth(uint32_t *depths, size_t position, uint32_t caller)
{
    return depths[position] = 1 + (caller == NO_INDEX ? 0 : depths[caller]);
}

static bool check_depths(const Profile *profile, Error *error)
{
    static const char too_deep[] = "has more callers than any profile can";
    AUTO_FREE uint32_t *depths =
        allocate_indexes(LARGER(profile->sources.count, profile->stacks.count));
    REQUIRE(&profile->sources, "sources",
            note_depth(depths, position, row->caller) <= DEEPEST_INLINING, too_deep);
    REQUIRE(&profile->stacks, "stacks", note_depth(depths, position, row->caller) <= DEEPEST_STACK,
            too_deep);
    return true;
}

/* They were sorted by their bytes, and then those that are no text were written as escapes. */
static bool symbols_ascend(const char *a, const char *b)
{
    return text_compare(a, b) <= 0 || strstr(a, "\\x") || (b && strstr(b, "\\x"));
}

static bool functions_ascend(const Function *a, const Function *b)
{
    if (a->module != b->module)
        return a->module < b->module;
    if (a->address != b->address)
        return a->address < b->address;
    return a->address != NO_ADDRESS || symbols_ascend(a->symbol, b->symbol);
}

static bool figures_ascend(const Process *process)
{
    for (size_t i = 1; i < process->figures.count; i++)
        if (process->figures.items[i - 1].function >= process->figures.items[i].function)
            return false;
    return true;
}

/* Functions are looked up by address, so each is compared with all others that are there. */
static bool is_crowded(const Function *function, size_t position)
{
    enum { MOST_AT_AN_ADDRESS = 1024 };
    const Function *earlier = position < MOST_AT_AN_ADDRESS ? NULL : function - MOST_AT_AN_ADDRESS;
    return earlier && function->address != NO_ADDRESS && earlier->address == function->address &&
           earlier->module == function->module;
}

static bool symbols_fit(const Profile *profile, const Function *function)
{
    return function->symbol_rank <= profile->modules.items[function->module].symbol_count;
}

/* Sorting an array that others index, which is easily done with jq, would credit the wrong code. */
static bool check_order(const Profile *profile, Error *error)
{
    static const char moved[] = "is out of order, so the indexes of its rows are void";
    REQUIRE(&profile->functions, "functions", !position || functions_ascend(row - 1, row), moved);
    REQUIRE(&profile->locations, "locations", !position || row[-1].function <= row->function,
            moved);
    REQUIRE(&profile->processes, "processes", figures_ascend(row),
            "lists its functions out of order");
    REQUIRE(&profile->functions, "functions", !is_crowded(row, position),
            "shares its address with more functions than any can");
    REQUIRE(&profile->modules, "modules", row->plain_symbol_count <= row->symbol_count,
            "has more plain symbols than symbols");
    REQUIRE(&profile->functions, "functions", symbols_fit(profile, row),
            "has a symbol_rank beyond its module's symbol_count");
    return true;
}

static bool figures_fit(const Process *process, const StatedProcess *stated)
{
    uint64_t weight = 0;
    FOR_EACH (figure, &process->figures)
        weight = saturating_add(weight, figure->weight);
    return weight <= stated->weight;
}

/* In the metric that the convenient keys are in. */
static double stated_amount(const Snapshot *snapshot, const Sample *sample)
{
    const Clock *clock = &snapshot->profile->clocks.items[sample->clock];
    bool counts = snapshot->version == 1 ||
                  clock_is_part_of(snapshot->profile, clock, snapshot->clock.metric);
    return counts ? clock_amount(clock, sample->weight) : 0;
}

static bool check_times(const Snapshot *snapshot, Error *error)
{
    const Profile *profile = snapshot->profile;
    const StatedProcess *stated = snapshot->stated_processes.items;
    REQUIRE(&profile->processes, "processes", figures_fit(row, &stated[position]),
            "weighs less than its functions do");
    double in_samples = 0, in_processes = 0, rounding = 0;
    FOR_EACH (sample, &profile->samples) {
        in_samples += stated_amount(snapshot, sample);
        rounding += snapshot->version > 1 && profile->clocks.count > 1
                        ? clock_amount(&snapshot->clock, 1)
                        : 0;
    }
    for (size_t i = 0; i < profile->processes.count; i++) {
        const Process *process = &profile->processes.items[i];
        if (process->lacks_figures)
            return true;
        in_processes +=
            clock_amount(&(Clock){.rate = stated[i].rate,
                                  .tick = process->is_pooled ? TICK : snapshot->clock.tick},
                         stated[i].weight);
    }
    /* A process that was sampled at several rates has its weight rounded to one of them. */
    return fabs(in_samples - in_processes) <= 1e-6 * in_samples + rounding ||
           FAIL(error, "its samples add up to %g %s but its processes to %g", in_samples,
                snapshot->clock.unit, in_processes);
}

/* These keys are derived, so an edit to them would have no effect. A tool may have rounded the
 * times, and symspecs may have taken calls away. */
static bool check_stated(const Snapshot *snapshot, Error *error)
{
    const Profile *profile = snapshot->profile;
    const StatedFigures *stated = snapshot->stated.items;
    const double relative_rounding = 0.01, absolute_rounding = 0.005;
    AUTO_FREE StatedFigures *sums = allocate(profile->functions.count, sizeof *sums);
    FOR_EACH (sample, &profile->samples)
        sums[profile->locations.items[sample->location].function].self +=
            stated_amount(snapshot, sample);
    FOR_EACH (call, &profile->calls)
        sums[call->callee].calls += (double)call->count;
    REQUIRE(&profile->functions, "functions",
            !(fabs(stated[position].self - sums[position].self) >
              relative_rounding * sums[position].self + absolute_rounding),
            "has a \"self\" that is not the sum of its samples, as if it was edited");
    REQUIRE(&profile->functions, "functions",
            !(stated[position].calls > (1 + relative_rounding) * sums[position].calls),
            "has more \"calls\" than its \"call_sites\" do, as if it was edited");
    return true;
}

bool snapshot_check(const Snapshot *snapshot, Error *error)
{
    const Profile *profile = snapshot->profile;
    return check_references(profile, error) && check_tracks(profile, error) &&
           check_depths(profile, error) && check_order(profile, error) &&
           check_times(snapshot, error) && check_stated(snapshot, error);
}
