/* The summary by process or thread: each one's time, and how the hot functions are spread. */
#include "report/summary/top_page.h"

#include <math.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "report/labels.h"
#include "report/summary/part_rows.h"

enum { FOOTER_LINES = 3, LINES_BETWEEN_TABLES = 4 };

static bool is_by_thread(const Page *page)
{
    return page->report->options->rows == BY_THREAD;
}

static const char *part_noun(const Page *page)
{
    return is_by_thread(page) ? "thread" : "process";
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

/* Whether any part spends enough in it to explain some of the largest one's time. */
static bool shows_activity(const PartRows *parts, Activity activity, double longest)
{
    const double least_share = 0.005;
    FOR_EACH (row, &parts->rows)
        if (row->activities[activity] >= least_share * longest)
            return parts->split.is_parallel;
    return false;
}

/* Of too many parts, those at both ends are shown. */
static void add_part_table(Page *page, const PartRows *parts)
{
    const ReportOptions *options = page->report->options;
    size_t count = parts->rows.count;
    size_t room = page_room(page, FOOTER_LINES + LINES_BETWEEN_TABLES);
    size_t shown = rows_shown(options, count, count <= room * 4 / 5 ? count : (room + 1) / 2);
    size_t last_few = options->has_limit ? 0 : shown / 3;
    bool has_folds = false;
    double longest = 0;
    FOR_EACH (row, &parts->rows) {
        has_folds |= row->count > 1 && !parts->split.parts.items[row->part].is_bystander;
        longest = fmax(longest, row->amount);
    }

    CLEANUP(table_free) Table table = {0};
    page_add_share_columns(page, &table,
                           metric_counts_events(&page->report->profile->metric) ? "Count" : "Time");
    bool is_shown[ACTIVITY_COUNT];
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        if ((is_shown[activity] = shows_activity(parts, activity, longest)))
            table_add_column(&table, activity_title(activity), COLUMN_NUMBER, 0);
    if (has_folds)
        add_range_columns(&table);
    table_add_column(&table, is_by_thread(page) ? "Thread" : "Process", COLUMN_NAME, 0);
    for (size_t i = 0; i < count; i++) {
        if (i == shown - last_few && shown < count)
            add_gap(page, &table, count - shown);
        if (i >= shown - last_few && i < count - last_few)
            continue;
        const PartRow *row = &parts->rows.items[i];
        page_add_share_cells(page, &table, (Share){row->amount, row->variance, false}, longest);
        for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
            if (is_shown[activity])
                page_add_time(page, &table, row->activities[activity]);
        if (has_folds)
            add_range(page, &table, &row->spread);
        table_add_text(&table, row->label);
    }
    page_add_table(page, &table);
}

typedef struct {
    Page *page;
    const PartRows *parts;
    Table table;
    bool has_marks, has_runtime;
} SpreadTable;

/* Whoever spins most in a run-time is waiting for another, so such a row blames nobody. */
static void add_spread(SpreadTable *out, double time, const Spread *spread, const char *name,
                       bool is_runtime)
{
    if (spread->holder == NO_INDEX)
        return;
    Table *table = &out->table;
    bool is_marked = !is_runtime && spread_stands_out(&out->parts->split, spread);
    Style style = is_marked ? STYLE_RED : is_runtime ? STYLE_DIM : STYLE_PLAIN;
    out->has_marks |= is_marked;
    out->has_runtime |= is_runtime;
    table_add_format(table, "%.1f%%", 100 * time / out->page->total)->style = STYLE_BOLD;
    add_range(out->page, table, spread);
    if (is_runtime)
        table_add_text(table, "-")->style = style;
    else
        table_add_format(table, "%s%.2fx", is_marked ? "! " : "", spread->imbalance)->style = style;
    table_add_text(table, out->parts->labels[spread->holder])->style = style;
    table_add_text(table, name);
}

static int compare_own_work(const void *a, const void *b, const void *context)
{
    const double *own_work = context;
    return COMPARE(own_work[((const Row *)b)->function], own_work[((const Row *)a)->function]);
}

static void add_function_spreads(SpreadTable *out, const Rows *rows, size_t count)
{
    const Split *split = &out->parts->split;
    bool of_totals = out->page->report->options->sorts_by_total;
    AUTO_FREE uint32_t *functions = rows_functions(rows, count);
    AUTO_FREE Spread *spreads = spread_of_functions(split, functions, count, of_totals);
    AUTO_FREE const char **names = row_labels(&out->page->arena, split->profile, functions, count);
    for (size_t i = 0; i < count; i++) {
        double time = of_totals ? rows->items[i].total : rows->items[i].self;
        if (split->own_work && split->own_work[functions[i]] > 0)
            time = split->own_work[functions[i]];
        add_spread(out, time, &spreads[i], names[i], split_is_runtime(split, functions[i]));
    }
}

static void add_spread_footer(const SpreadTable *out)
{
    Page *page = out->page;
    const Report *report = page->report;
    bool of_totals = report->options->sorts_by_total;
    page_say(page, STYLE_DIM, "", "%s %s%s per %s%s%s. Imbalance is the maximum over the mean%s%s.",
             of_totals ? "Total" : "Self", report->profile->metric.unit,
             out->parts->split.own_work ? " of own work" : "", part_noun(page),
             of_totals ? ", with callees, " : "", of_totals ? inclusive_method(report->graph) : "",
             out->has_marks ? "; ! is beyond noise" : "",
             out->has_runtime ? "; - has no known own work" : "");
}

static void add_spread_table(Page *page, const PartRows *parts)
{
    const ReportOptions *options = page->report->options;
    CLEANUP(rows_free) Rows rows = rows_make(page->report, options->rows);
    if (parts->split.own_work)
        ARRAY_SORT(&rows, compare_own_work, parts->split.own_work);
    size_t count = rows_shown(options, rows.count, page_room(page, FOOTER_LINES + 1));

    SpreadTable out = {.page = page, .parts = parts};
    table_add_column(&out.table, "Share", COLUMN_NUMBER, 1);
    add_range_columns(&out.table);
    table_add_column(&out.table, "Imbalance", COLUMN_NUMBER, 0);
    table_add_column(&out.table, "Max in", COLUMN_NAME, 0);
    table_add_column(&out.table, "Function", COLUMN_NAME, 0);
    double own_work = 0;
    FOR_EACH (row, &parts->rows)
        own_work += row->activities[ACTIVITY_OWN];
    add_spread(&out, own_work, &parts->own_work, parts->split.is_parallel ? "<own work>" : "<all>",
               false);
    add_function_spreads(&out, &rows, count);
    page_add_table(page, &out.table);
    table_free(&out.table);
    page_say_rest(page, &rows, count, "function");
    add_spread_footer(&out);
}

static void add_verdict(Page *page, const PartRows *parts)
{
    const Spread *spread = &parts->own_work;
    if (!parts->split.is_parallel || spread->count < 2)
        return;
    if (spread_stands_out(&parts->split, spread))
        page_say(page, STYLE_BOLD, "Most loaded: ", "%s, with %.2fx the mean of own work.",
                 parts->labels[spread->holder], spread->imbalance);
    else if (!parts->split.profile->metric.lacks_counts)
        page_say(page, STYLE_PLAIN, "", "No %s stands out in own work: the most is %.2fx the mean.",
                 part_noun(page), spread->imbalance);
}

void top_add_parts(Page *page)
{
    CLEANUP(part_rows_free) PartRows parts = part_rows_make(page->report);
    add_verdict(page, &parts);
    add_part_table(page, &parts);
    if (page->total > 0)
        add_spread_table(page, &parts);
}
