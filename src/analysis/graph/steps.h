/* The steps of graph_build, each in a file of its own. */
#pragma once

#include "analysis/graph/graph.h"

/* Which nodes the symspecs name. */
typedef struct {
    Selection flat, graph, time;
    ArcSelection arcs;
} NodeSelection;

/* Overhead counts as being in every exclude list. */
static inline bool is_selected(const Selection *selection, const Node *node, size_t index)
{
    return selection_has(selection, index) && (selection->included || !node->is_overhead);
}

static inline bool is_vetoed(const Selection *selection, const Node *node, size_t index)
{
    bool is_excluded = node->is_overhead || (selection->excluded && selection->excluded[index]);
    return is_excluded && !(selection->included && selection->included[index]);
}

/* Makes a node for each function, or for each line. */
void group_locations(Graph *graph, const GraphOptions *options);

/* Appends the cycles to the nodes. Returns the functions and lines with callees before their
 * callers, and the members of a cycle together in address order. */
uint32_t *find_cycles(Graph *graph);

/* Passes visibility and time fractions down from callers to callees. */
void inherit_selection(Graph *graph, const uint32_t *order, const NodeSelection *selection);

/* Instead, for a report that asks only whether a fraction is 0. */
void select_all_time(Graph *graph);

/* Passes time up from callees to callers, by call count. */
void estimate_inclusive_time(Graph *graph, const uint32_t *order);

/* Takes inclusive time from the stacks instead, and dissolves the cycles. */
void measure_inclusive_time(Graph *graph, const Selection *time);
/* Takes it from the costs of calls. */
void apply_call_costs(Graph *graph);
