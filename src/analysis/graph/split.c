#include "analysis/graph/split.h"

#include <string.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"

typedef struct {
    const Profile *profile;
    SplitOptions options;
    Split split;
    uint32_t *part_of_track;
    IndexLists samples, calls, costs; /* By part. */
    uint32_t *figure_of;              /* By function, within the part in hand. */
    /* By item of the stack tree: itself or its nearest caller, whichever is first the outermost
     * frame of its function. */
    uint32_t *next_outermost;
    StackTree tree;
    uint8_t *activities; /* By sample, or NULL. */
} Splitting;

bool split_check(const Profile *profile, SplitOptions options, Error *error)
{
    FOR_EACH (process, &profile->processes)
        if (process->lacks_figures ||
            (process->is_pooled && (options.has_totals || options.kind == SPLIT_BY_THREAD)))
            return FAIL(error,
                        "a snapshot of version 1 keeps only each process's self times, and no "
                        "threads or stacks of theirs; name the profiles that it was made from");
    FOR_EACH (sample, &profile->samples) {
        const Track *track =
            options.kind == SPLIT_BY_THREAD ? &profile->tracks.items[sample->track] : NULL;
        if (track && !track->is_thread)
            return FAIL(error,
                        "--by=thread: %s does not tell its threads apart; 'anyprof record' does",
                        profile->processes.items[track->process].file);
    }
    return true;
}

static void list_parts(Splitting *splitting)
{
    const Profile *profile = splitting->profile;
    bool by_thread = splitting->options.kind == SPLIT_BY_THREAD;
    for (uint32_t i = 0; !by_thread && i < profile->processes.count; i++)
        ARRAY_PUSH(&splitting->split.parts, (Part){.process = i, .track = NO_INDEX});
    splitting->part_of_track = allocate_indexes(profile->tracks.count);
    for (uint32_t i = 0; i < profile->tracks.count; i++) {
        const Track *track = &profile->tracks.items[i];
        if (!by_thread) {
            splitting->part_of_track[i] = track->process;
        } else if (track->is_thread) {
            splitting->part_of_track[i] = (uint32_t)splitting->split.parts.count;
            ARRAY_PUSH(&splitting->split.parts, (Part){.process = track->process, .track = i});
        }
    }
}

static IndexLists list_by_part(const Splitting *splitting, const void *items, size_t count,
                               size_t size, size_t track_offset)
{
    AUTO_FREE uint32_t *parts = allocate(count, sizeof *parts);
    for (size_t i = 0; i < count; i++) {
        uint32_t track;
        memcpy(&track, (const char *)items + i * size + track_offset, sizeof track);
        parts[i] = track == NO_INDEX ? NO_INDEX : splitting->part_of_track[track];
    }
    return index_lists_make(parts, count, splitting->split.parts.count);
}

#define LIST_BY_PART(splitting, Type, array) \
    list_by_part(splitting, (array).items, (array).count, sizeof(Type), offsetof(Type, track))

static PartFigure *figure_in(Splitting *splitting, Part *part, uint32_t function)
{
    uint32_t *place = &splitting->figure_of[function];
    if (*place == NO_INDEX) {
        *place = (uint32_t)part->figures.count;
        ARRAY_PUSH(&part->figures, (PartFigure){.function = function});
    }
    return &part->figures.items[*place];
}

static bool counts(const Splitting *splitting, uint32_t function)
{
    const Graph *graph = splitting->options.graph;
    return !graph || graph->nodes.items[graph->node_of_function[function]].is_in_flat;
}

static void note_outermost(void *context, uint32_t item, UNUSED uint32_t key, uint32_t outermost)
{
    Splitting *splitting = context;
    uint32_t caller = tree_item(&splitting->tree, item).caller;
    splitting->next_outermost[item] = item == outermost ? item : splitting->next_outermost[caller];
}

static void find_outermost_frames(Splitting *splitting)
{
    const Graph *graph = splitting->options.graph;
    splitting->tree = stack_tree_make(splitting->profile);
    splitting->next_outermost = allocate_indexes(splitting->tree.count);
    AUTO_FREE uint32_t *keys = keys_by_location(&splitting->tree, graph->node_of_location);
    stack_tree_walk(&splitting->tree, single_keys(keys, graph->nodes.count), note_outermost,
                    splitting);
}

static void find_own_work(Splitting *splitting)
{
    const Profile *profile = splitting->profile;
    const Graph *graph = splitting->options.graph;
    AUTO_FREE double *amounts =
        allocate(profile->stacks.count + profile->samples.count, sizeof *amounts);
    double *selves = allocate(profile->functions.count, sizeof *selves);
    for (size_t i = 0; i < profile->samples.count; i++) {
        const Sample *sample = &profile->samples.items[i];
        if (splitting->activities[i] == ACTIVITY_OWN)
            selves[function_at(profile, sample->location)] += amounts[profile->stacks.count + i] =
                graph_time(graph, graph_sample_ticks(graph, sample));
    }
    splitting->split.own_work = selves;
    if (!splitting->next_outermost)
        return;
    free(selves);
    stack_tree_add_up(&splitting->tree, amounts);
    AUTO_FREE uint32_t *keys = keys_by_location(&splitting->tree, graph->node_of_location);
    splitting->split.own_work =
        inclusive_amounts(&splitting->tree, single_keys(keys, graph->nodes.count), amounts);
}

