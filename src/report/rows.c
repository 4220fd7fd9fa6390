#include "report/rows.h"

#include <math.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"
#include "report/labels.h"

typedef struct {
    const Graph *graph;
    RowKind kind;
    Rows rows;
    uint32_t *row_of_location;
} Grouping;

static Row function_row(const Profile *profile, uint32_t index)
{
    const Function *function = &profile->functions.items[index];
    return (Row){.function = index,
                 .module = function->module,
                 .file = function->file,
                 .line = function->line};
}

/* The row that the location would have if it were alone. */
static Row location_row(const Report *report, const Location *location, RowKind kind)
{
    const ReportOptions *options = report->options;
    Row row = function_row(report->profile, location->function);
    uint32_t source =
        choose_inlined_line(report->profile, location->source,
                            options->has_inlined_line ? options->inlined_line : INLINED_OWN);
    row.line = 0;
    if (source != NO_INDEX && report->profile->sources.items[source].file) {
        const SourceLine *line = &report->profile->sources.items[source];
        row.file = line->file;
        row.line = line->line;
        row.inlined = line->name;
    }
    if (kind == BY_MODULE)
        return (Row){.function = NO_INDEX, .module = row.module};
    if (kind == BY_FILE) /* Code from an unknown file goes by its module. */
        return (Row){
            .function = NO_INDEX, .module = row.file ? NO_INDEX : row.module, .file = row.file};
    return row;
}

static void group_by_source(Grouping *grouping, const Report *report)
{
    const Profile *profile = report->profile;
    CLEANUP(pair_map_free) PairMap known = {0};
    for (size_t i = 0; i < profile->locations.count; i++) {
        Row row = location_row(report, &profile->locations.items[i], grouping->kind);
        uint32_t owner = row.function == NO_INDEX ? row.module : row.function;
        uint32_t *index =
            pair_map_slot(&known, (uintptr_t)row.file, row.line ? (uint64_t)row.line << 32 : owner);
        if (*index == NO_INDEX) {
            *index = (uint32_t)grouping->rows.count;
            ARRAY_PUSH(&grouping->rows, row);
        }
        grouping->row_of_location[i] = *index;
    }
}

static void group_by_function(Grouping *grouping)
{
    const Graph *graph = grouping->graph;
    for (uint32_t i = 0; i < graph->profile->functions.count; i++) {
        Row row = function_row(graph->profile, i);
        row.total = graph_time(graph, graph->nodes.items[i].self + graph->nodes.items[i].children);
        ARRAY_PUSH(&grouping->rows, row);
    }
    for (size_t i = 0; i < graph->profile->locations.count; i++)
        grouping->row_of_location[i] = graph->profile->locations.items[i].function;
}

/* Samples are in order of function, so each function's part of a row is summed in one run. */
static void credit_self(Grouping *grouping, const Report *report)
{
    typedef struct {
        uint32_t function;
        double ticks, most_ticks;
    } Run;
    const Profile *profile = report->profile;
    AUTO_FREE Run *runs = allocate(grouping->rows.count, sizeof *runs);
    FOR_EACH (sample, &profile->samples) {
        double ticks = graph_sample_ticks(report->graph, sample);
        if (ticks <= 0)
            continue;
        const Location *location = &profile->locations.items[sample->location];
        Row *row = &grouping->rows.items[grouping->row_of_location[sample->location]];
        Run *run = &runs[grouping->row_of_location[sample->location]];
        if (!row->function_count || run->function != location->function) {
            *run = (Run){location->function, 0, run->most_ticks};
            row->function_count++;
        }
        run->ticks += ticks;
        if (grouping->kind == BY_LINE && run->ticks > run->most_ticks) {
            Row largest = location_row(report, location, BY_LINE);
            run->most_ticks = run->ticks;
            row->function = largest.function;
            row->module = largest.module;
            row->inlined = largest.inlined;
        }
        row->self += ticks;
        row->has_lost_time |= profile->functions.items[location->function].has_lost_time;
        row->variance += sample_variance(profile, sample);
    }
    FOR_EACH (row, &grouping->rows)
        row->self = graph_time(report->graph, row->self);
}

static void measure_totals(Grouping *grouping)
{
    CLEANUP(stack_tree_free) StackTree tree = stack_tree_make(grouping->graph->profile);
    AUTO_FREE double *ticks = graph_tree_ticks(grouping->graph, &tree);
    AUTO_FREE uint32_t *keys = keys_by_location(&tree, grouping->row_of_location);
    AUTO_FREE double *totals =
        inclusive_amounts(&tree, single_keys(keys, grouping->rows.count), ticks);
    for (size_t i = 0; i < grouping->rows.count; i++)
        grouping->rows.items[i].total = graph_time(grouping->graph, totals[i]);
}

static bool is_worth_showing(const Report *report, const Row *row, RowKind kind)
{
    if (rows_are_parts(kind))
        return row->self > 0 || (report->options->sorts_by_total && row->total > 0);
    if (kind != BY_FUNCTION)
        return row->self > 0 || row->total > 0;
    const Node *node = &report->graph->nodes.items[row->function];
    return node->is_in_flat && !node_function(report->graph, node)->is_only_caller &&
           (row->total > 0 || node->calls || node->self_calls || report->options->shows_unused);
}

