#include "report/export/dot_pruning.h"

#include "base/numbers.h"
#include "base/sort.h"
#include "report/rows.h"

enum { USUAL_NODES = 30, LONGEST_DETOUR = 256 };

/* Unless there is a limit, a function needs this share of the time. */
static const double least_share = 0.005;

static double inclusive(const Node *node)
{
    return node->self + node->children;
}

static int compare_inclusive(uint32_t left, uint32_t right, const void *nodes)
{
    const Node *a = (const Node *)nodes + left, *b = (const Node *)nodes + right;
    ORDER_BY(COMPARE(inclusive(b), inclusive(a)));
    return COMPARE(b->calls, a->calls);
}

static int compare_self(uint32_t a, uint32_t b, const void *nodes)
{
    return COMPARE(((const Node *)nodes)[b].self, ((const Node *)nodes)[a].self);
}

/* Half the places go by self time, so that a long chain of callers cannot crowd out the work. */
static void choose_nodes(Drawing *drawing, const Report *report, uint32_t *places)
{
    const Graph *graph = report->graph;
    const Node *nodes = graph->nodes.items;
    AUTO_ARRAY IndexArray ranked = {0};
    for (uint32_t i = 0; i < graph->first_cycle; i++)
        if (inclusive(&nodes[i]) > 0 || graph_incoming(graph, i).count ||
            graph_outgoing(graph, i).count)
            ARRAY_PUSH(&ranked, i);
    drawing->candidates = ranked.count;
    size_t limit = rows_shown(report->options, ranked.count, USUAL_NODES);
    bool is_crowded = !report->options->has_limit && limit < ranked.count;
    for (int by_self = 1; by_self >= 0; by_self--) {
        sort_indexes(ranked.items, ranked.count, by_self ? compare_self : compare_inclusive, nodes);
        FOR_EACH (node, &ranked) {
            double time = by_self ? nodes[*node].self : inclusive(&nodes[*node]);
            bool is_slight = is_crowded && time < least_share * graph->total;
            if (drawing->nodes.count >= (by_self ? limit / 2 : limit) || (by_self && time <= 0) ||
                (is_slight && drawing->nodes.count >= USUAL_NODES / 3))
                break;
            if (places[*node] == NO_INDEX) {
                places[*node] = (uint32_t)drawing->nodes.count;
                ARRAY_PUSH(&drawing->nodes, *node);
            }
        }
    }
}

static int compare_edges(const Edge *a, const Edge *b)
{
    ORDER_BY(COMPARE(b->self + b->children, a->self + a->children));
    return COMPARE(b->count, a->count);
}

/* Returns the heaviest edge into each node from another. */
static uint32_t *find_main_edges(const Graph *graph)
{
    uint32_t *mains = allocate_indexes(graph->first_cycle);
    const Edge *edges = graph->edges.items;
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        uint32_t *best = &mains[edges[i].callee];
        if (edges[i].caller != edges[i].callee &&
            (*best == NO_INDEX || compare_edges(&edges[i], &edges[*best]) < 0))
            *best = i;
    }
    return mains;
}

/* Joins each node to the nearest drawn function along its heaviest callers. */
static void add_main_arrows(Drawing *drawing, const Graph *graph, const uint32_t *places,
                            const uint32_t *mains)
{
    FOR_EACH (node, &drawing->nodes) {
        uint32_t edge = mains[*node];
        for (unsigned steps = 0; edge != NO_INDEX && steps < LONGEST_DETOUR; steps++) {
            uint32_t caller = graph->edges.items[edge].caller;
            if (places[caller] != NO_INDEX && caller != *node)
                ARRAY_PUSH(&drawing->arrows,
                           (Arrow){places[caller], places[*node], mains[*node], steps > 0});
            edge = places[caller] == NO_INDEX ? mains[caller] : NO_INDEX;
        }
    }
}

static int compare_edge_indexes(uint32_t a, uint32_t b, const void *edges)
{
    return compare_edges((const Edge *)edges + a, (const Edge *)edges + b);
}

Drawing drawing_choose(const Report *report)
{
    const Graph *graph = report->graph;
    const Edge *edges = graph->edges.items;
    Drawing drawing = {0};
    AUTO_FREE uint32_t *places = allocate_indexes(graph->first_cycle);
    AUTO_FREE uint32_t *mains = find_main_edges(graph);
    choose_nodes(&drawing, report, places);
    add_main_arrows(&drawing, graph, places, mains);

    AUTO_ARRAY IndexArray others = {0};
    for (uint32_t i = 0; i < graph->edges.count; i++)
        if (places[edges[i].caller] != NO_INDEX && places[edges[i].callee] != NO_INDEX &&
            mains[edges[i].callee] != i)
            ARRAY_PUSH(&others, i);
    sort_indexes(others.items, others.count, compare_edge_indexes, edges);
    if (!report->options->has_limit || report->options->limit)
        others.count = SMALLER(others.count, LARGER(drawing.nodes.count, USUAL_NODES));
    FOR_EACH (edge, &others)
        ARRAY_PUSH(&drawing.arrows,
                   (Arrow){places[edges[*edge].caller], places[edges[*edge].callee], *edge, false});
    return drawing;
}

void drawing_free(Drawing *drawing)
{
    ARRAY_FREE(&drawing->nodes);
    ARRAY_FREE(&drawing->arrows);
}
