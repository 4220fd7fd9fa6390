#include "report/html/lines.h"

typedef struct {
    const Graph *graph;
    Lines lines;
    PairMap known;
} Tally;

static uint32_t find_line(Tally *tally, uint32_t function, uint32_t file, uint32_t line)
{
    uint32_t *index = pair_map_slot(&tally->known, function, (uint64_t)file << 32 | line);
    if (*index == NO_INDEX) {
        *index = (uint32_t)tally->lines.times.count;
        ARRAY_PUSH(&tally->lines.times,
                   (LineTime){.function = function, .file = file, .line = line});
    }
    return *index;
}

/* A line is listed once, though recursion or a one-line lambda can inline it into itself. */
static void list_chain(Tally *tally, const Location *location, StringSet *files)
{
    const SourceLine *sources = tally->graph->profile->sources.items;
    size_t start = tally->lines.chains.count;
    for (uint32_t at = location->source; at != NO_INDEX; at = sources[at].caller) {
        if (!sources[at].file || !sources[at].line)
            continue;
        uint32_t file = string_set_add(files, sources[at].file);
        uint32_t line = find_line(tally, location->function, file, sources[at].line);
        size_t earlier = start;
        while (earlier < tally->lines.chains.count && tally->lines.chains.items[earlier] != line)
            earlier++;
        if (earlier == tally->lines.chains.count)
            ARRAY_PUSH(&tally->lines.chains, line);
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
    ARRAY_PUSH(&tally->lines.starts, 0);
    FOR_EACH (location, &profile->locations) {
        if (is_wanted[location->function])
            list_chain(tally, location, files);
        ARRAY_PUSH(&tally->lines.starts, (uint32_t)tally->lines.chains.count);
    }
}

IndexList lines_of_location(const Lines *lines, uint32_t location)
{
    if (!lines->chains.count)
        return (IndexList){0};
    return index_list(&(IndexLists){lines->starts.items, lines->chains.items}, location);
}

static void credit_samples(Tally *tally)
{
    const Profile *profile = tally->graph->profile;
    FOR_EACH (sample, &profile->samples) {
        IndexList chain = lines_of_location(&tally->lines, sample->location);
        for (size_t i = 0; i < chain.count; i++) {
            LineTime *line = &tally->lines.times.items[chain.items[i]];
            *(i ? &line->inlined : &line->own) += graph_sample_ticks(tally->graph, sample);
        }
    }
}

static void credit_site(Tally *tally, uint32_t site, double calls, double ticks)
{
    IndexList chain = lines_of_location(&tally->lines, site);
    for (size_t i = 0; i < chain.count; i++) {
        tally->lines.times.items[chain.items[i]].calls += calls;
        tally->lines.times.items[chain.items[i]].callees += ticks;
    }
}

/* Where it was not measured, an edge's time is shared among its call sites by count. */
static void credit_calls(Tally *tally, const bool *is_wanted)
{
    const Graph *graph = tally->graph;
    CLEANUP(pair_map_free) PairMap edges = {0};
    for (uint32_t i = 0; !graph->is_measured && i < graph->edges.count; i++) {
        const Edge *edge = &graph->edges.items[i];
        if (is_wanted[edge->caller] && edge->count)
            *pair_map_slot(&edges, edge->caller, edge->callee) = i;
    }
    FOR_EACH (call, &graph->profile->calls) {
        uint32_t at = pair_map_get(&edges, graph->node_of_location[call->site], call->callee);
        const Edge *edge = at == NO_INDEX ? NULL : &graph->edges.items[at];
        double each = edge ? (edge->self + edge->children) / (double)edge->count : 0;
        credit_site(tally, call->site, (double)call->count, each * (double)call->count);
    }
}

/* What a function's calls to itself cost is on its other lines already. */
static void credit_call_costs(Tally *tally)
{
    const Profile *profile = tally->graph->profile;
    FOR_EACH (cost, &profile->call_costs) {
        const Call *call = &profile->calls.items[cost->call];
        double weight = (double)profile_weight(profile, cost->clock, cost->weight);
        if (call->callee != function_at(profile, call->site))
            credit_site(tally, call->site, 0, weight / profile->metric.tick);
    }
}

Lines measure_lines(const Graph *graph, const bool *is_wanted, StringSet *files)
{
    Tally tally = {.graph = graph};
    list_lines(&tally, is_wanted, files);
    credit_samples(&tally);
    credit_calls(&tally, is_wanted);
    if (graph->is_measured && !graph->has_stacks)
        credit_call_costs(&tally);
    pair_map_free(&tally.known);
    return tally.lines;
}

void lines_free(Lines *lines)
{
    ARRAY_FREE(&lines->times);
    ARRAY_FREE(&lines->starts);
    ARRAY_FREE(&lines->chains);
}
