#include "formats/snapshot/snapshot.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "formats/snapshot/version.h"
#include "formats/snapshot/writer.h"

static void write_address(Json *json, const char *key, uint64_t address)
{
    char text[24];
    snprintf(text, sizeof text, "0x%" PRIx64, address);
    json_text(json, key, address == NO_ADDRESS ? NULL : text);
}

static void put_function(const Writer *writer, const char *key, uint32_t function)
{
    json_index(writer->json, key, writer->position[function]);
}

static void write_summary(const Writer *writer)
{
    Json *json = writer->json;
    const Profile *profile = writer->profile;
    const Metric *metric = &profile->metric;
    uint64_t weight = 0;
    double samples = metric->is_exact || metric->lacks_counts ? NAN : 0;
    FOR_EACH (sample, &profile->samples) {
        weight += sample_weight(profile, sample);
        samples += sample_count(profile, sample);
    }
    json_count(json, "anyprof", SNAPSHOT_VERSION);
    json_text(json, "metric", metric->name);
    json_text(json, "unit", metric->unit);
    json_number(json, "total", profile_amount(profile, weight));
    json_number(json, "samples", round(samples));
    json_text(json, "inclusive", writer->graph->is_measured ? "measured" : "estimated");
    json_text(json, "selection", profile->selection);
    json_flag(json, "calls_are_lower_bounds", profile->has_lost_calls);
}

static void write_recording(const Writer *writer)
{
    Json *json = writer->json;
    const Profile *profile = writer->profile;
    open_section(json, "recording", '{');
    json_text(json, "unit_letter", (char[]){profile->metric.letter, '\0'});
    json_number(json, "rate", profile->metric.clock.rate);
    json_count(json, "weight_per_tick", profile->metric.clock.tick);
    json_number(json, "bin_width", profile->bin_width);
    json_flag(json, "has_time", profile_has_time(profile));
    json_flag(json, "has_stacks", profile->has_stacks);
    json_flag(json, "lacks_stacks", profile->lacks_stacks);
    json_flag(json, "has_call_costs", profile->has_call_costs);
    json_flag(json, "lacks_call_costs", profile->lacks_call_costs);
    json_flag(json, "counts_calls", profile->counts_calls);
    json_mark(json, "may_hide_clones", profile->may_hide_clones);
    json_text(json, "default_metric", profile->default_metric);
    json_count(json, "start_date", profile->start_date);
    json_close(json, '}');
}

