/* The summary by process: each one's time, and how the hot functions are spread over them. */
#include "report/summary/top_page.h"

#include "analysis/graph/spread.h"
#include "base/numbers.h"
#include "report/labels.h"

enum { FOOTER_LINES = 2, LINES_BETWEEN_TABLES = 4 };

/* Of too many processes, those at both ends are shown. */
static void add_process_table(Page *page, const double *times, const char *const *labels)
{
    const Profile *profile = page->report->profile;
    const ReportOptions *options = page->report->options;
    size_t count = profile->processes.count;
    size_t room = page_room(page, FOOTER_LINES + LINES_BETWEEN_TABLES);
    size_t shown = rows_shown(options, count, count <= room * 4 / 5 ? count : (room + 1) / 2);
    size_t last_few = options->has_limit ? 0 : shown / 3;
    AUTO_FREE uint32_t *order = order_processes_by_time(times, count);

    CLEANUP(table_free) Table table = {0};
    page_add_share_columns(&table, "Time");
    table_add_column(&table, "Process", COLUMN_NAME, 0);
    for (size_t i = 0; i < count; i++) {
        if (i == shown - last_few && shown < count) {
            for (size_t column = 1; column < table.columns.count; column++)
                table_add_text(&table, NULL);
            table_add_format(&table, "(%s more; --limit=0 shows all)",
                             page_count(page, count - shown))
                ->style = STYLE_DIM;
        }
        if (i >= shown - last_few && i < count - last_few)
            continue;
        double time = times[order[i]], rate = profile->processes.items[order[i]].rate;
        page_add_share_cells(page, &table, time, time > 0 ? time / rate : 0, times[order[0]]);
        table_add_text(&table, labels[order[i]]);
    }
    page_add_table(page, &table);
}

static void add_spread(Page *page, Table *table, double time, const Spread *spread,
                       const char *name, const char *const *labels)
{
    if (spread->holder == NO_INDEX)
        return;
    Style style = spread_stands_out(page->report->profile, spread) ? STYLE_RED : STYLE_PLAIN;
    table_add_format(table, "%.1f%%", 100 * time / page->total)->style = STYLE_BOLD;
    page_add_time(page, table, spread->minimum);
    page_add_time(page, table, spread->median);
    page_add_time(page, table, spread->maximum);
    table_add_format(table, "%.2fx", spread->imbalance)->style = style;
    table_add_text(table, labels[spread->holder])->style = style;
    table_add_text(table, name);
}

static void add_spread_table(Page *page, const double *times, const char *const *labels)
{
    const Profile *profile = page->report->profile;
    CLEANUP(rows_free) Rows rows = rows_make(page->report, BY_PROCESS);
    size_t count = rows_shown(page->report->options, rows.count, page_room(page, FOOTER_LINES + 1));
    AUTO_FREE uint32_t *functions = rows_functions(&rows, count);
    AUTO_FREE Spread *spreads = spread_of_functions(profile, functions, count);
    AUTO_FREE const char **names = short_labels(&page->arena, profile, functions, count);

    CLEANUP(table_free) Table table = {0};
    table_add_column(&table, "Share", COLUMN_NUMBER, 1);
    table_add_column(&table, "Min", COLUMN_NUMBER, 0);
    table_add_column(&table, "Median", COLUMN_NUMBER, 0);
    table_add_column(&table, "Max", COLUMN_NUMBER, 0);
    table_add_column(&table, "Imbalance", COLUMN_NUMBER, 0);
    table_add_column(&table, "Max in", COLUMN_NAME, 0);
    table_add_column(&table, "Function", COLUMN_NAME, 0);
    Spread whole = spread_of_times(times, profile->processes.count);
    add_spread(page, &table, page->total, &whole, "<all>", labels);
    for (size_t i = 0; i < count; i++)
        add_spread(page, &table, rows.items[i].self, &spreads[i], names[i], labels);
    page_add_table(page, &table);
    page_say_rest(page, &rows, count, "function");
    page_say(page, STYLE_DIM, "", "Self %s per process. Imbalance is the maximum over the mean.",
             profile->unit);
}

void top_add_processes(Page *page)
{
    AUTO_FREE double *times = process_times(page->report->graph);
    AUTO_FREE const char **labels = process_labels(&page->arena, page->report->profile);
    add_process_table(page, times, labels);
    if (page->total > 0)
        add_spread_table(page, times, labels);
}
