#include "report/summary/csv.h"

#include <inttypes.h>
#include <math.h>

#include "report/summary/part_rows.h"
#include "report/table.h"

/* A title that starts with # is that of a column of numbers. */
static void add_columns(Table *table, const char *const *titles)
{
    for (; *titles; titles++)
        table_add_column(table, *titles + (**titles == '#'),
                         **titles == '#' ? COLUMN_NUMBER : COLUMN_TEXT, 0);
}

static void add_real(Table *table, bool is_known, double value)
{
    if (is_known && !isnan(value))
        table_add_format(table, value == floor(value) && value < 0x1p64 ? "%.0f" : "%.10g", value);
    else
        table_add_text(table, NULL);
}

static void add_count(Table *table, bool is_known, uint64_t count)
{
    if (is_known)
        table_add_format(table, "%" PRIu64, count);
    else
        table_add_text(table, NULL);
}

static void add_blanks(Table *table, size_t count)
{
    while (count--)
        table_add_text(table, NULL);
}

static void add_place(Table *table, const Profile *profile, const Row *row)
{
    table_add_text(table, row_name(profile, row));
    table_add_text(table,
                   row->module == NO_INDEX ? NULL : profile->modules.items[row->module].path);
    table_add_text(table, row->file);
    add_count(table, row->line, row->line);
}

/* The column is there only if some figure needs it. */
static bool has_caveats(const Report *report)
{
    return report->profile->has_lost_calls ||
           diagnostics_find(report->diagnostics, DIAG_FULL_BIN) ||
           diagnostics_find_gap(report->diagnostics, GAP_MISMATCH);
}

static void add_caveat(Table *table, const Report *report, bool has_lost_time, bool has_counts)
{
    bool has_lost_calls = has_counts && report->profile->has_lost_calls;
    if (diagnostics_find_gap(report->diagnostics, GAP_MISMATCH))
        table_add_text(table, MISMATCH_MARK);
    else if (has_lost_time || has_lost_calls)
        table_add_format(table, "lower bound: %s",
                         !has_lost_calls ? "self"
                         : has_lost_time ? "self, calls"
                                         : "calls");
    else
        table_add_text(table, NULL);
}

static void add_row(Table *table, const Report *report, const Row *row, bool has_total)
{
    const Graph *graph = report->graph;
    const Node *node = row->function == NO_INDEX ? NULL : &graph->nodes.items[row->function];
    bool has_counts = node && report->options->rows == BY_FUNCTION && node->has_counts;
    add_place(table, report->profile, row);
    add_real(table, true, row->self);
    add_real(table, has_total, row->total > row->self * (1 + 1e-12) ? row->total - row->self : 0);
    add_count(table, has_counts, has_counts ? node->calls : 0);
    add_count(table, has_counts, has_counts ? node->self_calls : 0);
    add_real(table, graph->total > 0, 100 * row->self / graph_time(graph, graph->total));
    add_real(table, true, sqrt(row->variance));
    table_add_text(table, !has_total ? NULL : graph->is_measured ? "measured" : "estimated");
    table_add_text(table, node ? node_function(graph, node)->symbol : NULL);
    if (report->options->rows == BY_LINE) {
        table_add_text(table, row->inlined);
        add_count(table, row->function_count, row->function_count);
    }
}

static void add_rows(Table *table, const Report *report, const Rows *rows)
{
    add_columns(table, (const char *const[]){"name", "module", "file", "#line", "#self",
                                             "#children", "#calls", "#self_calls", "#percent",
                                             "#error", "inclusive", "symbol", NULL});
    if (report->options->rows == BY_LINE)
        add_columns(table, (const char *const[]){"inlined", "#functions", NULL});
    bool needs_caveats = has_caveats(report);
    if (needs_caveats)
        add_columns(table, (const char *const[]){"caveat", NULL});
    for (size_t i = 0; i < rows_shown(report->options, rows->count, 0); i++) {
        const Row *row = &rows->items[i];
        add_row(table, report, row, rows->has_totals);
        if (needs_caveats)
            add_caveat(table, report, row->has_lost_time,
                       report->options->rows == BY_FUNCTION &&
                           report->graph->nodes.items[row->function].has_counts);
    }
}

typedef struct {
    Table *table;
    const Report *report;
    PartRows parts;
    bool by_thread, needs_caveats;
} PartTable;

/* A function's row has only its own work. */
static void add_activities(const PartTable *out, const PartRow *row, bool stands_out)
{
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        add_real(out->table, row->count || (activity == ACTIVITY_OWN && out->parts.split.own_work),
                 row->activities[activity]);
    table_add_text(out->table, stands_out ? "yes" : NULL);
}

