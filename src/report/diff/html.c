/* The comparison as one self-contained page. page/diff_data.js describes its data. */
#include "report/diff/report.h"
#include "report/html/data.h"

static const unsigned char PAGE[] = {
#include "diff_page.inc"
    0};

static void add_change(Output *data, const char *key, const Change *change,
                       const double values[SIDE_COUNT])
{
    data_open(data, key, '{');
    data_number(data, "base", values[SIDE_BASE]);
    data_number(data, "new", values[SIDE_NEW]);
    data_number(data, "difference", change->difference);
    data_number(data, "uncertainty", change->uncertainty);
    data_number(data, "growth", change->growth);
    data_number(data, "growthUncertainty", change->growth_uncertainty);
    data_flag(data, "isClear", change->is_clear);
    data_flag(data, "isRegression", change->is_regression);
    put_char(data, '}');
}

static void add_row(Output *data, const char *key, const Comparison *comparison,
                    const ComparedFunction *row, const char *label)
{
    double times[SIDE_COUNT], calls[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Means *means = &row->sides[side];
        times[side] = comparison->options.normalizes ? means->share : means->self;
        calls[side] = means->calls + means->self_calls;
    }
    data_open(data, key, '{');
    data_text(data, "label", label);
    data_text(data, "name", row->name ? row->name : label);
    data_text(data, "place", row->file ? row->file : row->module);
    data_text(data, "presence", function_presence(row));
    add_change(data, "time", &row->time, times);
    add_change(data, "calls", &row->calls, calls);
    put_char(data, '}');
}

static void add_summary(Output *data, Arena *arena, const Comparison *comparison)
{
    data_text(data, "unit", comparison->unit ? comparison->unit : "seconds");
    data_flag(data, "isShare", comparison->options.normalizes);
    data_text(data, "verdict", verdict_name(comparison->verdict));
    data_text(data, "verdictSentence", diff_verdict_sentence(arena, comparison));
    data_text(data, "baseName", comparison->sides[SIDE_BASE].name);
    data_text(data, "newName", comparison->sides[SIDE_NEW].name);
    AUTO_ARRAY StringArray sentences = {0};
    diff_explanations(arena, comparison, &sentences);
    data_open(data, "explanations", '[');
    FOR_EACH (sentence, &sentences)
        data_text(data, NULL, *sentence);
    put_char(data, ']');
    add_row(data, "total", comparison, &comparison->total, "Total");
}

void write_diff_html(const DiffReport *report, Output *out)
{
    const Comparison *comparison = report->comparison;
    CLEANUP(arena_free) Arena arena = {0};
    CLEANUP(output_free) Output data = {0};
    size_t count = diff_row_count(report, 0);
    AUTO_FREE const char **labels = diff_labels(&arena, comparison, count);
    data_open(&data, NULL, '{');
    add_summary(&data, &arena, comparison);
    data_number(&data, "leftOut", (double)(comparison->functions.count - count));
    data_open(&data, "functions", '[');
    for (size_t i = 0; i < count; i++)
        add_row(&data, NULL, comparison, &comparison->functions.items[i], labels[i]);
    put_char(&data, ']');
    data_diagnostics(&data, report->diagnostics);
    put_char(&data, '}');
    put_page_with_data(out, (const char *)PAGE, &data);
}
