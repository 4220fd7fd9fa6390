/* The call tree estimated from arcs. The graph is made acyclic by routing calls into a cycle
 * through the cycle's node, and is then unfolded into a tree down to the thinnest frame that the
 * limits allow. */
#include "analysis/graph/flame_growth.h"

#include <math.h>

#include "base/numbers.h"
#include "base/sort.h"

typedef struct {
    uint32_t from, to;
    double share;  /* The part of `to` that belongs to `from`. */
    double weight; /* The same part, of its time with its callees'. */
} Link;

typedef struct {
    FlameGrowth *growth;
    uint32_t root;        /* One past the graph's nodes. */
    ARRAY(Link) links;    /* By `from`, heaviest first. */
    uint32_t *starts;     /* Where each node's links begin. */
    IndexArray order;     /* The root, and then callers before their callees. */
    ARRAY(double) shares; /* By frame: the part of its node that it stands for. */
} Unfolding;

static void unfolding_free(Unfolding *unfolding)
{
    ARRAY_FREE(&unfolding->links);
    ARRAY_FREE(&unfolding->order);
    ARRAY_FREE(&unfolding->shares);
    free(unfolding->starts);
}

static void link_nodes(Unfolding *unfolding)
{
    const Graph *graph = unfolding->growth->graph;
    CLEANUP(pair_map_free) PairMap known = {0};
    AUTO_FREE uint64_t *calls = allocate(graph->nodes.count, sizeof *calls);
    unfolding->links.capacity = graph->edges.count + graph->nodes.count;
    unfolding->links.items = allocate(unfolding->links.capacity, sizeof(Link));
    FOR_EACH (edge, &graph->edges) {
        if (!edge->count || graph_is_inner_edge(graph, edge))
            continue;
        uint32_t callee = graph_group(graph, edge->callee);
        uint32_t *link = pair_map_slot(&known, edge->caller, callee);
        if (*link == NO_INDEX) {
            *link = (uint32_t)unfolding->links.count;
            ARRAY_PUSH(&unfolding->links, (Link){.from = edge->caller, .to = callee});
        }
        unfolding->links.items[*link].share += (double)edge->count;
        calls[callee] += edge->count;
    }
    /* Calls whose caller is not known come from the root. */
    for (uint32_t node = 0; node < graph->nodes.count; node++) {
        uint32_t group = graph_group(graph, node), from = group == node ? unfolding->root : group;
        uint64_t all = group == node ? graph->nodes.items[node].calls : 0;
        all = LARGER(LARGER(all, calls[node]), 1);
        if (all > calls[node])
            ARRAY_PUSH(&unfolding->links,
                       (Link){.from = from, .to = node, .share = (double)(all - calls[node])});
        calls[node] = all;
    }
    FOR_EACH (link, &unfolding->links)
        link->share /= (double)calls[link->to];
}

static int compare_links(const void *left, const void *right, UNUSED const void *context)
{
    const Link *a = left, *b = right;
    ORDER_BY(COMPARE(a->from, b->from));
    ORDER_BY(COMPARE(b->weight, a->weight));
    return COMPARE(a->to, b->to);
}

static void order_nodes(Unfolding *unfolding)
{
    AUTO_FREE uint32_t *waiting = allocate(unfolding->root, sizeof *waiting);
    uint32_t *starts = unfolding->starts = allocate(unfolding->root + 2, sizeof *starts);
    ARRAY_SORT(&unfolding->links, compare_links, NULL);
    FOR_EACH (link, &unfolding->links) {
        starts[link->from + 1]++;
        waiting[link->to]++;
    }
    for (uint32_t node = 0; node <= unfolding->root; node++)
        starts[node + 1] += starts[node];
    ARRAY_PUSH(&unfolding->order, unfolding->root);
    for (size_t i = 0; i < unfolding->order.count; i++) {
        uint32_t node = unfolding->order.items[i];
        for (uint32_t at = starts[node]; at < starts[node + 1]; at++)
            if (--waiting[unfolding->links.items[at].to] == 0)
                ARRAY_PUSH(&unfolding->order, unfolding->links.items[at].to);
    }
}

