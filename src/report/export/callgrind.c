/* --format=callgrind, for KCachegrind and callgrind_annotate.
 *
 * Both take a function's inclusive cost to be the sum of the calls into it. So a sample is charged
 * only to the outermost call of each function on its stack, and recursion counts once. */
#include "report/export/exports.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "config.h"
#include "report/export/parts.h"
#include "report/labels.h"

/* A location's own cost if `callee` is NO_INDEX, and otherwise that of its calls. */
typedef struct {
    uint32_t location, callee;
    uint64_t count;
    double ticks;
} Cost;

typedef struct {
    const Report *report;
    Output *out;
    ARRAY(Cost) costs;
    PairMap places;
    double scale; /* From ticks to the file's unit. */
    Rounder own, inclusive;
    const char **qualifiers;
    /* By function, in order of appearance, so that unused functions make no difference. */
    uint32_t *numbers, last_number;
    StringSet files, objects;
    const char *own_file, *file; /* Those of the present function and line. */
} Writer;

static Cost *cost_at(Writer *writer, uint32_t location, uint32_t callee)
{
    uint32_t *index = pair_map_slot(&writer->places, location, callee);
    if (*index == NO_INDEX) {
        *index = (uint32_t)writer->costs.count;
        ARRAY_PUSH(&writer->costs, (Cost){.location = location, .callee = callee});
    }
    return &writer->costs.items[*index];
}

typedef struct {
    Writer *writer;
    const StackTree *tree;
    const double *ticks;
} Charging;

static void charge_call(void *context, uint32_t item, uint32_t callee, uint32_t outermost)
{
    const Charging *charging = context;
    if (charging->ticks[item] > 0)
        cost_at(charging->writer,
                tree_item(charging->tree, tree_item(charging->tree, item).caller).location, callee)
            ->ticks += item == outermost ? charging->ticks[item] : 0;
}

static void measure_calls(Writer *writer)
{
    const Graph *graph = writer->report->graph;
    CLEANUP(stack_tree_free) StackTree tree = stack_tree_make(graph->profile);
    AUTO_FREE double *ticks = graph_tree_ticks(graph, &tree);
    AUTO_FREE uint32_t *callees = keys_by_location(&tree, graph->node_of_location);
    for (uint32_t item = 0; item < tree.count; item++)
        if (tree_item(&tree, item).caller == NO_INDEX)
            callees[item] = NO_INDEX;
    stack_tree_walk(&tree, single_keys(callees, graph->nodes.count), charge_call,
                    &(Charging){writer, &tree, ticks});
}

/* Calls within a cycle carry what the callee has not had from outside it. */
static double ticks_per_inner_call(const Graph *graph, uint32_t function)
{
    const Node *node = &graph->nodes.items[function];
    double ticks = node->self + node->children, calls = 0;
    IndexList incoming = graph_incoming(graph, function);
    for (size_t i = 0; i < incoming.count; i++) {
        const Edge *edge = &graph->edges.items[incoming.items[i]];
        if (!graph_is_inner_edge(graph, edge))
            ticks -= edge->self + edge->children;
        else if (edge->caller != function)
            calls += (double)edge->count;
    }
    return ticks > 0 && calls > 0 ? ticks / calls : 0;
}

static void count_calls(Writer *writer)
{
    const Graph *graph = writer->report->graph;
    const Profile *profile = graph->profile;
    CLEANUP(pair_map_free) PairMap edges = {0};
    for (uint32_t i = 0; i < graph->edges.count; i++)
        *pair_map_slot(&edges, graph->edges.items[i].caller, graph->edges.items[i].callee) = i;
    AUTO_FREE double *inner = allocate(graph->first_cycle, sizeof *inner);
    for (uint32_t i = 0; i < graph->first_cycle; i++)
        inner[i] = ticks_per_inner_call(graph, i);
    FOR_EACH (call, &profile->calls) {
        uint32_t caller = profile->locations.items[call->site].function;
        uint32_t index = pair_map_get(&edges, caller, call->callee);
        if (index == NO_INDEX || !call->count)
            continue;
        const Edge *edge = &graph->edges.items[index];
        Cost *cost = cost_at(writer, call->site, call->callee);
        cost->count += call->count;
        if (!graph->has_stacks && caller != call->callee)
            cost->ticks +=
                (double)call->count * (graph_is_inner_edge(graph, edge)
                                           ? inner[call->callee]
                                           : (edge->self + edge->children) / (double)edge->count);
    }
}

/* Every name has a number, which also keeps one that starts with a bracket from being misread. */
static void put_path(Output *out, const char *key, StringSet *known, const char *path)
{
    size_t count = known->strings.count;
    path = path ? path : "???";
    uint32_t number = string_set_add(known, path);
    put_format(out, "%s=(%" PRIu32 ")%s", key, number + 1, number < count ? "" : " ");
    put_printable(out, number < count ? "" : path);
    put_char(out, '\n');
}

static void put_function(Writer *writer, uint32_t index, bool is_callee)
{
    const Profile *profile = writer->report->profile;
    const Function *function = &profile->functions.items[index];
    Output *out = writer->out;
    put_path(out, is_callee ? "cob" : "ob", &writer->objects,
             profile->modules.items[function->module].path);
    /* callgrind_annotate shortens "fl" but not "cfi", so it would list a callee twice. */
    if (!is_callee || function->file != writer->file || function->file != writer->own_file)
        put_path(out, is_callee ? "cfi" : "fl", &writer->files, function->file);
    bool is_new = !writer->numbers[index];
    if (is_new)
        writer->numbers[index] = ++writer->last_number;
    put_format(out, "%s=(%" PRIu32 ")", is_callee ? "cfn" : "fn", writer->numbers[index]);
    if (is_new) {
        CLEANUP(arena_free) Arena scratch = {0};
        put_char(out, ' ');
        put_text(out, qualified_name(&scratch, function->name, writer->qualifiers[index]));
    }
    put_char(out, '\n');
}