static bool belongs_in_figure(const Split *split, Activity activity, uint32_t function)
{
    return activity == ACTIVITY_OWN || !split->own_work || split_is_runtime(split, function);
}

static void add_sample(Splitting *splitting, Part *part, uint32_t index)
{
    const Profile *profile = splitting->profile;
    const Sample *sample = &profile->samples.items[index];
    uint32_t function = function_at(profile, sample->location);
    if (!counts(splitting, function))
        return;
    uint64_t weight = sample_weight(profile, sample);
    Activity activity = splitting->activities ? splitting->activities[index] : ACTIVITY_OWN;
    part->weight += weight;
    part->activities[activity] += weight;
    part->variance += sample_variance(profile, sample);
    if (belongs_in_figure(&splitting->split, activity, function))
        figure_in(splitting, part, function)->weight += weight;
    for (uint32_t item = (uint32_t)profile->stacks.count + index;
         splitting->next_outermost && item != NO_INDEX;) {
        Stack frame = tree_item(&splitting->tree, splitting->next_outermost[item]);
        function = function_at(profile, frame.location);
        if (belongs_in_figure(&splitting->split, activity, function))
            figure_in(splitting, part, function)->total += profile_amount(profile, weight);
        item = frame.caller;
    }
}

static void add_pooled_figures(Splitting *splitting, Part *part)
{
    const Profile *profile = splitting->profile;
    const Process *process = &profile->processes.items[part->process];
    FOR_EACH (figure, &process->figures) {
        bool has_time = process->clocks.count && counts(splitting, figure->function);
        uint64_t weight =
            has_time ? profile_weight(profile, process->clocks.items[0], figure->weight) : 0;
        PartFigure *own = figure_in(splitting, part, figure->function);
        own->weight += weight;
        own->calls += figure->calls;
        part->weight += weight;
        part->activities[ACTIVITY_OWN] += weight;
        part->variance += weight ? profile_amount(profile, weight) /
                                       profile->clocks.items[process->clocks.items[0]].rate
                                 : 0;
    }
}

static void add_calls(Splitting *splitting, Part *part, IndexList calls)
{
    const Profile *profile = splitting->profile;
    for (size_t i = 0; i < calls.count; i++) {
        const TrackCall *counted = &profile->track_calls.items[calls.items[i]];
        const Call *call = &profile->calls.items[counted->call];
        if (function_at(profile, call->site) != call->callee)
            figure_in(splitting, part, call->callee)->calls += counted->count;
    }
}

/* Without stacks, a part's totals come from a call graph of its own. */
static void add_totals_from_calls(Splitting *splitting, size_t index)
{
    const Profile *whole = splitting->profile;
    Profile view = *whole;
    IndexList samples = index_list(&splitting->samples, index),
              calls = index_list(&splitting->calls, index),
              costs = index_list(&splitting->costs, index);
    AUTO_FREE Sample *own_samples = view.samples.items = allocate(samples.count, sizeof(Sample));
    AUTO_FREE Call *own_calls = view.calls.items =
        allocate(calls.count + costs.count, sizeof(Call));
    AUTO_FREE CallCost *own_costs = view.call_costs.items = allocate(costs.count, sizeof(CallCost));
    view.samples.count = samples.count;
    view.calls.count = calls.count + costs.count;
    view.call_costs.count = costs.count;
    for (size_t i = 0; i < samples.count; i++)
        own_samples[i] = whole->samples.items[samples.items[i]];
    for (size_t i = 0; i < calls.count; i++) {
        const TrackCall *counted = &whole->track_calls.items[calls.items[i]];
        own_calls[i] = whole->calls.items[counted->call];
        own_calls[i].count = counted->count;
    }
    for (size_t i = 0; i < costs.count; i++) {
        own_costs[i] = whole->call_costs.items[costs.items[i]];
        own_calls[calls.count + i] = whole->calls.items[own_costs[i].call];
        own_calls[calls.count + i].count = 0;
        own_costs[i].call = (uint32_t)(calls.count + i);
    }
    CLEANUP(graph_free) Graph graph;
    graph_build(&graph, &view, &(GraphOptions){.is_for_flat_profile = true}, NULL);
    for (uint32_t i = 0; i < graph.first_cycle; i++) {
        double ticks = graph.nodes.items[i].self + graph.nodes.items[i].children;
        if (ticks > 0)
            figure_in(splitting, &splitting->split.parts.items[index], i)->total =
                graph_time(&graph, ticks);
    }
}

