/* Inclusive time from stacks. One walk over the tree of stacks credits each node and edge where
 * it first occurs on a path, so that recursion counts once and deep stacks cost nothing extra. */
#include "analysis/graph/steps.h"

/* A stack frame or a sample: samples are the leaves, numbered after the stacks. */
typedef struct {
    uint32_t node, edge; /* `edge` leads here from the frame above, or is NO_INDEX. */
    uint32_t parent, first_child, next_sibling;
    bool is_counted;             /* By the time symspecs. */
    double ticks, counted_ticks; /* Of the samples at and below it. */
} TreeItem;

typedef struct {
    Graph *graph;
    TreeItem *items;
    size_t count;
    /* How often each node and edge occurs on the path to the present item. */
    uint32_t *node_depths, *edge_depths;
} Tree;

static void tree_free(Tree *tree)
{
    free(tree->items);
    free(tree->node_depths);
    free(tree->edge_depths);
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

static void add_item(Tree *tree, const PairMap *edges, const Selection *time, uint32_t location,
                     uint32_t parent_index)
{
    const Graph *graph = tree->graph;
    uint32_t node = graph->node_of_location[location];
    uint32_t entry = graph->node_of_function[graph->nodes.items[node].function];
    bool has_parent = parent_index != NO_INDEX;
    TreeItem *parent = &tree->items[has_parent ? parent_index : tree->count];
    tree->items[tree->count] = (TreeItem){
        .node = node,
        .edge = has_parent ? pair_map_get(edges, parent->node, entry) : NO_INDEX,
        .parent = parent_index,
        .first_child = NO_INDEX,
        .next_sibling = has_parent ? parent->first_child : NO_INDEX,
        .is_counted = is_counted(time, node, has_parent ? parent->is_counted : !time->included),
    };
    if (has_parent)
        parent->first_child = (uint32_t)tree->count;
    tree->count++;
}

static void plant(Tree *tree, const Selection *time)
{
    const Graph *graph = tree->graph;
    CLEANUP(pair_map_free) PairMap edges = {0};
    for (uint32_t i = 0; i < graph->edges.count; i++)
        *pair_map_slot(&edges, graph->edges.items[i].caller, graph->edges.items[i].callee) = i;
    FOR_EACH (stack, &graph->profile->stacks)
        add_item(tree, &edges, time, stack->location, stack->caller);
    FOR_EACH (sample, &graph->profile->samples) {
        add_item(tree, &edges, time, sample->location, sample->stack);
        TreeItem *leaf = &tree->items[tree->count - 1];
        leaf->ticks = graph_sample_ticks(graph, sample);
        leaf->counted_ticks = leaf->is_counted ? leaf->ticks : 0;
    }
    for (size_t i = tree->count; i-- > 0;) {
        const TreeItem *item = &tree->items[i];
        if (item->parent == NO_INDEX)
            continue;
        tree->items[item->parent].ticks += item->ticks;
        tree->items[item->parent].counted_ticks += item->counted_ticks;
    }
}

/* `children` holds inclusive time until the walk ends. */
static void enter(Tree *tree, uint32_t index, uint32_t *entry_edges)
{
    const TreeItem *item = &tree->items[index];
    Graph *graph = tree->graph;
    Node *node = &graph->nodes.items[item->node];
    if (tree->node_depths[item->node]++ == 0) {
        node->children += item->ticks;
        node->counted_children += item->counted_ticks;
        entry_edges[item->node] = item->edge;
    }
    if (item->edge != NO_INDEX && tree->edge_depths[item->edge]++ == 0)
        graph->edges.items[item->edge].children += item->counted_ticks;
    if (index < graph->profile->stacks.count)
        return;
    node->counted_self += item->counted_ticks;
    graph->counted_total += item->counted_ticks;
    /* In a function that calls itself, the sample is self time for its outside caller too. */
    bool is_recursive = item->edge != NO_INDEX && tree->items[item->parent].node == item->node;
    uint32_t edge = is_recursive ? entry_edges[item->node] : item->edge;
    if (edge != NO_INDEX)
        graph->edges.items[edge].self += item->counted_ticks;
}

static void leave(Tree *tree, const TreeItem *item)
{
    tree->node_depths[item->node]--;
    if (item->edge != NO_INDEX)
        tree->edge_depths[item->edge]--;
}

static void walk_from(Tree *tree, uint32_t root, uint32_t *entry_edges)
{
    for (uint32_t at = root; at != NO_INDEX;) {
        enter(tree, at, entry_edges);
        uint32_t next = tree->items[at].first_child;
        for (; next == NO_INDEX && at != NO_INDEX; at = tree->items[at].parent) {
            leave(tree, &tree->items[at]);
            next = tree->items[at].next_sibling;
        }
        at = next;
    }
}

static double remainder_of(double whole, double part)
{
    return whole > part ? whole - part : 0;
}

void measure_inclusive_time(Graph *graph, const Selection *time)
{
    graph->nodes.count = graph->first_cycle;
    graph->counted_total = 0;
    FOR_EACH (node, &graph->nodes) {
        node->cycle = NO_INDEX;
        node->counted_self = 0;
    }
    size_t item_count = graph->profile->stacks.count + graph->profile->samples.count;
    CLEANUP(tree_free)
    Tree tree = {.graph = graph,
                 .items = allocate(item_count, sizeof(TreeItem)),
                 .node_depths = allocate(graph->nodes.count, sizeof(uint32_t)),
                 .edge_depths = allocate(graph->edges.count, sizeof(uint32_t))};
    AUTO_FREE uint32_t *entry_edges = allocate_indexes(graph->nodes.count);
    plant(&tree, time);
    for (uint32_t i = 0; i < tree.count; i++)
        if (tree.items[i].parent == NO_INDEX)
            walk_from(&tree, i, entry_edges);
    FOR_EACH (node, &graph->nodes) {
        node->children = remainder_of(node->children, node->self);
        node->counted_children = remainder_of(node->counted_children, node->counted_self);
    }
    FOR_EACH (edge, &graph->edges) {
        bool is_self_call = edge->caller == edge->callee;
        edge->children = is_self_call ? 0 : remainder_of(edge->children, edge->self);
    }
}
