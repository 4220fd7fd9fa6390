#include "analysis/graph/outline.h"

#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"

enum { MOST_PHASES = 4, MOST_FORKS = 2 };

/* A place in the call tree by function, as the items of the stack tree that lie there. */
typedef struct {
    const Graph *graph;
    StackTree tree;
    IndexLists callees; /* By stack, and then the roots. */
    double *ticks;      /* By item, with its callees'. */
    IndexArray items;
    uint32_t function; /* Theirs; NO_INDEX above the roots. */
    double total;
    ARRAY(Phase) branches; /* What they call, heaviest first. */
    uint32_t *branch_of;   /* By function. */
} Descent;

static void descent_free(Descent *descent)
{
    index_lists_free(&descent->callees);
    free(descent->ticks);
    ARRAY_FREE(&descent->items);
    ARRAY_FREE(&descent->branches);
    free(descent->branch_of);
}

static uint32_t function_of_item(const Descent *descent, uint32_t item)
{
    return function_at(descent->graph->profile, tree_item(&descent->tree, item).location);
}

static int compare_branches(const void *a, const void *b, UNUSED const void *context)
{
    return COMPARE(((const Phase *)b)->ticks, ((const Phase *)a)->ticks);
}

static void find_branches(Descent *descent)
{
    descent->branches.count = 0;
    FOR_EACH (item, &descent->items) {
        IndexList callees = index_list(&descent->callees, *item);
        for (size_t i = 0; i < callees.count; i++) {
            uint32_t function = function_of_item(descent, callees.items[i]);
            uint32_t *branch = &descent->branch_of[function];
            if (*branch == NO_INDEX) {
                *branch = (uint32_t)descent->branches.count;
                ARRAY_PUSH(&descent->branches, (Phase){function, descent->function, 0});
            }
            descent->branches.items[*branch].ticks += descent->ticks[callees.items[i]];
        }
    }
    FOR_EACH (branch, &descent->branches)
        descent->branch_of[branch->function] = NO_INDEX;
    ARRAY_SORT(&descent->branches, compare_branches, NULL);
}

static double heaviest_branch(const Descent *descent)
{
    return descent->branches.count ? descent->branches.items->ticks : 0;
}

static void descend(Descent *descent)
{
    AUTO_ARRAY IndexArray callers = descent->items;
    descent->items = (IndexArray){0};
    descent->function = descent->branches.items->function;
    descent->total = heaviest_branch(descent);
    FOR_EACH (caller, &callers) {
        IndexList callees = index_list(&descent->callees, *caller);
        for (size_t i = 0; i < callees.count; i++)
            if (callees.items[i] < descent->graph->profile->stacks.count &&
                function_of_item(descent, callees.items[i]) == descent->function)
                ARRAY_PUSH(&descent->items, callees.items[i]);
    }
    find_branches(descent);
}

/* Starts above the roots, with the time of the samples in `function`, or of all. */
static Descent descent_make(const Graph *graph, uint32_t function)
{
    const Profile *profile = graph->profile;
    uint32_t stacks = (uint32_t)profile->stacks.count;
    Descent descent = {.graph = graph,
                       .tree = {.profile = profile, .count = stacks + profile->samples.count},
                       .function = NO_INDEX,
                       .branch_of = allocate_indexes(profile->functions.count)};
    descent.ticks = allocate(descent.tree.count, sizeof *descent.ticks);
    for (uint32_t item = stacks; item < descent.tree.count; item++)
        if (function == NO_INDEX || function_of_item(&descent, item) == function)
            descent.total += descent.ticks[item] =
                graph_sample_ticks(graph, &profile->samples.items[item - stacks]);
    stack_tree_add_up(&descent.tree, descent.ticks);
    AUTO_FREE uint32_t *callers = allocate_indexes(descent.tree.count);
    for (uint32_t item = 0; item < descent.tree.count; item++)
        if (descent.ticks[item] > 0)
            callers[item] = SMALLER(tree_item(&descent.tree, item).caller, stacks);
    descent.callees = index_lists_make(callers, descent.tree.count, stacks + 1);
    ARRAY_PUSH(&descent.items, stacks);
    find_branches(&descent);
    return descent;
}

static bool is_main(const Profile *profile, uint32_t function)
{
    return text_equal(profile->functions.items[function].name, "main");
}

/* Passes over the dynamic linker and pools of threads, unless main does little itself. */
static void start_at_main(Descent *descent)
{
    const double least_share = 0.1;
    const Graph *graph = descent->graph;
    const Profile *profile = graph->profile;
    uint32_t entry = NO_INDEX;
    double most = least_share * graph->total;
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        double total = graph->nodes.items[i].self + graph->nodes.items[i].children;
        if (total > most && is_main(profile, i)) {
            entry = i;
            most = total;
        }
    }
    if (entry == NO_INDEX)
        return;
    AUTO_FREE bool *is_within = allocate(profile->stacks.count, sizeof *is_within);
    descent->items.count = 0;
    for (uint32_t i = 0; i < profile->stacks.count; i++) {
        uint32_t caller = profile->stacks.items[i].caller;
        bool is_called_within = caller != NO_INDEX && is_within[caller];
        is_within[i] = is_called_within || function_of_item(descent, i) == entry;
        if (is_within[i] && !is_called_within)
            ARRAY_PUSH(&descent->items, i);
    }
    descent->function = entry;
    descent->total = most;
    find_branches(descent);
}

static void find_phases(Outline *outline, const Graph *graph)
{
    const double nearly_all = 0.9, most = 2.0 / 3, least_share = 0.03;
    CLEANUP(descent_free) Descent descent = descent_make(graph, NO_INDEX);
    start_at_main(&descent);
    for (int forks = 0; forks < MOST_FORKS;) {
        const Phase *branches = descent.branches.items;
        size_t count = 0;
        while (count < SMALLER(descent.branches.count, MOST_PHASES) &&
               branches[count].ticks >= least_share * graph->total)
            count++;
        double heaviest = heaviest_branch(&descent);
        bool is_fork =
            count > 1 && heaviest < nearly_all * descent.total && descent.function != NO_INDEX;
        for (size_t i = 0; is_fork && i < count; i++)
            ARRAY_PUSH(&outline->phases, branches[i]);
        forks += is_fork;
        if (!count || heaviest < most * descent.total)
            return;
        descend(&descent);
    }
}

static double self_ticks(const Descent *descent)
{
    double self = descent->total;
    FOR_EACH (branch, &descent->branches)
        self -= branch->ticks;
    return self;
}

static void find_path(Outline *outline, const Graph *graph)
{
    uint32_t hottest = 0;
    for (uint32_t i = 1; i < graph->profile->functions.count; i++)
        if (graph->nodes.items[i].self > graph->nodes.items[hottest].self)
            hottest = i;
    CLEANUP(descent_free) Descent descent = descent_make(graph, hottest);
    bool has_main = false;
    while (descent.branches.count &&
           (descent.function != hottest || heaviest_branch(&descent) > self_ticks(&descent))) {
        descend(&descent);
        if (!has_main && is_main(graph->profile, descent.function)) {
            has_main = true;
            outline->path.count = 0;
        }
        ARRAY_PUSH(&outline->path, descent.function);
    }
    outline->path_ticks = descent.total;
}

Outline outline_make(const Graph *graph)
{
    Outline outline = {0};
    find_phases(&outline, graph);
    find_path(&outline, graph);
    return outline;
}

void outline_free(Outline *outline)
{
    ARRAY_FREE(&outline->phases);
    ARRAY_FREE(&outline->path);
}
