/* profile_merge: adds one profile to another, whose indexes differ. */
#include "model/builder.h"
#include "model/ordering.h"

#include "base/numbers.h"
#include "base/text.h"

/* The index in the receiving profile of each item of the other. */
typedef struct {
    uint32_t *modules, *functions, *sources, *locations, *stacks, *clocks;
    uint32_t *tracks; /* NO_INDEX for those of a process that is left out. */
} Places;

static void merge_functions(Profile *profile, const Profile *other, const Places *places)
{
    for (size_t i = 0; i < other->modules.count; i++)
        places->modules[i] = profile_module(profile, other->modules.items[i]);
    for (size_t i = 0; i < other->functions.count; i++) {
        Function function = other->functions.items[i];
        function.module = places->modules[function.module];
        function.name = NULL;
        function.aliases = profile_text(profile, function.aliases);
        size_t known = profile->functions.count;
        places->functions[i] = profile_function(profile, function);
        if (profile->functions.count > known)
            ARRAY_LAST(&profile->functions)->symbol =
                arena_string(&profile->arena, function.symbol);
    }
}

static void merge_locations(Profile *profile, const Profile *other, const Places *places)
{
    for (size_t i = 0; i < other->sources.count; i++) {
        SourceLine source = other->sources.items[i];
        source.caller = moved_to(places->sources, source.caller);
        source.name = NULL;
        places->sources[i] = profile_source(profile, source);
    }
    size_t known_count = profile->locations.count;
    for (size_t i = 0; i < other->locations.count; i++) {
        Location location = other->locations.items[i];
        location.function = places->functions[location.function];
        location.source = moved_to(places->sources, location.source);
        places->locations[i] = profile_location(profile, location);
        Location *known = &profile->locations.items[places->locations[i]];
        known->line_start = SMALLER(known->line_start, location.line_start);
    }
    /* The first input's stacks are distinct already, and need not be looked for. */
    bool are_new =
        !profile->stacks.count && profile->locations.count == known_count + other->locations.count;
    for (size_t i = 0; i < other->stacks.count; i++) {
        const Stack *stack = &other->stacks.items[i];
        if (are_new) {
            places->stacks[i] = (uint32_t)i;
            ARRAY_PUSH(&profile->stacks,
                       (Stack){places->locations[stack->location], stack->caller});
            continue;
        }
        places->stacks[i] =
            profile_stack(profile, (Stack){places->locations[stack->location],
                                           moved_to(places->stacks, stack->caller)});
    }
}

static void merge_process(Profile *profile, const Process *process, const Places *places)
{
    Process copy = *process;
    memset(&copy.clocks, 0, sizeof copy.clocks);
    memset(&copy.figures, 0, sizeof copy.figures);
    FOR_EACH (clock, &process->clocks)
        ARRAY_PUSH(&copy.clocks, places->clocks[*clock]);
    if (!profile->pools.tracks)
        FOR_EACH (figure, &process->figures)
            ARRAY_PUSH(&copy.figures, (Figure){places->functions[figure->function], figure->weight,
                                               figure->calls});
    profile_add_process(profile, copy);
}

static void merge_tracks(Profile *profile, const Profile *other, const bool *is_repeat,
                         const Places *places)
{
    for (size_t i = 0; i < other->clocks.count; i++)
        places->clocks[i] = profile_clock(profile, NO_INDEX, other->clocks.items[i]);
    AUTO_FREE uint32_t *processes = allocate_indexes(other->processes.count);
    for (size_t i = 0; i < other->processes.count; i++) {
        if (is_repeat[i])
            continue;
        processes[i] = (uint32_t)profile->processes.count;
        merge_process(profile, &other->processes.items[i], places);
    }
    for (size_t i = 0; i < other->tracks.count; i++) {
        Track track = other->tracks.items[i];
        track.process = processes[track.process];
        if (track.process != NO_INDEX)
            places->tracks[i] = profile_track(profile, track);
    }
}

static bool stays(const Places *places, uint32_t track)
{
    return track == NO_INDEX || places->tracks[track] != NO_INDEX;
}

static void merge_samples(Profile *profile, const Profile *other, const Places *places)
{
    FOR_EACH (sample, &other->samples)
        if (stays(places, sample->track))
            profile_add_sample(profile, (Sample){places->locations[sample->location],
                                                 moved_to(places->stacks, sample->stack),
                                                 moved_to(places->tracks, sample->track),
                                                 places->clocks[sample->clock], sample->time,
                                                 sample->count, sample->weight});
    profile_seal_processes(profile);
}

