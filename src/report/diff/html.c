/* The comparison as one self-contained page. page/diff_data.js describes its data. */
#include "analysis/compare/trials.h"
#include "base/numbers.h"
#include "report/diff/report.h"
#include "report/html/bounds.h"
#include "report/html/data.h"

/* Bounds functions times trials. docs/html.md quotes it. */
enum { MOST_TRIAL_VALUES = 250000 };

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
    json_text(data, "file", row->file);
    json_text(data, "module", row->module);
    json_text(data, "presence", function_presence(row));
    add_change(data, "time", &row->time, times);
    add_change(data, "calls", &row->calls, calls);
    json_close(data, '}');
}

static void add_summary(Json *data, Arena *arena, const Comparison *comparison)
{
    json_text(data, "unit", comparison->unit ? comparison->unit : "seconds");
    json_mark(data, "isShare", comparison->options.normalizes);
    bool has_gate = compare_has_gate(&comparison->options);
    json_text(data, "verdict", has_gate ? verdict_name(comparison->verdict) : NULL);
    json_rounded(data, "timeThreshold", 100 * comparison->options.time_threshold);
    json_rounded(data, "callsThreshold", 100 * comparison->options.calls_threshold);
    json_text(data, "baseProgram", comparison->trials->paths->programs[SIDE_BASE]);
    json_text(data, "newProgram", comparison->trials->paths->programs[SIDE_NEW]);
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
    add_row(data, "elapsed", comparison, &comparison->elapsed, "Elapsed time");
}

/* `places` has, by key, each function's position in the page. */
static void add_trial(Json *data, const Comparison *comparison, const Trial *trial,
                      const uint32_t *places, size_t count)
{
    /* The total comes last. */
    AUTO_FREE double *times = allocate(count + 1, sizeof *times);
    AUTO_FREE double *calls = allocate(count + 1, sizeof *calls);
    FOR_EACH (seen, &trial->observations) {
        size_t place = places[comparison->keys[seen->identity]];
        double called = seen->calls + (comparison->trials->lacks_self_calls ? 0 : seen->self_calls);
        if (place < count) {
            times[place] += seen->time;
            calls[place] += called;
        }
        times[count] += seen->time;
        calls[count] += called;
    }
    double whole = comparison->options.normalizes ? trial->time : 1;
    json_open(data, NULL, '{');
    json_count(data, "side", trial->side);
    json_open(data, "time", '[');
    for (size_t i = 0; trial->has_time && whole > 0 && i <= count; i++)
        json_rounded(data, NULL, times[i] / whole);
    json_close(data, ']');
    json_open(data, "calls", '[');
    for (size_t i = 0; trial->has_calls && i <= count; i++)
        json_rounded(data, NULL, calls[i]);
    json_close(data, ']');
    json_close(data, '}');
}

static void add_paths(Json *data, const Comparison *comparison, const uint32_t *places)
{
    SidePaths *sides = comparison->trials->paths;
    json_mark(data, "isEstimate", sides->is_estimate);
    json_mark(data, "lacksCallers", sides->lacks_callers);
    json_open(data, "sites", '[');
    for (uint32_t i = 0; i < PATH_FIRST_IDENTITY + comparison->trials->identities.count; i++) {
        json_open(data, NULL, '{');
        if (i == PATH_CYCLE)
            json_index(data, "cycle", 0);
        else if (i != PATH_GAP)
            json_index(data, "fn", places[comparison->keys[i - PATH_FIRST_IDENTITY]]);
        json_close(data, '}');
    }
    json_close(data, ']');
    data_paths(data, &sides->paths, &(TimeSteps){0});
}

/* Returns, by key, each function's position. Those that only call others come last. */
static uint32_t *add_functions(Json *data, Arena *arena, const Comparison *comparison)
{
    Comparison all = {0};
    FOR_EACH (row, &comparison->functions)
        ARRAY_PUSH(&all.functions, *row);
    FOR_EACH (row, &comparison->idle)
        ARRAY_PUSH(&all.functions, *row);
    uint32_t *places = allocate_indexes(all.functions.count);
    AUTO_FREE const char **labels = diff_labels(arena, &all, all.functions.count);
    json_open(data, "functions", '[');
    for (uint32_t i = 0; i < all.functions.count; i++) {
        add_row(data, NULL, comparison, &all.functions.items[i], labels[i]);
        places[all.functions.items[i].key] = i;
    }
    json_close(data, ']');
    ARRAY_FREE(&all.functions);
    return places;
}

void write_diff_html(const DiffReport *report, Output *out)
{
    const Comparison *comparison = report->comparison;
    CLEANUP(arena_free) Arena arena = {0};
    CLEANUP(output_free) Output text = {0};
    Json data = {.out = &text};
    size_t count = diff_row_count(report, 0);
    json_open(&data, NULL, '{');
    add_summary(&data, &arena, comparison);
    json_count(&data, "listed", count);
    json_count(&data, "leftOut", comparison->functions.count - count);
    AUTO_FREE uint32_t *places = add_functions(&data, &arena, comparison);
    json_open(&data, "trials", '[');
    FOR_EACH (trial, &comparison->trials->list)
        add_trial(&data, comparison, trial, places,
                  SMALLER(count, MOST_TRIAL_VALUES / comparison->trials->list.count));
    json_close(&data, ']');
    add_paths(&data, comparison, places);
    data_diagnostics(&data, report->diagnostics);
    json_close(&data, '}');
    put_page_with_data(out, (const char *)PAGE, &text);
}
