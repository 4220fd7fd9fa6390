/* The call graph: a profile's locations grouped into functions or lines, with the calls between
 * them and the time that each inherits.
 *
 * With stacks that time is measured: recursion counts once, and there are no cycles. Otherwise it
 * is estimated as gprof does it: a callee's time is shared among its callers by call count, and
 * functions that call each other form a cycle, which counts as one.
 *
 * Times are in ticks at the profile's rate; graph_time converts them. */
#pragma once

#include "analysis/graph/inclusive.h"
#include "base/diagnostics.h"
#include "model/inlining.h"
#include "names/symspec.h"

/* What is asked of a caller or callee comes first, and prefetch_node fetches that much. */
typedef struct {
    uint32_t cycle;  /* The node of the cycle that it is a member of, or NO_INDEX. */
    bool has_counts; /* False if its calls were not counted, so that 0 means unknown. */
    bool is_overhead;
    bool is_in_flat, is_shown; /* By the flat and the graph symspecs. */

    /* `calls` leaves out `self_calls`. For a cycle they are the calls from outside and those
     * between its members. */
    uint64_t calls, self_calls;
    double self; /* 0 for overhead and for what the symspecs leave out of the flat profile. */
    double children;
    /* The part of its time that the time symspecs count; 1 without them, up to rounding. */
    double fraction;
    double counted_children, counted_self;
    uint64_t weight; /* Of all its samples, even those that `self` leaves out. */

    uint64_t address;
    uint32_t function;   /* For a cycle, that of its first member. */
    uint32_t source;     /* The SourceLine of a line; NO_INDEX for a function or its first line. */
    uint32_t name_order; /* Compares as the symbols do. */
    uint32_t ring;       /* 1 + the index of its Ring, or 0. */
} Node;

static inline void prefetch_node(const Node *node)
{
    prefetch(node);
    prefetch(&node->counted_children);
}

typedef struct {
    uint32_t caller, callee;
    uint64_t count;
    /* The callee's own and inherited time that goes to this caller; 0 within a cycle. */
    double self, children;
} Edge;

/* What is left of a cycle where times are measured, and so need not be pooled. Programs that read
 * gprof's layout go round for ever unless it is marked. */
typedef struct {
    double self, total;
} Ring;

typedef struct {
    bool by_line;
    InlinedLine inlined_line;
    const Symspecs *symspecs; /* NULL for none. */
    /* Only flat rows are wanted, so without time symspecs every fraction is 0 or 1. */
    bool is_for_flat_profile;
    bool omits_stack_edges; /* Only counted calls become edges. Nodes' times need no others. */
} GraphOptions;

typedef struct {
    const Profile *profile;
    bool by_line, has_stacks, is_measured;

    /* Functions or lines in address order, then the cycles. By function, node i is function i. */
    ARRAY(Node) nodes;
    size_t first_cycle;
    ARRAY(Edge) edges; /* In order of first appearance. */
    ARRAY(Ring) rings;
    IndexLists incoming, outgoing, members;
    uint32_t *node_of_function; /* By line, that of its first line. */
    uint32_t *node_of_location;

    double total;         /* The sum of `self`: the flat profile's total. */
    double counted_total; /* The sum of `counted_self`: the call graph's total. */
    double overhead;      /* The profiler's own time, which both leave out. */
} Graph;

/* The profile must be finished and outlive the graph. Its names are read only for symspecs. */
void graph_build(Graph *graph, const Profile *profile, const GraphOptions *options,
                 Diagnostics *diagnostics);
void graph_free(Graph *graph);

static inline double graph_time(const Graph *graph, double ticks)
{
    return ticks / graph->profile->metric.rate;
}

/* The edges into and out of a function or line, oldest first. A cycle has none of its own. */
static inline IndexList graph_incoming(const Graph *graph, uint32_t node)
{
    return index_list(&graph->incoming, node);
}

static inline IndexList graph_outgoing(const Graph *graph, uint32_t node)
{
    return index_list(&graph->outgoing, node);
}

/* The member nodes of a cycle, in the order in which they joined it. */
static inline IndexList graph_members(const Graph *graph, uint32_t cycle)
{
    return index_list(&graph->members, cycle - graph->first_cycle);
}

/* The node's cycle if it is in one, or else the node. */
static inline uint32_t graph_group(const Graph *graph, uint32_t node)
{
    uint32_t cycle = graph->nodes.items[node].cycle;
    return cycle == NO_INDEX ? node : cycle;
}

/* Whether the edge is a self call or joins two members of one cycle. */
static inline bool graph_is_inner_edge(const Graph *graph, const Edge *edge)
{
    return graph_group(graph, edge->caller) == graph_group(graph, edge->callee);
}

static inline const Function *node_function(const Graph *graph, const Node *node)
{
    return &graph->profile->functions.items[node->function];
}

/* The symbol, name, file and line; for a line of inlined code, the inlined function's. */
Subject node_subject(const Graph *graph, const Node *node);

/* The functions or lines, for matching symspecs against. */
Subjects graph_subjects(const Graph *graph);

/* The time of a sample in ticks, or 0 if the flat profile leaves it out. */
double graph_sample_ticks(const Graph *graph, const Sample *sample);
/* Returns those of all items of the tree, added up; the caller frees it. */
double *graph_tree_ticks(const Graph *graph, const StackTree *tree);
/* How many samples the flat profile's total rests on; NAN if the input does not say. */
double graph_sample_count(const Graph *graph);