static double own_time(const Graph *graph, uint32_t node)
{
    return node < graph->first_cycle ? graph->nodes.items[node].self : 0;
}

static void weigh_links(Unfolding *unfolding)
{
    AUTO_FREE double *totals = allocate(unfolding->root + 1, sizeof *totals);
    for (size_t i = unfolding->order.count; i-- > 0;) {
        uint32_t node = unfolding->order.items[i];
        totals[node] = own_time(unfolding->growth->graph, node);
        for (uint32_t at = unfolding->starts[node]; at < unfolding->starts[node + 1]; at++) {
            Link *link = &unfolding->links.items[at];
            link->weight = link->share * totals[link->to];
            totals[node] += link->weight;
        }
    }
    ARRAY_SORT(&unfolding->links, compare_links, NULL);
}

/* Makes the frames heavier than `least`, level by level. False if they are too many. */
static bool unfold(Unfolding *unfolding, double least)
{
    const FlameGrowth *growth = unfolding->growth;
    Flame *flame = growth->flame;
    flame->frames.count = 1;
    unfolding->shares.count = 0;
    ARRAY_PUSH(&unfolding->shares, 1);
    for (uint32_t parent = 0; parent < flame->frames.count; parent++) {
        if (flame->frames.items[parent].depth >= growth->limits.depth)
            break;
        uint32_t node = parent ? flame->frames.items[parent].node : unfolding->root;
        double share = unfolding->shares.items[parent];
        for (uint32_t at = unfolding->starts[node]; at < unfolding->starts[node + 1]; at++) {
            const Link *link = &unfolding->links.items[at];
            if (share * link->weight <= least)
                break;
            if (flame->frames.count >= growth->limits.frames)
                return false;
            bool is_cycle = link->to >= growth->graph->first_cycle;
            flame_add_frame(flame, is_cycle ? FRAME_CYCLE : FRAME_FUNCTION, link->to, parent);
            FlameFrame *frame = ARRAY_LAST(&flame->frames);
            frame->is_split = link->share < 1;
            frame->self = share * link->share * own_time(growth->graph, link->to);
            ARRAY_PUSH(&unfolding->shares, share * link->share);
        }
    }
    return true;
}

/* What is missing of a node lies within the frame that holds all of all its callers. */
static void find_leftovers(const Unfolding *unfolding)
{
    const double rounding = 1e-12;
    const FlameGrowth *growth = unfolding->growth;
    const Flame *flame = growth->flame;
    AUTO_FREE double *placed = allocate(unfolding->root + 1, sizeof *placed);
    AUTO_FREE uint32_t *homes = allocate_indexes(unfolding->root + 1);
    for (uint32_t frame = 0; frame < flame->frames.count; frame++) {
        uint32_t node = frame ? flame->frames.items[frame].node : unfolding->root;
        placed[node] += unfolding->shares.items[frame];
        homes[node] = flame_common_frame(flame, homes[node], frame);
    }
    FOR_EACH (node, &unfolding->order) {
        if (placed[*node] < 1 - rounding) {
            growth->leftover[*node] = (1 - placed[*node]) * own_time(growth->graph, *node);
            homes[*node] = growth->anchors[*node];
        }
        for (uint32_t at = unfolding->starts[*node]; at < unfolding->starts[*node + 1]; at++) {
            uint32_t *anchor = &growth->anchors[unfolding->links.items[at].to];
            *anchor = flame_common_frame(flame, *anchor, homes[*node]);
        }
    }
}

void flame_grow_from_arcs(FlameGrowth *growth)
{
    CLEANUP(unfolding_free)
    Unfolding unfolding = {.growth = growth, .root = (uint32_t)growth->graph->nodes.count};
    link_nodes(&unfolding);
    order_nodes(&unfolding);
    weigh_links(&unfolding);
    double least = 0;
    while (!unfold(&unfolding, least))
        least = fmax(1.5 * least, growth->graph->total * 1e-8);
    find_leftovers(&unfolding);
}