/* The last bits of a sum depend on how the input grouped its samples, and must break no tie. */
static int compare_amounts(double a, double b)
{
    return fabs(a - b) <= 1e-13 * a ? 0 : COMPARE(a, b);
}

static int compare_rows(const void *left, const void *right, const void *context)
{
    const Row *a = left, *b = right;
    const Report *report = context;
    const Graph *graph = report->graph;
    if (report->options->sorts_by_total)
        ORDER_BY(compare_amounts(b->total, a->total));
    ORDER_BY(compare_amounts(b->self, a->self));
    ORDER_BY(compare_amounts(b->total, a->total));
    if (a->function == NO_INDEX)
        return text_compare(a->file, b->file);
    const Node *first = &graph->nodes.items[a->function],
               *second = &graph->nodes.items[b->function];
    ORDER_BY(COMPARE(second->calls, first->calls));
    return COMPARE(first->name_order, second->name_order);
}

/* Such as two static functions of one name, in a program without debug information. */
static void qualify_twins(Rows *rows, const Profile *profile)
{
    AUTO_FREE const char **qualifiers = NULL;
    CLEANUP(pair_map_free) PairMap firsts = {0};
    FOR_EACH (row, rows) {
        const char *name = profile->functions.items[row->function].name;
        uintptr_t place =
            (uintptr_t)(row->file ? row->file : profile->modules.items[row->module].path);
        uint32_t *first = pair_map_slot(&firsts, place,
                                        (uint64_t)hash_bytes(name, strlen(name)) << 32 | row->line);
        if (*first == NO_INDEX) {
            *first = (uint32_t)(row - rows->items);
            continue;
        }
        qualifiers = qualifiers ? qualifiers : function_qualifiers(&rows->arena, profile);
        Row *twins[] = {&rows->items[*first], row};
        for (size_t i = 0; i < LENGTH_OF(twins); i++)
            twins[i]->name =
                qualified_name(&rows->arena, profile->functions.items[twins[i]->function].name,
                               qualifiers[twins[i]->function]);
    }
}

static bool are_functions(RowKind kind)
{
    return kind == BY_FUNCTION || rows_are_parts(kind);
}

static bool has_totals(const Profile *profile, RowKind kind)
{
    return profile_has_stacks(profile) || (are_functions(kind) && profile_names_callers(profile));
}

Rows rows_make(const Report *report, RowKind kind)
{
    AUTO_FREE uint32_t *places = allocate(report->profile->locations.count, sizeof *places);
    Grouping grouping = {.graph = report->graph, .kind = kind, .row_of_location = places};
    bool is_by_function = are_functions(kind);
    if (is_by_function)
        group_by_function(&grouping);
    else
        group_by_source(&grouping, report);
    credit_self(&grouping, report);
    if (!is_by_function && report->graph->has_stacks && grouping.rows.items)
        measure_totals(&grouping);

    Rows rows = grouping.rows;
    rows.has_totals = has_totals(report->profile, kind);
    rows.count = 0;
    FOR_EACH (row, &grouping.rows)
        if (is_worth_showing(report, row, kind))
            rows.items[rows.count++] = *row;
    ARRAY_SORT(&rows, compare_rows, report);
    if (is_by_function)
        qualify_twins(&rows, report->profile);
    return rows;
}

void rows_free(Rows *rows)
{
    ARRAY_FREE(rows);
    arena_free(&rows->arena);
}

uint32_t *rows_functions(const Rows *rows, size_t count)
{
    uint32_t *functions = allocate(count, sizeof *functions);
    for (size_t i = 0; i < count; i++)
        functions[i] = rows->items[i].function;
    return functions;
}

const char *row_name(const Profile *profile, const Row *row)
{
    if (row->function != NO_INDEX)
        return row->name ? row->name : profile->functions.items[row->function].name;
    return row->file ? row->file : profile->modules.items[row->module].path;
}

size_t rows_shown(const ReportOptions *options, size_t count, size_t usual)
{
    size_t limit = options->has_limit ? options->limit : usual;
    return limit && limit < count ? limit : count;
}

LineDetail rows_lines(const ReportOptions *options)
{
    if (options->rows == BY_MODULE)
        return LINES_NONE;
    bool needs_locations = options->rows == BY_LINE || options->rows == BY_FILE;
    return needs_locations ? LINES_OF_LOCATIONS : LINES_OF_FUNCTIONS;
}

bool rows_check(const Report *report, Error *error)
{
    const ReportOptions *options = report->options;
    const Profile *profile = report->profile;
    if (options->sorts_by_total && !has_totals(profile, options->rows))
        return FAIL(error, "--sort=total: the profile has no %s, so these rows have no totals",
                    are_functions(options->rows) ? "stacks or callers" : "stacks");
    return !rows_are_parts(options->rows) ||
           split_check(profile, rows_split_options(report), error);
}

SplitOptions rows_split_options(const Report *report)
{
    return (SplitOptions){.kind = report->options->rows == BY_THREAD ? SPLIT_BY_THREAD
                                                                     : SPLIT_BY_PROCESS,
                          .graph = report->graph,
                          .has_totals = report->options->sorts_by_total};
}
