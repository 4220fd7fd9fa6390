#include "analysis/graph/graph.h"

#include <math.h>

#include "analysis/graph/steps.h"

static Subject subject_at(const void *graph, size_t index)
{
    return node_subject(graph, &((const Graph *)graph)->nodes.items[index]);
}

Subjects graph_subjects(const Graph *graph)
{
    return (Subjects){graph->first_cycle, subject_at, graph};
}

static NodeSelection select_nodes(const Graph *graph, const Symspecs *symspecs,
                                  Diagnostics *diagnostics)
{
    NodeSelection selection = {0};
    if (symspecs) {
        selection.flat = selection_make(&symspecs->flat, graph_subjects(graph), diagnostics);
        selection.graph = selection_make(&symspecs->graph, graph_subjects(graph), diagnostics);
        selection.time = selection_make(&symspecs->time, graph_subjects(graph), diagnostics);
        selection.arcs = arc_selection_make(&symspecs->arcs, graph_subjects(graph), diagnostics);
    }
    return selection;
}

static void node_selection_free(NodeSelection *selection)
{
    selection_free(&selection->flat);
    selection_free(&selection->graph);
    selection_free(&selection->time);
    arc_selection_free(&selection->arcs);
}

static void credit_samples(Graph *graph, const Selection *flat)
{
    const Profile *profile = graph->profile;
    FOR_EACH (sample, &profile->samples)
        graph->nodes.items[graph->node_of_location[sample->location]].weight +=
            sample_weight(profile, sample);
    uint64_t total = 0, overhead = 0;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        Node *node = &graph->nodes.items[i];
        node->is_in_flat = is_selected(flat, node, i);
        if (node->is_in_flat) {
            node->self = (double)node->weight / profile->metric.tick;
            total += node->weight;
        } else if (node->is_overhead) {
            overhead += node->weight;
        }
    }
    graph->total = (double)total / profile->metric.tick;
    graph->overhead = (double)overhead / profile->metric.tick;
}

double graph_sample_ticks(const Graph *graph, const Sample *sample)
{
    if (!graph->nodes.items[graph->node_of_location[sample->location]].is_in_flat)
        return 0;
    return (double)sample_weight(graph->profile, sample) / graph->profile->metric.tick;
}

double *graph_tree_ticks(const Graph *graph, const StackTree *tree)
{
    const Profile *profile = graph->profile;
    double *ticks = allocate(tree->count, sizeof *ticks);
    for (size_t i = 0; i < profile->samples.count; i++)
        ticks[profile->stacks.count + i] = graph_sample_ticks(graph, &profile->samples.items[i]);
    stack_tree_add_up(tree, ticks);
    return ticks;
}

double graph_sample_count(const Graph *graph)
{
    const Metric *metric = &graph->profile->metric;
    double samples = metric->is_exact || metric->lacks_counts ? NAN : 0;
    FOR_EACH (sample, &graph->profile->samples)
        if (graph_sample_ticks(graph, sample) > 0)
            samples += sample_count(graph->profile, sample);
    return round(samples);
}

static void add_edge(Graph *graph, const ArcSelection *arcs, uint32_t site, uint32_t function,
                     uint64_t count)
{
    uint32_t caller = graph->node_of_location[site], callee = graph->node_of_function[function];
    if (arc_selection_has(arcs, caller, callee))
        ARRAY_PUSH(&graph->edges, (Edge){.caller = caller, .callee = callee, .count = count});
}

enum { RECENT_CALLS = 1 << 15 };

/* Stacks show the same calls over and over, and most repeats are caught here at little cost. */
static void add_seen_call(Graph *graph, const ArcSelection *arcs, uint64_t *recent, uint32_t site,
                          uint32_t function)
{
    uint64_t call = ~((uint64_t)graph->node_of_location[site] << 32 | function);
    uint64_t *slot = &recent[hash_pair(call, 0) % RECENT_CALLS];
    if (*slot != call)
        add_edge(graph, arcs, site, function, 0);
    *slot = call;
}

/* Adds the calls that stacks show, whether or not they were counted. */
static void add_stack_edges(Graph *graph, const ArcSelection *arcs)
{
    const Profile *profile = graph->profile;
    const Location *locations = profile->locations.items;
    const Stack *stacks = profile->stacks.items;
    AUTO_FREE uint64_t *recent = allocate(RECENT_CALLS, sizeof *recent);
    FOR_EACH (stack, &profile->stacks)
        if (stack->caller != NO_INDEX)
            add_seen_call(graph, arcs, recent, stacks[stack->caller].location,
                          locations[stack->location].function);
    FOR_EACH (sample, &profile->samples)
        if (sample->stack != NO_INDEX && graph_sample_ticks(graph, sample) > 0)
            add_seen_call(graph, arcs, recent, stacks[sample->stack].location,
                          locations[sample->location].function);
}