/* callgrind_annotate lists each file of a function as a function of its own, hence the default. */
static SourceLine source_of(const Report *report, const Location *location)
{
    const ReportOptions *options = report->options;
    uint32_t source =
        choose_inlined_line(report->profile, location->source,
                            options->has_inlined_line ? options->inlined_line : INLINED_OUTERMOST);
    if (source != NO_INDEX && report->profile->sources.items[source].file)
        return report->profile->sources.items[source];
    const Function *function = &report->profile->functions.items[location->function];
    return (SourceLine){.file = function->file, .line = function->line};
}

static void put_cost(Writer *writer, const Cost *cost, uint32_t line)
{
    bool is_call = cost->callee != NO_INDEX;
    if (is_call) {
        put_function(writer, cost->callee, true);
        /* After "calls=0", callgrind_annotate would take the cost for the caller's own. */
        put_format(writer->out, "calls=%" PRIu64 " %" PRIu32 "\n", LARGER(cost->count, 1),
                   writer->report->profile->functions.items[cost->callee].line);
    }
    Rounder *rounder = is_call ? &writer->inclusive : &writer->own;
    put_format(writer->out, "%" PRIu32 " %" PRIu64 "\n", line,
               round_carrying(rounder, cost->ticks * writer->scale));
}

/* Readers expect a function to end in its own file. */
static void put_costs_of_function(Writer *writer, const Cost *costs, size_t count, uint32_t index)
{
    const Profile *profile = writer->report->profile;
    const char *own_file = writer->own_file = writer->file = profile->functions.items[index].file;
    put_char(writer->out, '\n');
    put_function(writer, index, false);
    for (size_t i = 0; i < count; i++) {
        SourceLine source = source_of(writer->report, &profile->locations.items[costs[i].location]);
        if (source.file != writer->file)
            put_path(writer->out, source.file == own_file ? "fe" : "fi", &writer->files,
                     source.file);
        writer->file = source.file;
        put_cost(writer, &costs[i], source.line);
    }
    if (writer->file != own_file)
        put_path(writer->out, "fe", &writer->files, own_file);
}

static void put_header(const Writer *writer)
{
    const Report *report = writer->report;
    const Profile *profile = report->profile;
    Output *out = writer->out;
    put_text(out, "# callgrind format\nversion: 1\ncreator: " PACKAGE_STRING "\n");
    const Module *program = profile_main_module(profile);
    CLEANUP(arena_free) Arena scratch = {0};
    if (program)
        put_format(out, "cmd: %s\n", text_printable(&scratch, program->path));
    put_format(out, "desc: Inclusive cost: %s\n", inclusive_method(report->graph));
    FOR_EACH (cost, &writer->costs) {
        if (cost->callee != NO_INDEX && !cost->count) {
            put_text(out,
                     "desc: Calls: those that were seen in stacks but not counted show as 1\n");
            break;
        }
    }
    FOR_EACH (diagnostic, report->diagnostics)
        put_format(out, "desc: %s: %s\n", severity_name(diagnostic->severity), diagnostic->message);
    if (!counts_seconds(profile) && !counts_events(profile))
        put_format(out, "desc: Unit: %s\n", profile->metric.unit);
    put_text(out, "positions: line\n");
    if (counts_seconds(profile))
        put_format(out, "event: Microseconds : %s\nevents: Microseconds\n",
                   text_equal(profile->metric.name, METRIC_CPU) ? "Time in microseconds"
                                                                : profile->metric.name);
    else
        put_format(out, "event: Count : %s\nevents: Count\n", profile->metric.name);
    put_format(out, "summary: %" PRIu64 "\n",
               round_carrying(&(Rounder){0}, report->graph->total * writer->scale));
}

static void writer_free(Writer *writer)
{
    ARRAY_FREE(&writer->costs);
    pair_map_free(&writer->places);
    free((void *)writer->qualifiers);
    free(writer->numbers);
    string_set_free(&writer->files);
    string_set_free(&writer->objects);
}

bool callgrind_write(const Report *report, Output *out, UNUSED Error *error)
{
    const Profile *profile = report->profile;
    CLEANUP(arena_free) Arena arena = {0};
    CLEANUP(writer_free)
    Writer writer = {.report = report,
                     .out = out,
                     .scale = (counts_seconds(profile) ? 1e6 : 1) / profile->metric.rate,
                     .qualifiers = function_qualifiers(&arena, profile),
                     .numbers = allocate(profile->functions.count, sizeof(uint32_t))};
    FOR_EACH (sample, &profile->samples) {
        double ticks = graph_sample_ticks(report->graph, sample);
        if (ticks > 0)
            cost_at(&writer, sample->location, NO_INDEX)->ticks += ticks;
    }
    count_calls(&writer);
    if (report->graph->has_stacks)
        measure_calls(&writer);
    ARRAY_SORT_BY(&writer.costs, location);

    put_header(&writer);
    const Cost *costs = writer.costs.items;
    const Location *locations = profile->locations.items;
    for (size_t start = 0, end = 0; start < writer.costs.count; start = end) {
        uint32_t function = locations[costs[start].location].function;
        while (end < writer.costs.count && locations[costs[end].location].function == function)
            end++;
        put_costs_of_function(&writer, costs + start, end - start, function);
    }
    return true;
}
