/* The call graph's inclusive times, where stacks or the costs of calls give them. */
#include "analysis/graph/steps.h"

#include <math.h>

/* Each array is by item of the tree. */
typedef struct {
    Graph *graph;
    StackTree tree;
    uint32_t *nodes, *edges;       /* The edge leads there from the frame above, or is NO_INDEX. */
    double *ticks, *counted_ticks; /* The latter by the time symspecs. */
} Measuring;

static void measuring_free(Measuring *measuring)
{
    stack_tree_free(&measuring->tree);
    free(measuring->nodes);
    free(measuring->edges);
    free(measuring->ticks);
    free(measuring->counted_ticks);
}

/* Time counts from a function that --time names down to one that --no-time names. */
static bool is_counted(const Selection *time, uint32_t node, bool is_inherited)
{
    if (time->included && time->included[node])
        return true;
    if (time->excluded && time->excluded[node])
        return false;
    return is_inherited;
}

static PairMap index_edges(const Graph *graph)
{
    PairMap edges = {0};
    for (uint32_t i = 0; i < graph->edges.count; i++)
        *pair_map_slot(&edges, graph->edges.items[i].caller, graph->edges.items[i].callee) = i;
    return edges;
}

static void describe_items(Measuring *measuring, const Selection *time)
{
    const Graph *graph = measuring->graph;
    const StackTree *tree = &measuring->tree;
    CLEANUP(pair_map_free) PairMap edges = index_edges(graph);
    AUTO_FREE bool *counts = allocate(tree->count, sizeof *counts);
    size_t first_sample = graph->profile->stacks.count;
    for (uint32_t item = 0; item < tree->count; item++) {
        uint32_t node = measuring->nodes[item], caller = tree_item(tree, item).caller;
        counts[item] =
            is_counted(time, node, caller == NO_INDEX ? !time->included : counts[caller]);
        if (caller != NO_INDEX && graph->edges.count)
            measuring->edges[item] =
                pair_map_get(&edges, measuring->nodes[caller],
                             graph->node_of_function[graph->nodes.items[node].function]);
        if (item < first_sample)
            continue;
        measuring->ticks[item] =
            graph_sample_ticks(graph, &graph->profile->samples.items[item - first_sample]);
        measuring->counted_ticks[item] = counts[item] ? measuring->ticks[item] : 0;
    }
    stack_tree_add_up(tree, measuring->ticks);
    stack_tree_add_up(tree, measuring->counted_ticks);
}

/* `children` holds inclusive time until the end. */
static void credit_node(void *context, uint32_t item, uint32_t key, uint32_t outermost)
{
    Measuring *measuring = context;
    Graph *graph = measuring->graph;
    Node *node = &graph->nodes.items[key];
    double counted = measuring->counted_ticks[item];
    if (item == outermost) {
        node->children += measuring->ticks[item];
        node->counted_children += counted;
    }
    if (item < graph->profile->stacks.count)
        return;
    node->counted_self += counted;
    graph->counted_total += counted;
    /* In a function that calls itself, the sample is self time for its outside caller too. */
    uint32_t edge = measuring->edges[item];
    if (edge != NO_INDEX && graph->edges.items[edge].caller == key)
        edge = measuring->edges[outermost];
    if (edge != NO_INDEX)
        graph->edges.items[edge].self += counted;
}

static double remainder_of(double whole, double part)
{
    return whole > part ? whole - part : 0;
}

static void dissolve_cycles(Graph *graph)
{
    for (size_t i = graph->first_cycle; i < graph->nodes.count; i++)
        ARRAY_PUSH(&graph->rings, (Ring){0});
    graph->nodes.count = graph->first_cycle;
    FOR_EACH (node, &graph->nodes) {
        if (node->cycle == NO_INDEX)
            continue;
        node->ring = node->cycle - (uint32_t)graph->first_cycle + 1;
        graph->rings.items[node->ring - 1].self += node->self;
        node->cycle = NO_INDEX;
    }
}

static void measure_edges(Graph *graph, const Measuring *measuring)
{
    AUTO_FREE double *through =
        inclusive_amounts(&measuring->tree, single_keys(measuring->edges, graph->edges.count),
                          measuring->counted_ticks);
    for (size_t i = 0; i < graph->edges.count; i++) {
        Edge *edge = &graph->edges.items[i];
        edge->children = edge->caller == edge->callee ? 0 : remainder_of(through[i], edge->self);
    }
}