/* All but the first five columns. */
static void add_part_cells(const PartTable *out, const char *kind, const PartRow *row, double total,
                           bool stands_out)
{
    Table *table = out->table;
    const Profile *profile = out->report->profile;
    const Part *part = &out->parts.split.parts.items[row->part];
    const Process *process = &profile->processes.items[part->process];
    table_add_text(table, kind);
    table_add_text(table, process->name);
    table_add_text(table, process->host);
    add_count(table, process->has_rank, process->rank);
    const double spread[] = {row->spread.minimum, row->spread.median, row->spread.maximum,
                             row->spread.imbalance};
    for (size_t i = 0; i < LENGTH_OF(spread); i++)
        add_real(table, row->spread.maximum > 0, spread[i]);
    if (out->by_thread) {
        const Track *track = &profile->tracks.items[part->track];
        table_add_text(table, track->name);
        add_count(table, track->id, track->id);
        add_count(table, row->count, row->count);
    }
    if (out->report->options->sorts_by_total)
        add_real(table, true, total);
    if (out->parts.split.is_parallel)
        add_activities(out, row, stands_out);
    if (out->needs_caveats)
        add_caveat(table, out->report, false, false);
}

static void add_part_columns(const PartTable *out)
{
    add_columns(out->table, (const char *const[]){"name", "module", "file", "#line", "#self",
                                                  "kind", "process", "host", "#rank", "#minimum",
                                                  "#median", "#maximum", "#imbalance", NULL});
    if (out->by_thread)
        add_columns(out->table, (const char *const[]){"thread", "#thread_id", "#threads", NULL});
    if (out->report->options->sorts_by_total)
        add_columns(out->table, (const char *const[]){"#total", NULL});
    if (out->parts.split.is_parallel) {
        for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
            table_add_column(out->table, activity_key(activity), COLUMN_NUMBER, 0);
        table_add_column(out->table, "stands_out", COLUMN_TEXT, 0);
    }
    if (out->needs_caveats)
        add_columns(out->table, (const char *const[]){"caveat", NULL});
}

static const char *part_name(const PartTable *out, const PartRow *row)
{
    const Part *part = &out->parts.split.parts.items[row->part];
    const Profile *profile = out->report->profile;
    const char *name = out->by_thread ? profile->tracks.items[part->track].name
                                      : profile->processes.items[part->process].name;
    return name ? name : "thread";
}

/* A part's row names no function, and a function's names the part with the maximum. */
static void add_part_rows(Table *table, const Report *report, const Rows *rows)
{
    const ReportOptions *options = report->options;
    PartTable out = {table, report, part_rows_make(report), options->rows == BY_THREAD,
                     diagnostics_find_gap(report->diagnostics, GAP_MISMATCH) != NULL};
    const Split *split = &out.parts.split;
    add_part_columns(&out);
    for (size_t i = 0; i < rows_shown(options, out.parts.rows.count, 0); i++) {
        const PartRow *row = &out.parts.rows.items[i];
        table_add_text(table, part_name(&out, row));
        add_blanks(table, 3);
        add_real(table, true, row->amount);
        add_part_cells(&out, out.by_thread ? "thread" : "process", row, row->amount,
                       row->part == out.parts.own_work.holder &&
                           spread_stands_out(split, &out.parts.own_work));
    }
    size_t count = rows_shown(options, rows->count, 0);
    AUTO_FREE uint32_t *functions = rows_functions(rows, count);
    AUTO_FREE Spread *spreads =
        spread_of_functions(split, functions, count, options->sorts_by_total);
    for (size_t i = 0; i < count; i++) {
        if (spreads[i].holder == NO_INDEX)
            continue;
        add_place(table, report->profile, &rows->items[i]);
        add_real(table, true, rows->items[i].self);
        PartRow row = {.part = spreads[i].holder, .spread = spreads[i]};
        row.activities[ACTIVITY_OWN] = split->own_work ? split->own_work[functions[i]] : 0;
        add_part_cells(&out, "function", &row, rows->items[i].total,
                       !split_is_runtime(split, functions[i]) &&
                           spread_stands_out(split, &spreads[i]));
    }
    part_rows_free(&out.parts);
}

bool csv_write(const Report *report, Output *out, UNUSED Error *error)
{
    CLEANUP(rows_free) Rows rows = rows_make(report, report->options->rows);
    CLEANUP(table_free) Table table = {0};
    (rows_are_parts(report->options->rows) ? add_part_rows : add_rows)(&table, report, &rows);
    table_write_csv(&table, out);
    return true;
}
