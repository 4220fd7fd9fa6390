#include "report/summary/csv.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/graph/spread.h"
#include "report/rows.h"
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
    if (is_known)
        table_add_format(table, "%.10g", value);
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
    for (size_t i = 0; i < rows_shown(report->options, rows->count, 0); i++)
        add_row(table, report, &rows->items[i], rows->has_totals);
}

static void add_process(Table *table, const Process *process)
{
    table_add_text(table, process->name);
    table_add_text(table, process->host);
    add_count(table, process->rank != NO_INDEX, process->rank);
}

/* A process's row names no function, and a function's names the process with the maximum. */
static void add_process_rows(Table *table, const Report *report, const Rows *rows)
{
    const Profile *profile = report->profile;
    add_columns(table, (const char *const[]){"name", "module", "file", "#line", "#self", "kind",
                                             "process", "host", "#rank", "#minimum", "#median",
                                             "#maximum", "#imbalance", NULL});
    AUTO_FREE double *times = process_times(report->graph);
    AUTO_FREE uint32_t *order = order_processes_by_time(times, profile->processes.count);
    for (size_t i = 0; i < rows_shown(report->options, profile->processes.count, 0); i++) {
        table_add_text(table, profile->processes.items[order[i]].name);
        add_blanks(table, 3);
        add_real(table, true, times[order[i]]);
        table_add_text(table, "process");
        add_process(table, &profile->processes.items[order[i]]);
        add_blanks(table, 4);
    }

    size_t count = rows_shown(report->options, rows->count, 0);
    AUTO_FREE uint32_t *functions = rows_functions(rows, count);
    AUTO_FREE Spread *spreads = spread_of_functions(profile, functions, count);
    for (size_t i = 0; i < count; i++) {
        if (spreads[i].holder == NO_INDEX)
            continue;
        add_place(table, profile, &rows->items[i]);
        add_real(table, true, rows->items[i].self);
        table_add_text(table, "function");
        add_process(table, &profile->processes.items[spreads[i].holder]);
        add_real(table, true, spreads[i].minimum);
        add_real(table, true, spreads[i].median);
        add_real(table, true, spreads[i].maximum);
        add_real(table, true, spreads[i].imbalance);
    }
}

bool csv_write(const Report *report, Output *out, UNUSED Error *error)
{
    CLEANUP(rows_free) Rows rows = rows_make(report, report->options->rows);
    CLEANUP(table_free) Table table = {0};
    (report->options->rows == BY_PROCESS ? add_process_rows : add_rows)(&table, report, &rows);
    table_write_csv(&table, out);
    return true;
}
