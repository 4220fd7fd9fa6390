/* The comparison as JSON, one function a line. anyprof-diff(1) describes the keys. */
#include <math.h>

#include "base/json_output.h"
#include "report/diff/report.h"

/* `before` is the punctuation and the key. */
static void put_number(Output *out, const char *before, double value)
{
    put_text(out, before);
    put_json_number(out, value);
}

static void put_string(Output *out, const char *before, const char *text)
{
    put_text(out, before);
    put_json_string(out, text);
}

static void put_truth(Output *out, const char *before, bool value)
{
    put_text(out, before);
    put_text(out, value ? "true" : "false");
}

static void put_means(Output *out, const char *before, const Means *means)
{
    put_text(out, before);
    if (!means->is_present) {
        put_text(out, "null");
        return;
    }
    put_number(out, "{\"self\": ", means->self);
    put_number(out, ", \"share\": ", means->share);
    put_number(out, ", \"calls\": ", means->calls);
    put_number(out, ", \"self_calls\": ", means->self_calls);
    put_char(out, '}');
}

static void put_change(Output *out, const char *before, const Change *change)
{
    put_text(out, before);
    if (isnan(change->difference)) {
        put_text(out, "null");
        return;
    }
    put_number(out, "{\"difference\": ", change->difference);
    put_number(out, ", \"uncertainty\": ", change->uncertainty);
    put_number(out, ", \"growth\": ", change->growth);
    put_number(out, ", \"p_value\": ", change->p_value);
    put_number(out, ", \"detectable\": ", change->detectable);
    put_truth(out, ", \"regression\": ", change->is_regression);
    put_char(out, '}');
}

static void put_figures(Output *out, const ComparedFunction *row)
{
    put_means(out, "\"base\": ", &row->sides[SIDE_BASE]);
    put_means(out, ", \"new\": ", &row->sides[SIDE_NEW]);
    put_change(out, ", \"time_change\": ", &row->time);
    put_change(out, ", \"calls_change\": ", &row->calls);
    put_truth(out, ", \"regression\": ", function_regressed(row));
}

static void put_side(Output *out, const char *before, const SideSummary *side)
{
    put_text(out, before);
    put_string(out, "{\"name\": ", side->name);
    put_number(out, ", \"trials\": ", (double)side->trials);
    put_number(out, ", \"samples\": ", side->has_time ? round(side->samples) : NAN);
    put_truth(out, ", \"assumes_noise\": ", side->assumes_noise);
    put_char(out, '}');
}

static void put_summary(Output *out, const Comparison *comparison)
{
    const CompareOptions *options = &comparison->options;
    put_string(out, "{\"anyprof_diff\": 1, \"verdict\": ", verdict_name(comparison->verdict));
    put_string(out, ", \"unit\": ", comparison->unit);
    put_number(out, ",\n \"fail_over\": ", options->time_threshold);
    put_number(out, ", \"fail_calls_over\": ", options->calls_threshold);
    put_number(out, ", \"noise\": ", options->noise);
    put_truth(out, ", \"normalize\": ", options->normalizes);
    put_number(out, ",\n \"detectable\": ", comparison->detectable);
    put_number(out, ", \"trials_needed\": ",
               comparison->trials_needed ? (double)comparison->trials_needed : NAN);
    put_side(out, ",\n \"base\": ", &comparison->sides[SIDE_BASE]);
    put_side(out, ",\n \"new\": ", &comparison->sides[SIDE_NEW]);
    put_text(out, ",\n \"total\": {");
    put_figures(out, &comparison->total);
    put_char(out, '}');
}

void write_diff_json(const DiffReport *report, Output *out)
{
    put_summary(out, report->comparison);
    put_text(out, ",\n \"functions\": [");
    for (size_t i = 0, count = diff_row_count(report, 0); i < count; i++) {
        const ComparedFunction *row = &report->comparison->functions.items[i];
        put_string(out, i ? ",\n  {\"name\": " : "\n  {\"name\": ", row->name);
        put_string(out, ", \"module\": ", row->module);
        put_string(out, ", \"file\": ", row->file);
        put_text(out, ", ");
        put_figures(out, row);
        put_char(out, '}');
    }
    put_text(out, "],\n \"diagnostics\": [");
    FOR_EACH (diagnostic, report->diagnostics) {
        put_text(out, diagnostic == report->diagnostics->items ? "\n  " : ",\n  ");
        put_string(out, "{\"code\": ", diagnostic->code);
        put_string(out, ", \"severity\": ", severity_name(diagnostic->severity));
        put_string(out, ", \"message\": ", diagnostic->message);
        put_char(out, '}');
    }
    put_text(out, "]}\n");
}
