/* gprof's estimate of inclusive time. Reports break ties by comparing these doubles exactly, so
 * the order of the operations here is a part of the output format. */
#include "analysis/graph/steps.h"

/* By how many edges one step of fetch_ahead precedes the next. */
static const size_t LEAD = 12;

/* The edges of each function or line in `order`, newest first. */
static IndexArray edges_in_order(const Graph *graph, const IndexLists *lists, const uint32_t *order)
{
    IndexArray edges = {0};
    ARRAY_RESERVE(&edges, graph->edges.count);
    for (size_t i = 0; i < graph->first_cycle; i++) {
        if (i + 16 < graph->first_cycle) {
            prefetch(&lists->starts[order[i + 16]]);
            prefetch(&lists->items[lists->starts[order[i + 8]]]);
        }
        IndexList list = index_list(lists, order[i]);
        for (size_t j = list.count; j-- > 0;)
            ARRAY_PUSH(&edges, list.items[j]);
    }
    return edges;
}

/* That order jumps all over the graph, so the edges to come are fetched early, and then their
 * ends. A position past either end of the list is ignored. */
static void fetch_ahead(const Graph *graph, const IndexArray *edges, size_t far, size_t near)
{
    if (far >= edges->count)
        return;
    prefetch(&graph->edges.items[edges->items[far]]);
    const Edge *edge = &graph->edges.items[edges->items[near]];
    prefetch_node(&graph->nodes.items[edge->caller]);
    prefetch_node(&graph->nodes.items[edge->callee]);
}

/* Adds what the callers outside its cycle give `node` to `group`, which is it or that cycle. */
static void inherit_from_callers(const Graph *graph, uint32_t node, Node *group)
{
    IndexList incoming = graph_incoming(graph, node);
    for (size_t i = incoming.count; i-- > 0;) {
        const Edge *edge = &graph->edges.items[incoming.items[i]];
        if (graph_is_inner_edge(graph, edge))
            continue;
        const Node *caller = &graph->nodes.items[edge->caller];
        group->is_shown |= caller->is_shown;
        if (group->calls)
            group->fraction += caller->fraction * ((double)edge->count / (double)group->calls);
    }
}

static void inherit_for_cycle(Graph *graph, uint32_t index)
{
    Node *cycle = &graph->nodes.items[index];
    IndexList members = graph_members(graph, index);
    for (size_t i = 0; i < members.count; i++)
        inherit_from_callers(graph, members.items[i], cycle);
    for (size_t i = 0; i < members.count; i++) {
        graph->nodes.items[members.items[i]].is_shown = cycle->is_shown;
        graph->nodes.items[members.items[i]].fraction = cycle->fraction;
    }
}

static void apply_symspecs(Node *node, uint32_t index, const NodeSelection *selection)
{
    node->is_shown = node->is_shown ? !is_vetoed(&selection->graph, node, index)
                                    : is_selected(&selection->graph, node, index);
    if (node->fraction == 0)
        node->fraction = is_selected(&selection->time, node, index);
    else if (is_vetoed(&selection->time, node, index))
        node->fraction = 0;
}

void inherit_selection(Graph *graph, const uint32_t *order, const NodeSelection *selection)
{
    uint32_t previous_cycle = NO_INDEX;
    AUTO_ARRAY IndexArray edges = edges_in_order(graph, &graph->incoming, order);
    for (size_t i = graph->first_cycle, at = edges.count; i-- > 0;) {
        for (size_t left = graph_incoming(graph, order[i]).count; left; left--, at--)
            fetch_ahead(graph, &edges, at - 2 * LEAD, at - LEAD);
        Node *node = &graph->nodes.items[order[i]];
        if (node->cycle == NO_INDEX)
            inherit_from_callers(graph, order[i], node);
        else if (node->cycle != previous_cycle)
            inherit_for_cycle(graph, node->cycle);
        previous_cycle = node->cycle;
        apply_symspecs(node, order[i], selection);
        node->counted_self = node->self * node->fraction;
        graph->counted_total += node->counted_self;
    }
}

void select_all_time(Graph *graph)
{
    FOR_EACH (node, &graph->nodes)
        node->fraction = !node->is_overhead;
}

static void add_up_cycle(Graph *graph, uint32_t index)
{
    Node *cycle = &graph->nodes.items[index];
    IndexList members = graph_members(graph, index);
    for (size_t i = 0; i < members.count; i++) {
        const Node *member = &graph->nodes.items[members.items[i]];
        if (member->fraction != 0)
            cycle->self += member->self;
    }
    cycle->counted_self = cycle->fraction * cycle->self;
}

static void add_children_time(Node *node, double time, double counted_time)
{
    node->children += time;
    node->counted_children += counted_time;
}

static void pass_up(Graph *graph, Edge *edge)
{
    Node *nodes = graph->nodes.items, *caller = &nodes[edge->caller];
    if (!edge->count || graph_is_inner_edge(graph, edge) || caller->fraction == 0 ||
        nodes[edge->callee].fraction == 0)
        return;
    const Node *callee = &nodes[graph_group(graph, edge->callee)];
    double share = (double)edge->count / (double)callee->calls;
    double self = callee->self * share, children = callee->children * share;
    double time = self + children, counted_time = caller->fraction * time;
    edge->self = self * caller->fraction;
    edge->children = children * caller->fraction;
    add_children_time(caller, time, counted_time);
    if (caller->cycle != NO_INDEX)
        add_children_time(&nodes[caller->cycle], time, counted_time);
}

void estimate_inclusive_time(Graph *graph, const uint32_t *order)
{
    for (size_t cycle = graph->first_cycle; cycle < graph->nodes.count; cycle++)
        add_up_cycle(graph, (uint32_t)cycle);
    AUTO_ARRAY IndexArray edges = edges_in_order(graph, &graph->outgoing, order);
    for (size_t at = 0; at < edges.count; at++) {
        fetch_ahead(graph, &edges, at + 2 * LEAD, at + LEAD);
        pass_up(graph, &graph->edges.items[edges.items[at]]);
    }
}