static void measure_rings(Graph *graph, const Measuring *measuring)
{
    size_t count = measuring->tree.count;
    AUTO_FREE uint32_t *rings = allocate_indexes(count);
    for (size_t i = 0; i < count; i++)
        if (measuring->nodes[i] != NO_INDEX)
            rings[i] = graph->nodes.items[measuring->nodes[i]].ring - 1;
    AUTO_FREE double *totals = inclusive_amounts(
        &measuring->tree, single_keys(rings, graph->rings.count), measuring->counted_ticks);
    for (size_t i = 0; i < graph->rings.count; i++)
        graph->rings.items[i].total = totals[i];
}

void measure_inclusive_time(Graph *graph, const Selection *time)
{
    dissolve_cycles(graph);
    graph->counted_total = 0;
    FOR_EACH (node, &graph->nodes)
        node->counted_self = 0;
    CLEANUP(measuring_free)
    Measuring measuring = {.graph = graph, .tree = stack_tree_make(graph->profile)};
    size_t count = measuring.tree.count;
    measuring.nodes = keys_by_location(&measuring.tree, graph->node_of_location);
    measuring.edges = allocate_indexes(count);
    measuring.ticks = allocate(count, sizeof(double));
    measuring.counted_ticks = allocate(count, sizeof(double));
    describe_items(&measuring, time);
    stack_tree_walk(&measuring.tree, single_keys(measuring.nodes, graph->nodes.count), credit_node,
                    &measuring);
    FOR_EACH (node, &graph->nodes) {
        node->children = remainder_of(node->children, node->self);
        node->counted_children = remainder_of(node->counted_children, node->counted_self);
    }
    if (graph->edges.count)
        measure_edges(graph, &measuring);
    if (graph->rings.count)
        measure_rings(graph, &measuring);
}

/* A call's cost holds the callee's own time and that of its callees, in their overall proportion.
 */
static void split_edge_costs(Graph *graph)
{
    FOR_EACH (edge, &graph->edges) {
        const Node *callee = &graph->nodes.items[edge->callee];
        double whole = callee->self + callee->children;
        edge->self = whole > 0 ? edge->children * fmin(callee->self / whole, 1) : 0;
        edge->children -= edge->self;
    }
}

static void add_call_costs(Graph *graph)
{
    const Profile *profile = graph->profile;
    CLEANUP(pair_map_free) PairMap edges = index_edges(graph);
    FOR_EACH (cost, &profile->call_costs) {
        const Call *call = &profile->calls.items[cost->call];
        uint32_t at = pair_map_get(&edges, graph->node_of_location[call->site],
                                   graph->node_of_function[call->callee]);
        if (at != NO_INDEX && graph->edges.items[at].caller != graph->edges.items[at].callee)
            graph->edges.items[at].children +=
                (double)profile_weight(profile, cost->clock, cost->weight) / profile->metric.tick;
    }
}

/* Calls within a cycle may overlap, but no member takes more than the whole cycle does. A writer
 * that avoids the overlap charges only the outermost call of each member, so those into it count.
 */
void apply_call_costs(Graph *graph)
{
    Node *nodes = graph->nodes.items;
    add_call_costs(graph);
    AUTO_FREE double *wholes = allocate(graph->nodes.count, sizeof *wholes);
    AUTO_FREE double *received = allocate(graph->nodes.count, sizeof *received);
    FOR_EACH (edge, &graph->edges) {
        nodes[edge->caller].children += edge->children;
        received[edge->callee] += nodes[edge->callee].cycle == NO_INDEX ? 0 : edge->children;
        wholes[graph_group(graph, edge->caller)] +=
            graph_is_inner_edge(graph, edge) ? 0 : edge->children;
    }
    for (uint32_t i = 0; i < graph->first_cycle; i++)
        wholes[graph_group(graph, i)] += nodes[i].self;
    for (uint32_t i = 0; i < graph->first_cycle; i++) {
        nodes[i].children = fmin(fmax(nodes[i].children, received[i] - nodes[i].self),
                                 remainder_of(wholes[graph_group(graph, i)], nodes[i].self));
        nodes[i].counted_children = nodes[i].children * nodes[i].fraction;
    }
    dissolve_cycles(graph);
    for (size_t i = 0; i < graph->rings.count; i++)
        graph->rings.items[i].total = wholes[graph->first_cycle + i];
    split_edge_costs(graph);
}
