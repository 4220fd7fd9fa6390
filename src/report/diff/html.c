/* The comparison as one self-contained page. page/diff_data.js describes its data. */
#include "report/diff/report.h"
#include "report/html/data.h"

static const unsigned char PAGE[] = {
#include "diff_page.inc"
    0};

static void add_change(Json *data, const char *key, const Change *change,
                       const double values[SIDE_COUNT])
{
    json_open(data, key, '{');
    json_rounded(data, "base", values[SIDE_BASE]);
    json_rounded(data, "new", values[SIDE_NEW]);
    json_rounded(data, "difference", change->difference);
    json_rounded(data, "uncertainty", change->uncertainty);
    json_rounded(data, "growth", change->growth);
    json_rounded(data, "growthUncertainty", change->growth_uncertainty);
    json_mark(data, "isClear", change->is_clear);
    json_mark(data, "isRegression", change->is_regression);
    json_close(data, '}');
}

static void add_row(Json *data, const char *key, const Comparison *comparison,
                    const ComparedFunction *row, const char *label)
{
    double times[SIDE_COUNT], calls[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Means *means = &row->sides[side];
        times[side] = comparison->options.normalizes ? means->share : means->self;
        calls[side] = means->calls + means->self_calls;
    }
    json_open(data, key, '{');
    json_text(data, "label", label);
    json_text(data, "name", row->name ? row->name : label);
    json_text(data, "place", row->file ? row->file : row->module);
    json_text(data, "presence", function_presence(row));
    add_change(data, "time", &row->time, times);
    add_change(data, "calls", &row->calls, calls);
    json_close(data, '}');
}

static void add_summary(Json *data, Arena *arena, const Comparison *comparison)
{
    json_text(data, "unit", comparison->unit ? comparison->unit : "seconds");
    json_mark(data, "isShare", comparison->options.normalizes);
    json_text(data, "verdict", verdict_name(comparison->verdict));
    json_text(data, "verdictSentence", diff_verdict_sentence(arena, comparison));
    json_text(data, "baseName", comparison->sides[SIDE_BASE].name);
    json_text(data, "newName", comparison->sides[SIDE_NEW].name);
    AUTO_ARRAY StringArray sentences = {0};
    diff_explanations(arena, comparison, &sentences);
    json_open(data, "explanations", '[');
    FOR_EACH (sentence, &sentences)
        json_text(data, NULL, *sentence);
    json_close(data, ']');
    add_row(data, "total", comparison, &comparison->total, "Total");
}

void write_diff_html(const DiffReport *report, Output *out)
{
    const Comparison *comparison = report->comparison;
    CLEANUP(arena_free) Arena arena = {0};
    CLEANUP(output_free) Output text = {0};
    Json data = {.out = &text};
    size_t count = diff_row_count(report, 0);
    AUTO_FREE const char **labels = diff_labels(&arena, comparison, count);
    json_open(&data, NULL, '{');
    add_summary(&data, &arena, comparison);
    json_rounded(&data, "leftOut", (double)(comparison->functions.count - count));
    json_open(&data, "functions", '[');
    for (size_t i = 0; i < count; i++)
        add_row(&data, NULL, comparison, &comparison->functions.items[i], labels[i]);
    json_close(&data, ']');
    data_diagnostics(&data, report->diagnostics);
    json_close(&data, '}');
    put_page_with_data(out, (const char *)PAGE, &text);
}
