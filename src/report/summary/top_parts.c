/* The summary by process or thread: each one's time, and how the hot functions are spread. */
#include "report/summary/top_page.h"

#include "base/numbers.h"
#include "report/labels.h"
#include "report/summary/part_rows.h"

enum { FOOTER_LINES = 2, LINES_BETWEEN_TABLES = 4 };

static bool is_by_thread(const Page *page)
{
    return page->report->options->rows == BY_THREAD;
}

static void add_range_columns(Table *table)
{
    table_add_column(table, "Min", COLUMN_NUMBER, 0);
    table_add_column(table, "Median", COLUMN_NUMBER, 0);
    table_add_column(table, "Max", COLUMN_NUMBER, 0);
}

static void add_range(const Page *page, Table *table, const Spread *spread)
{
    const double amounts[] = {spread->minimum, spread->median, spread->maximum};
    for (size_t i = 0; i < LENGTH_OF(amounts); i++) {
        if (spread->maximum > 0)
            page_add_time(page, table, amounts[i]);
        else
            table_add_text(table, NULL);
    }
}

static void add_gap(Page *page, Table *table, size_t count)
{
    for (size_t column = 1; column < table->columns.count; column++)
        table_add_text(table, NULL);
    table_add_format(table, "(%s more; --limit=0 shows all)", page_count(page, count))->style =
        STYLE_DIM;
}

/* Of too many parts, those at both ends are shown. */
static void add_part_table(Page *page, const PartRows *parts)
{
    const ReportOptions *options = page->report->options;
    size_t count = parts->rows.count;
    size_t room = page_room(page, FOOTER_LINES + LINES_BETWEEN_TABLES);
    size_t shown = rows_shown(options, count, count <= room * 4 / 5 ? count : (room + 1) / 2);
    size_t last_few = options->has_limit ? 0 : shown / 3;
    bool has_folds = count < parts->split.parts.count;

    CLEANUP(table_free) Table table = {0};
    page_add_share_columns(page, &table,
                           metric_counts_events(&page->report->profile->metric) ? "Count" : "Time");
    if (has_folds)
        add_range_columns(&table);
    table_add_column(&table, is_by_thread(page) ? "Thread" : "Process", COLUMN_NAME, 0);
    for (size_t i = 0; i < count; i++) {
        if (i == shown - last_few && shown < count)
            add_gap(page, &table, count - shown);
        if (i >= shown - last_few && i < count - last_few)
            continue;
        const PartRow *row = &parts->rows.items[i];
        page_add_share_cells(page, &table, (Share){row->amount, row->variance, false},
                             parts->rows.items->amount);
        if (has_folds)
            add_range(page, &table, &row->spread);
        table_add_text(&table, row->label);
    }
    page_add_table(page, &table);
}

static void add_spread(Page *page, Table *table, double time, const Spread *spread,
                       const char *name, const PartRows *parts)
{
    if (spread->holder == NO_INDEX)
        return;
    Style style = spread_stands_out(&parts->split, spread) ? STYLE_RED : STYLE_PLAIN;
    table_add_format(table, "%.1f%%", 100 * time / page->total)->style = STYLE_BOLD;
    add_range(page, table, spread);
    table_add_format(table, "%.2fx", spread->imbalance)->style = style;
    table_add_text(table, parts->labels[spread->holder])->style = style;
    table_add_text(table, name);
}

static void add_spread_table(Page *page, const PartRows *parts)
{
    const Profile *profile = page->report->profile;
    const ReportOptions *options = page->report->options;
    CLEANUP(rows_free) Rows rows = rows_make(page->report, options->rows);
    size_t count = rows_shown(options, rows.count, page_room(page, FOOTER_LINES + 1));
    AUTO_FREE uint32_t *functions = rows_functions(&rows, count);
    AUTO_FREE Spread *spreads =
        spread_of_functions(&parts->split, functions, count, options->sorts_by_total);
    AUTO_FREE const char **names = short_labels(&page->arena, profile, functions, count);

    CLEANUP(table_free) Table table = {0};
    table_add_column(&table, "Share", COLUMN_NUMBER, 1);
    add_range_columns(&table);
    table_add_column(&table, "Imbalance", COLUMN_NUMBER, 0);
    table_add_column(&table, "Max in", COLUMN_NAME, 0);
    table_add_column(&table, "Function", COLUMN_NAME, 0);
    AUTO_FREE double *amounts = part_amounts(&parts->split);
    Spread whole = spread_of_times(amounts, parts->split.parts.count);
    add_spread(page, &table, page->total, &whole, "<all>", parts);
    for (size_t i = 0; i < count; i++)
        add_spread(page, &table, options->sorts_by_total ? rows.items[i].total : rows.items[i].self,
                   &spreads[i], names[i], parts);
    page_add_table(page, &table);
    page_say_rest(page, &rows, count, "function");
    const char *part = is_by_thread(page) ? "thread" : "process";
    if (options->sorts_by_total)
        page_say(page, STYLE_DIM, "",
                 "Total %s per %s, with callees, %s. Imbalance is the maximum over the mean.",
                 profile->metric.unit, part, inclusive_method(page->report->graph));
    else
        page_say(page, STYLE_DIM, "", "Self %s per %s. Imbalance is the maximum over the mean.",
                 profile->metric.unit, part);
}

void top_add_parts(Page *page)
{
    CLEANUP(part_rows_free) PartRows parts = part_rows_make(page->report);
    add_part_table(page, &parts);
    if (page->total > 0)
        add_spread_table(page, &parts);
}
