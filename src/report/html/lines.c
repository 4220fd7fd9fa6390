#include "report/html/lines.h"

#include <math.h>

#include "base/numbers.h"
#include "base/sort.h"

typedef struct {
    const Graph *graph;
    LineTimes lines;
    PairMap known;
    /* The lines of location i, innermost first, are chains[starts[i]] up to starts[i + 1]. */
    IndexArray starts, chains;
    StackTree tree;
} Tally;

static uint32_t find_line(Tally *tally, uint32_t function, uint32_t file, uint32_t line)
{
    uint32_t *index = pair_map_slot(&tally->known, function, (uint64_t)file << 32 | line);
    if (*index == NO_INDEX) {
        *index = (uint32_t)tally->lines.count;
        ARRAY_PUSH(&tally->lines, (LineTime){.function = function, .file = file, .line = line});
    }
    return *index;
}

/* A line is listed once, though recursion or a one-line lambda can inline it into itself. */
static void list_chain(Tally *tally, const Location *location, StringSet *files)
{
    const SourceLine *sources = tally->graph->profile->sources.items;
    size_t start = tally->chains.count;
    for (uint32_t at = location->source; at != NO_INDEX; at = sources[at].caller) {
        if (!sources[at].file || !sources[at].line)
            continue;
        uint32_t file = string_set_add(files, sources[at].file);
        uint32_t line = find_line(tally, location->function, file, sources[at].line);
        size_t earlier = start;
        while (earlier < tally->chains.count && tally->chains.items[earlier] != line)
            earlier++;
        if (earlier == tally->chains.count)
            ARRAY_PUSH(&tally->chains, line);
    }
}

static void list_lines(Tally *tally, const bool *is_wanted, StringSet *files)
{
    const Profile *profile = tally->graph->profile;
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        const Function *function = &profile->functions.items[i];
        if (is_wanted[i] && function->file && function->line)
            find_line(tally, i, string_set_add(files, function->file), function->line);
    }
    ARRAY_PUSH(&tally->starts, 0);
    FOR_EACH (location, &profile->locations) {
        if (is_wanted[location->function])
            list_chain(tally, location, files);
        ARRAY_PUSH(&tally->starts, (uint32_t)tally->chains.count);
    }
}

static IndexList chain_of(const Tally *tally, uint32_t location)
{
    if (!tally->chains.count)
        return (IndexList){0};
    return index_list(&(IndexLists){tally->starts.items, tally->chains.items}, location);
}

static IndexList lines_of_item(const void *context, uint32_t item)
{
    const Tally *tally = context;
    return chain_of(tally, tree_item(&tally->tree, item).location);
}

static void credit_samples(Tally *tally)
{
    const Profile *profile = tally->graph->profile;
    FOR_EACH (sample, &profile->samples) {
        IndexList chain = chain_of(tally, sample->location);
        for (size_t i = 0; i < chain.count; i++) {
            LineTime *line = &tally->lines.items[chain.items[i]];
            *(i ? &line->inlined : &line->own) += graph_sample_ticks(tally->graph, sample);
        }
    }
    if (!tally->graph->has_stacks)
        return;
    tally->tree = stack_tree_make(profile);
    AUTO_FREE double *ticks = graph_tree_ticks(tally->graph, &tally->tree);
    AUTO_FREE double *totals =
        inclusive_amounts(&tally->tree, (Keys){tally->lines.count, lines_of_item, tally}, ticks);
    stack_tree_free(&tally->tree);
    for (size_t i = 0; i < tally->lines.count; i++) {
        LineTime *line = &tally->lines.items[i];
        line->callees = fmax(totals[i] - line->own - line->inlined, 0);
    }
}

/* Without stacks, an edge's time is shared among its call sites by count. */
static void credit_calls(Tally *tally, const bool *is_wanted)
{
    const Graph *graph = tally->graph;
    CLEANUP(pair_map_free) PairMap edges = {0};
    for (uint32_t i = 0; !graph->has_stacks && i < graph->edges.count; i++) {
        const Edge *edge = &graph->edges.items[i];
        if (is_wanted[edge->caller] && edge->count)
            *pair_map_slot(&edges, edge->caller, edge->callee) = i;
    }
    FOR_EACH (call, &graph->profile->calls) {
        IndexList chain = chain_of(tally, call->site);
        uint32_t at = pair_map_get(&edges, graph->node_of_location[call->site], call->callee);
        const Edge *edge = at == NO_INDEX ? NULL : &graph->edges.items[at];
        double each = edge ? (edge->self + edge->children) / (double)edge->count : 0;
        for (size_t i = 0; i < chain.count; i++) {
            tally->lines.items[chain.items[i]].calls += (double)call->count;
            tally->lines.items[chain.items[i]].callees += each * (double)call->count;
        }
    }
}

static int compare_lines(const void *left, const void *right, UNUSED const void *context)
{
    const LineTime *a = left, *b = right;
    ORDER_BY(COMPARE(a->function, b->function));
    ORDER_BY(COMPARE(a->file, b->file));
    return COMPARE(a->line, b->line);
}

LineTimes measure_lines(const Graph *graph, const bool *is_wanted, StringSet *files)
{
    Tally tally = {.graph = graph};
    list_lines(&tally, is_wanted, files);
    credit_samples(&tally);
    credit_calls(&tally, is_wanted);
    pair_map_free(&tally.known);
    ARRAY_FREE(&tally.starts);
    ARRAY_FREE(&tally.chains);
    ARRAY_SORT(&tally.lines, compare_lines, NULL);
    return tally.lines;
}