static void fill_part(Splitting *splitting, size_t index)
{
    Part *part = &splitting->split.parts.items[index];
    IndexList samples = index_list(&splitting->samples, index);
    for (size_t i = 0; i < samples.count; i++)
        add_sample(splitting, part, samples.items[i]);
    if (part->track == NO_INDEX)
        add_pooled_figures(splitting, part);
    if (splitting->options.has_calls)
        add_calls(splitting, part, index_list(&splitting->calls, index));
    if (splitting->options.has_totals && !splitting->next_outermost)
        add_totals_from_calls(splitting, index);
    FOR_EACH (figure, &part->figures)
        splitting->figure_of[figure->function] = NO_INDEX;
    ARRAY_SORT_BY(&part->figures, function);
}

/* perf records these with the job, and knows no ranks. */
static bool is_launcher(const Process *process)
{
    static const char *const names[] = {"mpirun",  "mpiexec", "orterun",   "orted",
                                        "prterun", "prted",   "hydra_pmi", "srun"};
    for (size_t i = 0; process->command && i < LENGTH_OF(names); i++)
        if (text_starts_with(path_base(process->command), names[i]))
            return true;
    return false;
}

/* A selection may have left a rank with neither work nor MPI, but it still runs the job's program.
 */
static bool is_main_part(const Profile *profile, const Part *part, const Part *busiest)
{
    const Process *process = &profile->processes.items[part->process];
    if (part->track == NO_INDEX && part->activities[ACTIVITY_MPI])
        return true;
    return profile->selection &&
           (part->track == NO_INDEX || profile->tracks.items[part->track].id == process->id) &&
           !text_compare(process->command, profile->processes.items[busiest->process].command);
}

/* In a job of MPI, these are the processes that are no rank, and what hardly works and is neither a
 * rank that waits nor a thread of a pool. */
static void find_bystanders(Split *split)
{
    const uint64_t hardly = 100;
    bool has_ranks = false, has_launcher = false, has_mpi = false;
    const Part *busiest = split->parts.items;
    FOR_EACH (part, &split->parts) {
        const Process *process = &split->profile->processes.items[part->process];
        has_ranks |= process->has_rank;
        has_launcher |= is_launcher(process);
        has_mpi |= part->activities[ACTIVITY_MPI] > 0;
        if (part->activities[ACTIVITY_OWN] > busiest->activities[ACTIVITY_OWN])
            busiest = part;
    }
    bool is_job = has_mpi || (split->profile->selection && (has_ranks || has_launcher));
    FOR_EACH (part, &split->parts) {
        const uint64_t *spent = part->activities, most = busiest->activities[ACTIVITY_OWN];
        bool takes_part = spent[ACTIVITY_OWN] > most / hardly || spent[ACTIVITY_OPENMP] ||
                          spent[ACTIVITY_TBB] || is_main_part(split->profile, part, busiest);
        const Process *process = &split->profile->processes.items[part->process];
        bool is_rank = has_ranks ? process->has_rank : !is_launcher(process);
        part->is_bystander = is_job && most && !(takes_part && is_rank);
    }
}

static void splitting_free(Splitting *splitting)
{
    free(splitting->activities);
    free(splitting->part_of_track);
    index_lists_free(&splitting->samples);
    index_lists_free(&splitting->calls);
    index_lists_free(&splitting->costs);
    free(splitting->figure_of);
    free(splitting->next_outermost);
    stack_tree_free(&splitting->tree);
}

Split split_make(const Profile *profile, SplitOptions options)
{
    CLEANUP(splitting_free)
    Splitting splitting = {.profile = profile,
                           .options = options,
                           .split.profile = profile,
                           .figure_of = allocate_indexes(profile->functions.count)};
    list_parts(&splitting);
    splitting.samples = LIST_BY_PART(&splitting, Sample, profile->samples);
    splitting.calls = LIST_BY_PART(&splitting, TrackCall, profile->track_calls);
    splitting.costs = LIST_BY_PART(&splitting, CallCost, profile->call_costs);
    if (options.has_totals && profile_has_stacks(profile))
        find_outermost_frames(&splitting);
    if (options.finds_activities && !profile_pooled_process(profile))
        splitting.activities = sample_activities(profile);
    splitting.split.is_parallel = splitting.activities != NULL;
    if (splitting.activities && options.prefers_own_work &&
        (!options.has_totals || splitting.next_outermost))
        find_own_work(&splitting);
    for (size_t i = 0; i < splitting.split.parts.count; i++)
        fill_part(&splitting, i);
    find_bystanders(&splitting.split);
    return splitting.split;
}

void split_free(Split *split)
{
    FOR_EACH (part, &split->parts)
        ARRAY_FREE(&part->figures);
    ARRAY_FREE(&split->parts);
    free(split->own_work);
}
