#include "analysis/graph/link_order.h"

#include "base/numbers.h"
#include "base/sort.h"

/* Chains are lists, and a union-find forest whose roots are their first items. */
typedef struct {
    uint32_t parent, next;
    uint32_t last;         /* Of a root. */
    uint64_t ticks, calls; /* Of a root: those of its whole chain. */
} Link;

typedef struct {
    uint32_t caller, callee;
    double weight; /* Its calls, or else its time. */
} Bond;

typedef ARRAY(Bond) Bonds;

static uint32_t first_of_chain(Link *links, uint32_t item)
{
    while (links[item].parent != item)
        item = links[item].parent = links[links[item].parent].parent;
    return item;
}

static void join(Link *links, const Bond *bond)
{
    uint32_t front = first_of_chain(links, bond->caller),
             back = first_of_chain(links, bond->callee);
    if (front == back)
        return;
    links[links[front].last].next = back;
    links[front].last = links[back].last;
    links[front].ticks += links[back].ticks;
    links[front].calls += links[back].calls;
    links[back].parent = front;
}

static int compare_bonds(const void *a, const void *b, UNUSED const void *context)
{
    return COMPARE(((const Bond *)b)->weight, ((const Bond *)a)->weight);
}

static Bonds heaviest_bonds(const Graph *graph, const uint32_t *item_of)
{
    CLEANUP(pair_map_free) PairMap known = {0};
    Bonds bonds = {0};
    FOR_EACH (edge, &graph->edges) {
        uint32_t caller = item_of[graph->nodes.items[edge->caller].function];
        uint32_t callee = item_of[graph->nodes.items[edge->callee].function];
        double weight = edge->count ? (double)edge->count : edge->self + edge->children;
        if (caller == NO_INDEX || callee == NO_INDEX || weight < 1)
            continue;
        uint32_t *at = pair_map_slot(&known, SMALLER(caller, callee), LARGER(caller, callee));
        if (*at >= bonds.count) {
            *at = (uint32_t)bonds.count;
            ARRAY_PUSH(&bonds, (Bond){caller, callee, 0});
        }
        bonds.items[*at].weight += weight;
    }
    ARRAY_SORT(&bonds, compare_bonds, NULL);
    return bonds;
}

static int compare_chains(uint32_t left, uint32_t right, const void *links)
{
    const Link *a = (const Link *)links + left, *b = (const Link *)links + right;
    ORDER_BY(COMPARE(b->ticks, a->ticks));
    return COMPARE(b->calls, a->calls);
}

uint32_t *link_order(const Graph *graph, const uint32_t *item_of, size_t count)
{
    AUTO_FREE Link *links = allocate(count, sizeof *links);
    for (uint32_t i = 0; i < count; i++)
        links[i] = (Link){.parent = i, .next = NO_INDEX, .last = i};
    for (size_t i = 0; i < graph->first_cycle; i++) {
        const Node *node = &graph->nodes.items[i];
        if (item_of[node->function] == NO_INDEX)
            continue;
        links[item_of[node->function]].ticks += node->weight;
        links[item_of[node->function]].calls += node->calls + node->self_calls;
    }
    AUTO_ARRAY Bonds bonds = heaviest_bonds(graph, item_of);
    FOR_EACH (bond, &bonds)
        join(links, bond);
    AUTO_FREE uint32_t *by_weight = sorted_order(count, compare_chains, links);
    uint32_t *order = allocate(count, sizeof *order), *end = order;
    for (size_t i = 0; i < count; i++)
        if (links[by_weight[i]].parent == by_weight[i])
            for (uint32_t item = by_weight[i]; item != NO_INDEX; item = links[item].next)
                *end++ = item;
    return order;
}
