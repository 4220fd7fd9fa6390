/* The comparison as JSON, one function a line. anyprof-diff(1) describes the keys. */
#include <math.h>

#include "base/json_output.h"
#include "report/diff/report.h"
#include "report/html/data.h"

static void put_means(Json *json, const char *key, const Means *means)
{
    if (!means->is_present) {
        json_null(json, key);
        return;
    }
    json_open(json, key, '{');
    json_number(json, "self", means->self);
    json_number(json, "share", means->share);
    json_number(json, "calls", means->calls);
    json_number(json, "self_calls", means->self_calls);
    json_close(json, '}');
}

static void put_change(Json *json, const char *key, const Change *change)
{
    if (isnan(change->difference)) {
        json_null(json, key);
        return;
    }
    json_open(json, key, '{');
    json_number(json, "difference", change->difference);
    json_number(json, "uncertainty", change->uncertainty);
    json_number(json, "growth", change->growth);
    json_number(json, "p_value", change->p_value);
    json_number(json, "detectable", change->detectable);
    json_flag(json, "regression", change->is_regression);
    json_close(json, '}');
}

static void put_figures(Json *json, const ComparedFunction *row)
{
    put_means(json, "base", &row->sides[SIDE_BASE]);
    put_means(json, "new", &row->sides[SIDE_NEW]);
    put_change(json, "time_change", &row->time);
    put_change(json, "calls_change", &row->calls);
    json_flag(json, "regression", function_regressed(row));
}

static void put_side(Json *json, const char *key, const SideSummary *side)
{
    json_open(json_line(json), key, '{');
    json_text(json, "name", side->name);
    json_count(json, "trials", side->trials);
    json_number(json, "samples", side->has_time ? round(side->samples) : NAN);
    json_flag(json, "assumes_noise", side->assumes_noise);
    json_close(json, '}');
}

static void put_summary(Json *json, const Comparison *comparison)
{
    const CompareOptions *options = &comparison->options;
    json_count(json, "anyprof_diff", 1);
    json_text(json, "verdict", verdict_name(comparison->verdict));
    json_text(json, "metric", comparison->metric);
    json_text(json, "unit", comparison->unit);
    json_number(json_line(json), "fail_over", options->time_threshold);
    json_number(json, "fail_calls_over", options->calls_threshold);
    json_number(json, "noise", options->noise);
    json_flag(json, "normalize", options->normalizes);
    json_number(json_line(json), "detectable", comparison->detectable);
    json_known(json, "trials_needed", comparison->trials_needed, comparison->trials_needed);
    put_side(json, "base", &comparison->sides[SIDE_BASE]);
    put_side(json, "new", &comparison->sides[SIDE_NEW]);
    json_open(json_line(json), "total", '{');
    put_figures(json, &comparison->total);
    json_close(json, '}');
    json_open(json_line(json), "elapsed", '{');
    put_figures(json, &comparison->elapsed);
    json_close(json, '}');
}

void write_diff_json(const DiffReport *report, Output *out)
{
    Json *json = &(Json){.out = out};
    json_open(json, NULL, '{');
    put_summary(json, report->comparison);
    json_open(json_line(json), "functions", '[');
    for (size_t i = 0, count = diff_row_count(report, 0); i < count; i++) {
        const ComparedFunction *row = &report->comparison->functions.items[i];
        json_open(json_line(json), NULL, '{');
        json_text(json, "name", row->name);
        json_text(json, "module", row->module);
        json_text(json, "file", row->file);
        put_figures(json, row);
        json_close(json, '}');
    }
    json_close(json, ']');
    data_diagnostics(json_line(json), report->diagnostics);
    json_close(json, '}');
    put_char(out, '\n');
}
