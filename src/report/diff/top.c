/* The comparison as a table for people: on a terminal, and in Markdown. */
#include <math.h>

#include "base/text.h"
#include "report/diff/report.h"
#include "report/table.h"

enum { USUAL_ROWS = 20 };

/* Which of the optional columns have anything to show. */
typedef struct {
    bool time, calls, calls_uncertainty, marks;
    bool is_share;
    int decimals;
} Layout;

static const char *mark_of(Arena *arena, const ComparedFunction *row)
{
    const char *presence = function_presence(row);
    if (!function_regressed(row))
        return presence;
    const char *kind = row->time.is_regression ? "" : " (calls)";
    return arena_format(arena, "%s%sREGRESSION%s", presence ? presence : "", presence ? ", " : "",
                        kind);
}

static Layout choose_layout(const Comparison *comparison, size_t count)
{
    const SideSummary *sides = comparison->sides;
    const Means *totals = comparison->total.sides;
    Layout layout = {
        .time = sides[SIDE_BASE].has_time || sides[SIDE_NEW].has_time,
        .calls = sides[SIDE_BASE].has_calls || sides[SIDE_NEW].has_calls,
        .calls_uncertainty = comparison->total.calls.uncertainty > 0,
        .marks = function_regressed(&comparison->total),
        .is_share = comparison->options.normalizes,
        .decimals = fmax(totals[SIDE_BASE].self, totals[SIDE_NEW].self) < 10 ? 3 : 2,
    };
    if (comparison->is_exact && !text_equal(comparison->unit, "seconds"))
        layout.decimals = 0;
    for (size_t i = 0; i < count; i++) {
        const ComparedFunction *row = &comparison->functions.items[i];
        layout.calls_uncertainty |= row->calls.uncertainty > 0;
        layout.marks |= function_presence(row) || function_regressed(row);
    }
    return layout;
}

static void add_columns(Table *table, const Layout *layout)
{
    if (layout->time) {
        table_add_column(table, "base", COLUMN_NUMBER, 0);
        table_add_column(table, "new", COLUMN_NUMBER, 0);
        table_add_column(table, "change", COLUMN_NUMBER, 0);
        table_add_column(table, "+/-", COLUMN_NUMBER, 0);
    }
    if (layout->calls) {
        table_add_column(table, "base calls", COLUMN_NUMBER, 2);
        table_add_column(table, "new calls", COLUMN_NUMBER, 1);
        table_add_column(table, "in calls", COLUMN_NUMBER, 0);
    }
    if (layout->calls_uncertainty)
        table_add_column(table, "+/-", COLUMN_NUMBER, 3);
    if (layout->marks)
        table_add_column(table, "status", COLUMN_NUMBER, 0);
    table_add_column(table, "function", COLUMN_NAME, 0);
}

static void add_time(Table *table, const Layout *layout, const Means *means)
{
    if (!means->is_present || isnan(means->self))
        table_add_text(table, "-");
    else if (layout->is_share)
        table_add_format(table, "%.1f%%", 100 * means->share);
    else
        table_add_format(table, "%.*f", layout->decimals, means->self);
}

static const char *count_text(Arena *arena, double count)
{
    return arena_format(arena, "%.*f", count < 1000 && count != floor(count), count);
}

static void add_calls(Table *table, const Means *means)
{
    if (!means->is_present || isnan(means->calls))
        table_add_text(table, "-");
    else if (means->self_calls > 0)
        table_add_format(table, "%s+%s", count_text(&table->arena, means->calls),
                         count_text(&table->arena, means->self_calls));
    else
        table_add_text(table, count_text(&table->arena, means->calls));
}

/* A growth from nothing has no percentage, so the difference stands for it. */
static void add_change(Table *table, const Change *change, double scale, int decimals)
{
    Cell *cell;
    if (isnan(change->growth))
        cell = table_add_text(table, NULL);
    else if (change->difference == 0)
        cell = table_add_text(table, "0%");
    else if (isinf(change->growth))
        cell = table_add_format(table, "%+.*f", decimals, scale * change->difference);
    else
        cell = table_add_format(table, "%+.1f%%", 100 * change->growth);
    if (change->is_regression)
        cell->style = STYLE_RED;
    else if (change->is_clear)
        cell->style = change->difference > 0 ? STYLE_YELLOW : STYLE_GREEN;
    else
        cell->style = STYLE_DIM;
}

static void add_uncertainty(Table *table, const Change *change, double scale, int decimals)
{
    if (!(change->uncertainty > 0))
        table_add_text(table, NULL);
    else if (isinf(change->growth))
        table_add_format(table, "%.*f", decimals, scale * change->uncertainty);
    else
        table_add_format(table, "%.1f%%", 100 * change->growth_uncertainty);
}

