/* Tarjan's strongly connected components, without recursion. The walk takes roots in address
 * order and callees newest first, since gprof's numbering and ties follow from that order. */
#include "analysis/graph/steps.h"

#include "base/numbers.h"
#include "base/sort.h"

typedef struct {
    uint32_t node;
    uint32_t first, next; /* Its callees that are left, as positions in Walk.callees. */
    uint32_t open_at;     /* Its position among the open nodes. */
    uint32_t reaches;     /* The lowest such position that it leads back to. */
} Visit;

typedef struct {
    uint32_t root, first, count; /* `first` is a position in Walk.joined. */
} Component;

enum { UNSEEN = 0 };
#define CLOSED UINT32_MAX

typedef struct {
    IndexLists callees; /* Far less to jump about in than the edges. */
    uint32_t *state;    /* UNSEEN, CLOSED, or 1 + the node's position among the open nodes. */
    ARRAY(Visit) path;
    IndexArray open, order, joined;
    ARRAY(Component) cycles;
} Walk;

static void walk_free(Walk *walk)
{
    free(walk->callees.items);
    free(walk->state);
    ARRAY_FREE(&walk->path);
    ARRAY_FREE(&walk->open);
    ARRAY_FREE(&walk->joined);
    ARRAY_FREE(&walk->cycles);
}

static void enter(Walk *walk, uint32_t node)
{
    uint32_t at = (uint32_t)walk->open.count;
    walk->state[node] = at + 1;
    ARRAY_PUSH(&walk->open, node);
    ARRAY_PUSH(&walk->path,
               (Visit){node, walk->callees.starts[node], walk->callees.starts[node + 1], at, at});
}

static int compare_indexes(uint32_t a, uint32_t b, UNUSED const void *context)
{
    return COMPARE(a, b);
}

static void close_component(Walk *walk, uint32_t open_at)
{
    const uint32_t *members = walk->open.items + open_at;
    uint32_t count = (uint32_t)walk->open.count - open_at;
    if (count > 1)
        ARRAY_PUSH(&walk->cycles, (Component){members[0], (uint32_t)walk->joined.count, count});
    for (uint32_t i = 0; i < count; i++) {
        walk->state[members[i]] = CLOSED;
        ARRAY_PUSH(&walk->order, members[i]);
        if (count > 1)
            ARRAY_PUSH(&walk->joined, members[i]);
    }
    sort_indexes(walk->order.items + walk->order.count - count, count, compare_indexes, NULL);
    walk->open.count = open_at;
}

static void walk_from(Walk *walk, uint32_t root)
{
    enter(walk, root);
    while (walk->path.count) {
        Visit *visit = ARRAY_LAST(&walk->path);
        if (visit->next > visit->first) {
            uint32_t callee = walk->callees.items[--visit->next];
            if (walk->state[callee] == UNSEEN)
                enter(walk, callee);
            else
                visit->reaches = SMALLER(visit->reaches, walk->state[callee] - 1);
            continue;
        }
        walk->path.count--;
        if (visit->reaches == visit->open_at)
            close_component(walk, visit->open_at);
        else
            visit[-1].reaches = SMALLER(visit[-1].reaches, visit->reaches);
    }
}

static void add_cycle_nodes(Graph *graph, Walk *walk)
{
    ARRAY_SORT_BY(&walk->cycles, root);
    graph->members = (IndexLists){allocate(walk->cycles.count + 1, sizeof(uint32_t)),
                                  allocate(walk->joined.count, sizeof(uint32_t))};
    uint32_t listed = 0;
    for (size_t i = 0; i < walk->cycles.count; i++) {
        Component cycle = walk->cycles.items[i];
        for (uint32_t j = 0; j < cycle.count; j++) {
            uint32_t member = graph->members.items[listed++] = walk->joined.items[cycle.first + j];
            graph->nodes.items[member].cycle = (uint32_t)graph->nodes.count;
        }
        graph->members.starts[i + 1] = listed;
        Node node = {.function = graph->nodes.items[cycle.root].function,
                     .source = NO_INDEX,
                     .cycle = NO_INDEX,
                     .has_counts = true};
        ARRAY_PUSH(&graph->nodes, node);
    }
}

static void count_cycle_calls(Graph *graph)
{
    for (uint32_t cycle = (uint32_t)graph->first_cycle; cycle < graph->nodes.count; cycle++) {
        Node *node = &graph->nodes.items[cycle];
        IndexList members = graph_members(graph, cycle);
        FOR_EACH (member, &members) {
            IndexList incoming = graph_incoming(graph, *member);
            FOR_EACH (at, &incoming) {
                const Edge *edge = &graph->edges.items[*at];
                if (edge->caller != edge->callee)
                    *(graph_is_inner_edge(graph, edge) ? &node->self_calls : &node->calls) +=
                        edge->count;
            }
        }
    }
}

uint32_t *find_cycles(Graph *graph)
{
    CLEANUP(walk_free)
    Walk walk = {
        .callees = {graph->outgoing.starts, allocate(graph->edges.count, sizeof(uint32_t))},
        .state = allocate(graph->nodes.count, sizeof(uint32_t))};
    for (size_t i = 0; i < graph->edges.count; i++)
        walk.callees.items[i] = graph->edges.items[graph->outgoing.items[i]].callee;
    ARRAY_RESERVE(&walk.order, graph->nodes.count);
    for (uint32_t node = 0; node < graph->nodes.count; node++)
        if (walk.state[node] == UNSEEN)
            walk_from(&walk, node);
    add_cycle_nodes(graph, &walk);
    count_cycle_calls(graph);
    return walk.order.items;
}