static void write_diagnostics(const Writer *writer, const Diagnostics *diagnostics)
{
    Json *json = writer->json;
    open_section(json, "diagnostics", '[');
    FOR_EACH (diagnostic, diagnostics) {
        open_row(json);
        json_text(json, "code", diagnostic->code);
        json_text(json, "severity", severity_name(diagnostic->severity));
        json_text(json, "message", diagnostic->message);
        json_count(json, "gaps", diagnostic->gaps);
        json_flag(json, "is_lasting", diagnostic->is_lasting);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_modules(const Writer *writer)
{
    Json *json = writer->json;
    open_section(json, "modules", '[');
    FOR_EACH (module, &writer->profile->modules) {
        open_row(json);
        json_text(json, "path", module->path);
        json_text(json, "format", module->format);
        json_text(json, "arch", module->arch);
        json_text(json, "build_id", module->build_id);
        json_flag(json, "is_program", module->is_program);
        json_flag(json, "is_profiler", module->is_profiler);
        json_flag(json, "counts_calls", module->counts_calls);
        json_count(json, "symbol_count", module->symbol_count);
        json_count(json, "plain_symbol_count", module->plain_symbol_count);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static int compare_symbols(uint32_t a, uint32_t b, const void *context)
{
    const Graph *graph = context;
    const Function *functions = graph->profile->functions.items;
    ORDER_BY(COMPARE(functions[a].symbol[0] == '_', functions[b].symbol[0] == '_'));
    return COMPARE(graph->nodes.items[a].name_order, graph->nodes.items[b].name_order);
}

/* Ranks are counted afresh where a program's symbols are all here, and otherwise carried over. */
static uint32_t *symbol_ranks(const Graph *graph)
{
    const Profile *profile = graph->profile;
    const Function *functions = profile->functions.items;
    uint32_t *ranks = allocate(profile->functions.count, sizeof *ranks);
    AUTO_ARRAY IndexArray symbols = {0};
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        ranks[i] = functions[i].symbol_rank;
        if (!functions[i].is_invented)
            ARRAY_PUSH(&symbols, i);
        if (i + 1 < profile->functions.count && functions[i + 1].module == functions[i].module)
            continue;
        const Module *module = &profile->modules.items[functions[i].module];
        if (module->is_program && symbols.count == module->symbol_count) {
            sort_indexes(symbols.items, symbols.count, compare_symbols, graph);
            for (uint32_t at = 0; at < symbols.count; at++)
                ranks[symbols.items[at]] = at + 1;
        }
        symbols.count = 0;
    }
    return ranks;
}

static void write_aliases(Json *json, const char *aliases)
{
    if (!aliases)
        return;
    AUTO_FREE char *copy = copy_string(aliases);
    json_open(json, "aliases", '[');
    for (char *rest = copy; rest;)
        json_text(json, NULL, strsep(&rest, ALIAS_SEPARATOR));
    json_close(json, ']');
}

static void write_function(const Writer *writer, uint32_t index, uint32_t rank)
{
    Json *json = writer->json;
    const Function *function = &writer->profile->functions.items[index];
    const Node *node = &writer->graph->nodes.items[index];
    open_row(json);
    json_text(json, "name", function->name);
    json_text(json, "symbol", function->symbol);
    json_index(json, "module", function->module);
    write_address(json, "address", function->address);
    json_text(json, "file", function->file);
    json_known(json, "line", function->line, function->line != 0);
    json_number(json, "self", profile_amount(writer->profile, node->weight));
    json_number(json, "children", graph_time(writer->graph, node->children));
    json_known(json, "calls", node->calls, node->has_counts);
    json_known(json, "self_calls", node->self_calls, node->has_counts);
    json_flag(json, "is_local", function->is_local);
    json_flag(json, "is_invented", function->is_invented);
    json_known(json, "symbol_rank", rank, rank != 0);
    json_mark(json, "self_is_lower_bound", function->has_lost_time);
    json_mark(json, "is_only_caller", function->is_only_caller);
    json_mark(json, "lacks_mcount", function->lacks_mcount && !node->has_counts);
    json_mark(json, "has_unknown_calls", function->has_unknown_calls);
    write_aliases(json, function->aliases);
    if (function->namesake)
        json_count(json, "namesake", function->namesake);
    json_close(json, '}');
}

static void write_functions(const Writer *writer)
{
    Json *json = writer->json;
    AUTO_FREE uint32_t *ranks = symbol_ranks(writer->graph);
    open_section(json, "functions", '[');
    for (uint32_t i = 0; i < writer->profile->functions.count; i++)
        if (writer->position[i] != NO_INDEX)
            write_function(writer, i, ranks[i]);
    json_close(json, ']');
}

static int compare_edges(uint32_t left, uint32_t right, const void *edges)
{
    const Edge *a = (const Edge *)edges + left, *b = (const Edge *)edges + right;
    ORDER_BY(COMPARE(a->caller, b->caller));
    return COMPARE(a->callee, b->callee);
}

static void write_arcs(const Writer *writer)
{
    Json *json = writer->json;
    const Graph *graph = writer->graph;
    AUTO_FREE uint32_t *order = sorted_order(graph->edges.count, compare_edges, graph->edges.items);
    open_section(json, "arcs", '[');
    for (size_t i = 0; i < graph->edges.count; i++) {
        const Edge *edge = &graph->edges.items[order[i]];
        open_row(json);
        put_function(writer, "caller", edge->caller);
        put_function(writer, "callee", edge->callee);
        json_known(json, "count", edge->count,
                   edge->count || graph->nodes.items[edge->callee].has_counts);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_sources(const Writer *writer)
{
    Json *json = writer->json;
    open_section(json, "sources", '[');
    FOR_EACH (source, &writer->profile->sources) {
        open_row(json);
        json_text(json, "file", source->file);
        json_known(json, "line", source->line, source->line != 0);
        json_text(json, "inlined", source->inlined);
        json_index(json, "caller", source->caller);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_locations(const Writer *writer)
{
    Json *json = writer->json;
    open_section(json, "locations", '[');
    FOR_EACH (location, &writer->profile->locations) {
        open_row(json);
        put_function(writer, "function", location->function);
        write_address(json, "address", location->address);
        json_index(json, "source", location->source);
        write_address(json, "line_start", location->line_start);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_stacks(const Writer *writer)
{
    Json *json = writer->json;
    open_section(json, "stacks", '[');
    FOR_EACH (stack, &writer->profile->stacks) {
        open_row(json);
        json_index(json, "location", stack->location);
        json_index(json, "caller", stack->caller);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_call_sites(const Writer *writer)
{
    Json *json = writer->json;
    open_section(json, "call_sites", '[');
    FOR_EACH (call, &writer->profile->calls) {
        open_row(json);
        json_index(json, "location", call->site);
        put_function(writer, "callee", call->callee);
        json_count(json, "count", call->count);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_blocks(const Writer *writer)
{
    Json *json = writer->json;
    open_section(json, "blocks", '[');
    FOR_EACH (block, &writer->profile->blocks) {
        open_row(json);
        json_index(json, "location", block->location);
        json_count(json, "count", block->count);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void snapshot_write(const Graph *graph, const Diagnostics *diagnostics, bool keeps_unused,
                    Output *out)
{
    const Profile *profile = graph->profile;
    AUTO_FREE uint32_t *position = allocate_indexes(profile->functions.count);
    for (uint32_t i = 0, count = 0; i < profile->functions.count; i++)
        if (profile->functions.items[i].is_used || keeps_unused)
            position[i] = count++;

    Writer writer = {&(Json){.out = out}, profile, graph, position};
    json_open(writer.json, NULL, '{');
    write_summary(&writer);
    write_metrics(&writer);
    write_recording(&writer);
    write_diagnostics(&writer, diagnostics);
    write_modules(&writer);
    write_functions(&writer);
    write_arcs(&writer);
    write_tracks(&writer);
    write_sources(&writer);
    write_locations(&writer);
    write_stacks(&writer);
    write_call_sites(&writer);
    write_series(&writer);
    write_blocks(&writer);
    json_close(writer.json, '}');
    put_char(out, '\n');
}