static void add_row(Table *table, const Layout *layout, const ComparedFunction *row,
                    const char *name)
{
    if (layout->time) {
        double scale = layout->is_share ? 100 : 1;
        int decimals = layout->is_share ? 1 : layout->decimals;
        add_time(table, layout, &row->sides[SIDE_BASE]);
        add_time(table, layout, &row->sides[SIDE_NEW]);
        add_change(table, &row->time, scale, decimals);
        add_uncertainty(table, &row->time, scale, decimals);
    }
    if (layout->calls) {
        add_calls(table, &row->sides[SIDE_BASE]);
        add_calls(table, &row->sides[SIDE_NEW]);
        add_change(table, &row->calls, 1, 0);
    }
    if (layout->calls_uncertainty)
        add_uncertainty(table, &row->calls, 1, 0);
    if (layout->marks)
        table_add_text(table, mark_of(&table->arena, row))->style =
            function_regressed(row) ? STYLE_RED : STYLE_CYAN;
    table_add_text(table, name)->style = row->name ? STYLE_PLAIN : STYLE_BOLD;
}

static void build_table(Table *table, const Comparison *comparison, size_t count)
{
    const ComparedFunction *rows = comparison->functions.items;
    AUTO_FREE const char **labels = diff_labels(&table->arena, comparison, count);

    Layout layout = choose_layout(comparison, count);
    add_columns(table, &layout);
    add_row(table, &layout, &comparison->total, "(total)");
    for (size_t i = 0; i < count; i++)
        add_row(table, &layout, &rows[i], labels[i]);
}

typedef struct {
    Table table;
    StringArray remarks;
    const char *verdict;
} Page;

static void page_free(Page *page)
{
    table_free(&page->table);
    ARRAY_FREE(&page->remarks);
}

static void build_page(Page *page, const DiffReport *report)
{
    const Comparison *comparison = report->comparison;
    Arena *arena = &page->table.arena;
    size_t count = diff_row_count(report, USUAL_ROWS), left = comparison->functions.count - count;
    build_table(&page->table, comparison, count);
    if (left)
        ARRAY_PUSH(&page->remarks,
                   arena_format(arena, "%zu more function%s changed less; --limit=0 shows all.",
                                left, plural(left)));
    diff_explanations(arena, comparison, &page->remarks);
    page->verdict = diff_verdict_sentence(arena, comparison);
}

void write_diff_top(const DiffReport *report, Output *out)
{
    static const Style styles[] = {[VERDICT_PASS] = STYLE_GREEN,
                                   [VERDICT_REGRESSION] = STYLE_RED,
                                   [VERDICT_INCONCLUSIVE] = STYLE_YELLOW};
    CLEANUP(page_free) Page page = {0};
    build_page(&page, report);
    CLEANUP(terminal_close) Terminal terminal = terminal_open(out);
    table_write_terminal(&page.table, &terminal);
    put_char(out, '\n');
    FOR_EACH (remark, &page.remarks)
        terminal_put_paragraph(&terminal, STYLE_PLAIN, "", *remark);
    FOR_EACH (diagnostic, report->diagnostics)
        if (diagnostic->severity == SEVERITY_NOTE)
            terminal_put_paragraph(&terminal, STYLE_CYAN, "Note: ", diagnostic->message);
    if (!page.verdict)
        return;
    put_char(out, '\n');
    terminal_style(&terminal, styles[report->comparison->verdict]);
    terminal_put_paragraph(&terminal, STYLE_PLAIN, "", page.verdict);
    terminal_style(&terminal, STYLE_PLAIN);
}

static void put_markdown_item(Output *out, const char *label, const char *text)
{
    put_format(out, "- %s", label);
    put_markdown_text(out, text);
    put_char(out, '\n');
}

/* Whoever reads this does not see standard error, so it has the warnings too. */
void write_diff_markdown(const DiffReport *report, Output *out)
{
    CLEANUP(page_free) Page page = {0};
    build_page(&page, report);
    if (page.verdict) {
        put_text(out, "**");
        put_markdown_text(out, page.verdict);
        put_text(out, "**\n\n");
    }
    table_write_markdown(&page.table, out);
    put_char(out, '\n');
    FOR_EACH (remark, &page.remarks)
        put_markdown_item(out, "", *remark);
    FOR_EACH (diagnostic, report->diagnostics)
        put_markdown_item(out, diagnostic->severity == SEVERITY_NOTE ? "Note: " : "**Warning:** ",
                          diagnostic->message);
}