static IndexLists list_edges(const Graph *graph, bool by_caller)
{
    AUTO_FREE uint32_t *ends = reallocate(NULL, graph->edges.count, sizeof *ends);
    for (size_t i = 0; i < graph->edges.count; i++)
        ends[i] = by_caller ? graph->edges.items[i].caller : graph->edges.items[i].callee;
    return index_lists_make(ends, graph->edges.count, graph->nodes.count);
}

/* Folds each repeated edge into the first with the same ends. */
static void merge_edges(Graph *graph)
{
    CLEANUP(index_lists_free) IndexLists outgoing = list_edges(graph, true);
    AUTO_FREE uint32_t *latest_into = allocate_indexes(graph->nodes.count);
    Edge *edges = graph->edges.items;
    for (size_t i = 0; i < graph->edges.count; i++) {
        Edge *edge = &edges[outgoing.items[i]];
        uint32_t *first = &latest_into[edge->callee];
        if (*first == NO_INDEX || edges[*first].caller != edge->caller) {
            *first = outgoing.items[i];
        } else {
            edges[*first].count += edge->count;
            edge->callee = NO_INDEX;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < graph->edges.count; i++)
        if (edges[i].callee != NO_INDEX)
            edges[kept++] = edges[i];
    graph->edges.count = kept;
}

static void connect_nodes(Graph *graph, const ArcSelection *arcs, bool omits_stack_edges)
{
    ARRAY_RESERVE(&graph->edges, graph->profile->calls.count);
    FOR_EACH (call, &graph->profile->calls)
        add_edge(graph, arcs, call->site, call->callee, call->count);
    if (graph->has_stacks && !omits_stack_edges)
        add_stack_edges(graph, arcs);
    merge_edges(graph);
    graph->incoming = list_edges(graph, false);
    graph->outgoing = list_edges(graph, true);
    FOR_EACH (edge, &graph->edges) {
        if (ARRAY_LAST(&graph->edges) - edge >= 16)
            prefetch(&graph->nodes.items[edge[16].callee].calls);
        Node *callee = &graph->nodes.items[edge->callee];
        *(edge->caller == edge->callee ? &callee->self_calls : &callee->calls) += edge->count;
        callee->has_counts |= edge->count > 0;
    }
}

/* Once its calls are counted and have taken their share of the time, no report needs it. */
static void remove_unknown_caller(Graph *graph, uint32_t index)
{
    Node *node = &graph->nodes.items[index];
    node->children = node->counted_children = 0;
    node->is_in_flat = node->is_shown = false;
    size_t kept = 0;
    FOR_EACH (edge, &graph->edges)
        if (edge->caller != index)
            graph->edges.items[kept++] = *edge;
    graph->edges.count = kept;
    index_lists_free(&graph->incoming);
    index_lists_free(&graph->outgoing);
    graph->incoming = list_edges(graph, false);
    graph->outgoing = list_edges(graph, true);
}

void graph_build(Graph *graph, const Profile *profile, const GraphOptions *options,
                 Diagnostics *diagnostics)
{
    *graph = (Graph){.profile = profile,
                     .by_line = options->by_line,
                     .has_stacks = profile_has_stacks(profile),
                     .is_measured = profile_is_measured(profile)};
    group_locations(graph, options);
    CLEANUP(node_selection_free)
    NodeSelection selection = select_nodes(graph, options->symspecs, diagnostics);
    credit_samples(graph, &selection.flat);
    connect_nodes(graph, &selection.arcs, options->omits_stack_edges);
    AUTO_FREE uint32_t *order = find_cycles(graph);
    bool selects_time = selection.time.included || selection.time.excluded;
    if (options->is_for_flat_profile && !selects_time)
        select_all_time(graph);
    else
        inherit_selection(graph, order, &selection);
    if (graph->has_stacks)
        measure_inclusive_time(graph, &selection.time);
    else if (graph->is_measured)
        apply_call_costs(graph);
    else
        estimate_inclusive_time(graph, order);
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        if (function_is_unknown_caller(&profile->functions.items[i])) {
            remove_unknown_caller(graph, graph->node_of_function[i]);
            break;
        }
    }
}

void graph_free(Graph *graph)
{
    ARRAY_FREE(&graph->nodes);
    ARRAY_FREE(&graph->edges);
    ARRAY_FREE(&graph->rings);
    index_lists_free(&graph->incoming);
    index_lists_free(&graph->outgoing);
    index_lists_free(&graph->members);
    free(graph->node_of_function);
    free(graph->node_of_location);
    *graph = (Graph){0};
}