static void merge_calls(Profile *profile, const Profile *other, const Places *places)
{
    AUTO_FREE uint64_t *tracked = allocate(other->calls.count, sizeof *tracked);
    AUTO_FREE uint32_t *calls = allocate_indexes(other->calls.count);
    FOR_EACH (counted, &other->track_calls)
        tracked[counted->call] += counted->count;
    for (size_t i = 0; i < other->calls.count; i++) {
        const Call *call = &other->calls.items[i];
        calls[i] = profile_add_call(profile, (Call){places->locations[call->site],
                                                    places->functions[call->callee],
                                                    call->count - tracked[i]});
    }
    FOR_EACH (counted, &other->track_calls)
        if (stays(places, counted->track))
            profile_count_call(
                profile,
                (TrackCall){calls[counted->call], places->tracks[counted->track], counted->count});
    FOR_EACH (cost, &other->call_costs)
        if (stays(places, cost->track))
            profile_add_call_cost(profile, (CallCost){calls[cost->call],
                                                      moved_to(places->tracks, cost->track),
                                                      places->clocks[cost->clock], cost->weight});
    FOR_EACH (block, &other->blocks)
        profile_add_block(profile, (Block){places->locations[block->location], block->count});
}

/* The choice must not depend on the order of the inputs. */
static const char *later_text(Profile *profile, const char *known, const char *other)
{
    return text_compare(other, known) > 0 ? profile_text(profile, other) : known;
}

static void merge_facts(Profile *profile, const Profile *other)
{
    const char *preferred = other->default_metric || !other->clocks.count
                                ? other->default_metric
                                : other->clocks.items->metric;
    preferred = preferred ? text_printable(&profile->arena, preferred) : NULL; /* As clocks are. */
    profile->default_metric = later_text(profile, profile->default_metric,
                                         text_compare(preferred, METRIC_CPU) ? preferred : NULL);
    profile->selection = later_text(profile, profile->selection, other->selection);
    if (other->start_date && (!profile->start_date || other->start_date < profile->start_date))
        profile->start_date = other->start_date;
    profile->bin_width = LARGER(profile->bin_width, other->bin_width);
    profile->has_stacks |= other->has_stacks;
    profile->lacks_stacks |= other->lacks_stacks;
    profile->has_call_costs |= other->has_call_costs;
    profile->lacks_call_costs |=
        other->lacks_call_costs || (!other->has_call_costs && other->samples.count);
    profile->counts_calls |= other->counts_calls;
    profile->may_hide_clones |= other->may_hide_clones;
}

static bool find_repeats(Profile *profile, const Profile *other, bool *is_repeat, size_t *count,
                         Error *error)
{
    for (size_t i = 0; i < other->processes.count; i++) {
        if (!profile_check_repeat(profile, &other->processes.items[i], &is_repeat[i], error))
            return false;
        *count += is_repeat[i];
    }
    bool is_pooled = other->pools.tracks || other->blocks.count || profile_pooled_process(other);
    return !is_pooled || !*count || *count == other->processes.count ||
           FAIL(error, "some of its processes are in earlier inputs too, and it does not keep them "
                       "apart from the rest; name either it or its parts");
}

bool profile_merge(Profile *profile, const Profile *other, Error *error)
{
    AUTO_FREE bool *is_repeat = allocate(other->processes.count, sizeof *is_repeat);
    size_t repeats = 0;
    if (!find_repeats(profile, other, is_repeat, &repeats, error))
        return false;
    if (repeats && repeats == other->processes.count)
        return true;
    merge_facts(profile, other);
    AUTO_FREE uint32_t *modules = allocate_indexes(other->modules.count);
    AUTO_FREE uint32_t *functions = allocate_indexes(other->functions.count);
    AUTO_FREE uint32_t *sources = allocate_indexes(other->sources.count);
    AUTO_FREE uint32_t *locations = allocate_indexes(other->locations.count);
    AUTO_FREE uint32_t *stacks = allocate_indexes(other->stacks.count);
    AUTO_FREE uint32_t *clocks = allocate_indexes(other->clocks.count);
    AUTO_FREE uint32_t *tracks = allocate_indexes(other->tracks.count);
    Places places = {modules, functions, sources, locations, stacks, clocks, tracks};
    /* What a reader pooled went through the builder, unlike a snapshot's rows. */
    profile->index.all_are_new = !profile->modules.count && !profile->processes.count &&
                                 !profile->clocks.count && other->pools.tracks &&
                                 other->pools.times == profile->pools.times;
    merge_functions(profile, other, &places);
    merge_locations(profile, other, &places);
    merge_tracks(profile, other, is_repeat, &places);
    merge_samples(profile, other, &places);
    merge_calls(profile, other, &places);
    profile->index.all_are_new = false;
    return true;
}
