#include "analysis/compare/compare.h"

#include <math.h>

#include "analysis/compare/gate.h"
#include "analysis/compare/match.h"
#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"

static bool check_trial(const Trial *trial, const CompareOptions *options, Error *error)
{
    bool gates_time = !isnan(options->time_threshold);
    bool gates_calls = !isnan(options->calls_threshold);
    if (compare_has_gate(options) && !trial->has_samples && !trial->has_calls)
        return FAIL(error,
                    "%s: has no samples and no calls, so it cannot be a trial; record it again",
                    trial->name);
    if (gates_time && !trial->has_time)
        return FAIL(error, "%s: has no time for --fail-over to judge; use --fail-calls-over",
                    trial->name);
    if (gates_calls && trial->divided)
        return FAIL(error,
                    "%s: --fail-calls-over cannot tell how many calls of %s fall within %s; gate "
                    "the whole run's calls instead",
                    trial->name, trial->divided, trial->selection ? trial->selection : "it");
    if (gates_calls && !trial->has_calls)
        return FAIL(error,
                    "%s: has no call counts for --fail-calls-over to judge; %s, or use --fail-over",
                    trial->name,
                    trial->selection ? "they need -pg, and --during and --thread leave them out"
                                     : "compile with -pg");
    return true;
}

static void summarize_sides(Comparison *comparison, const Trials *trials)
{
    FOR_EACH (trial, &trials->list) {
        SideSummary *side = &comparison->sides[trial->side];
        if (!side->trials++)
            side->name = trial->name;
        side->samples += trial->samples;
        side->has_time |= trial->has_time;
        side->has_calls |= trial->has_calls;
        side->assumes_noise = side->trials < TRIALS_THAT_MEASURE_NOISE;
    }
}

static void diagnose_unlike_trials(const Comparison *comparison, const Trials *trials,
                                   Diagnostics *diagnostics)
{
    const Trial *first = trials->list.items;
    DiagnosticKind unlike =
        compare_has_gate(&comparison->options) ? DIAG_UNLIKE_GATED_TRIALS : DIAG_UNLIKE_TRIALS;
    FOR_EACH (trial, &trials->list) {
        const SideSummary *side = &comparison->sides[trial->side];
        first = first->processes ? first : trial;
        if (trial->processes && trial->processes != first->processes &&
            !diagnostics_find(diagnostics, unlike))
            diagnose(diagnostics, unlike,
                     "%s is the sum of %zu process%s and %s of %zu; if they are repeats, give "
                     "--trials=process",
                     first->name, first->processes, first->processes == 1 ? "" : "es", trial->name,
                     trial->processes);
        if (trial->processes > 1 && side->assumes_noise &&
            !diagnostics_find(diagnostics, DIAG_SUMMED_PROCESSES) &&
            !diagnostics_find(diagnostics, unlike))
            diagnose(diagnostics, DIAG_SUMMED_PROCESSES,
                     "%s is one trial, the sum of %zu processes; if they are repeats, give "
                     "--trials=process",
                     trial->name, trial->processes);
        if (side->has_time && !trial->has_time)
            diagnose(diagnostics, DIAG_PARTIAL_TRIAL,
                     "%s: has no time, so it is left out of the times", trial->name);
        if (side->has_calls && !trial->has_calls)
            diagnose(diagnostics, DIAG_PARTIAL_TRIAL,
                     "%s: has no call counts, so it is left out of the calls", trial->name);
    }
}

static void diagnose_hidden_clones(const Trials *trials, Diagnostics *diagnostics)
{
    if (trials->text_without_clones && trials->clone)
        diagnose(
            diagnostics, DIAG_HIDDEN_CLONES,
            "%s has no clones, such as %s; GNU gprof adds each to the function before it, so some "
            "changes may be false. Make that report again with anyprof, or both with GNU gprof",
            trials->text_without_clones, trials->clone);
}

static void diagnose_unlike_parts(const Trials *trials, Diagnostics *diagnostics)
{
    const Trial *first = trials->list.items;
    FOR_EACH (trial, &trials->list)
        if (trial->selection != first->selection &&
            !diagnostics_find(diagnostics, DIAG_UNLIKE_SELECTIONS))
            diagnose(diagnostics, DIAG_UNLIKE_SELECTIONS,
                     "%s holds %s and %s holds %s; select the same part of both", first->name,
                     first->selection ? first->selection : "the whole run", trial->name,
                     trial->selection ? trial->selection : "the whole run");
    FOR_EACH (module, &trials->modules)
        if (module->unnamed_in && module->named_in)
            diagnose(diagnostics, DIAG_UNLIKE_MODULES,
                     "%s is one row in %s, since the build that ran was not found, but has its "
                     "functions in %s; save a snapshot before each rebuild, or give the old build "
                     "with --library",
                     module->name, module->unnamed_in, module->named_in);
}

static void add_observation(Observation *sum, const Observation *observation, const Trials *trials)
{
    sum->time += observation->time;
    sum->calls += observation->calls;
    sum->is_uncounted |= observation->is_uncounted;
    sum->self_calls += trials->lacks_self_calls ? 0 : observation->self_calls;
}

static void tally_observation(Tally *tally, const Trial *trial, const Observation *sum)
{
    moments_add(&tally->time, sum->time, trial->has_time);
    moments_add(&tally->share, sum->time / trial->time, trial->time > 0);
    moments_add(&tally->calls, sum->calls + sum->self_calls, trial->has_calls);
    tally->self_calls += sum->self_calls;
    tally->is_uncounted |= sum->is_uncounted;
}

typedef struct {
    Comparison *comparison;
    const Trials *trials;
    const uint32_t *row_of;
    Tallies *tallies, total;
    bool *has_counts;
    Observation *sums; /* By row; all zero between trials. */
} Counting;

/* Touches only the rows that the trial has; finish_row adds the zeros. */
static void tally_trial(Counting *counting, const Trial *trial)
{
    AUTO_ARRAY IndexArray rows = {0};
    Observation total = {0};
    FOR_EACH (observation, &trial->observations) {
        uint32_t row = counting->row_of[observation->identity];
        if (!counting->sums[row].identity++)
            ARRAY_PUSH(&rows, row);
        add_observation(&counting->sums[row], observation, counting->trials);
        add_observation(&total, observation, counting->trials);
        counting->has_counts[row] |=
            observation->calls > 0 || observation->self_calls > 0 ||
            counting->trials->identities.items[observation->identity].has_counts;
    }
    FOR_EACH (row, &rows) {
        Observation *sum = &counting->sums[*row];
        tally_observation(&counting->tallies[*row].sides[trial->side], trial, sum);
        counting->comparison->functions.items[*row].sides[trial->side].is_present = true;
        *sum = (Observation){0};
    }
    tally_observation(&counting->total.sides[trial->side], trial, &total);
}

static void finish_row(ComparedFunction *row, Tallies *tallies, const Tallies *total,
                       bool has_counts)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Tally *tally = &tallies->sides[side];
        const Tally *all = &total->sides[side];
        moments_add(&tally->time, 0, all->time.count - tally->time.count);
        moments_add(&tally->share, 0, all->share.count - tally->share.count);
        moments_add(&tally->calls, 0, all->calls.count - tally->calls.count);
        Means *means = &row->sides[side];
        means->self = all->time.count ? moments_mean(&tally->time) : NAN;
        means->share = all->time.count ? moments_mean(&tally->share) : NAN;
        bool is_known = has_counts && (tally->calls.sum > 0 || !tally->is_uncounted);
        double trials = is_known && all->calls.count ? (double)all->calls.count : NAN;
        means->calls = (tally->calls.sum - tally->self_calls) / trials;
        means->self_calls = tally->self_calls / trials;
    }
}

static double side_tick(const Trials *trials, Side side, bool is_share)
{
    Moments ticks = {0};
    FOR_EACH (trial, &trials->list) {
        double samples_per_unit = is_share ? trial->samples : trial->rate;
        if (trial->side == side && trial->has_time && samples_per_unit > 0)
            moments_add(&ticks, 1 / samples_per_unit, 1);
    }
    return moments_mean(&ticks);
}

/* Whether some function's calls are counted on one side only, so that the sums are of unlike
 * things. */
static bool counts_differently(const Comparison *comparison)
{
    FOR_EACH (row, &comparison->functions)
        for (Side side = 0; side < SIDE_COUNT; side++)
            if (row->sides[side].calls > 0 && row->sides[!side].is_present &&
                isnan(row->sides[!side].calls))
                return true;
    return false;
}

static void tally_and_judge(Comparison *comparison, const Trials *trials, const uint32_t *row_of)
{
    size_t count = comparison->functions.count;
    AUTO_FREE Tallies *tallies = allocate(count, sizeof *tallies);
    AUTO_FREE bool *has_counts = allocate(count, sizeof *has_counts);
    AUTO_FREE Observation *sums = allocate(count, sizeof *sums);
    Counting counting = {comparison, trials, row_of, tallies, .has_counts = has_counts, sums};
    FOR_EACH (trial, &trials->list)
        tally_trial(&counting, trial);
    for (size_t i = 0; i < count; i++)
        finish_row(&comparison->functions.items[i], &tallies[i], &counting.total, has_counts[i]);
    finish_row(&comparison->total, &counting.total, &counting.total,
               !counts_differently(comparison));

    Tallied tallied = {.functions = tallies, .total = &counting.total};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        comparison->total.sides[side].is_present = true;
        tallied.ticks[side] = side_tick(trials, side, comparison->options.normalizes);
    }
    bool has_elapsed =
        !comparison->options.normalizes && text_equal(comparison->unit, UNIT_SECONDS);
    comparison->is_exact = true;
    FOR_EACH (trial, &trials->list) {
        comparison->is_exact &= trial->is_exact;
        has_elapsed &= trial->elapsed > 0;
        moments_add(&tallied.elapsed[trial->side], trial->elapsed, 1);
    }
    for (Side side = 0; side < SIDE_COUNT; side++)
        comparison->elapsed.sides[side] = (Means){has_elapsed, NAN, NAN, NAN, NAN};
    gate_judge(comparison, &tallied);
}

/* A recording sees the libraries and a gmon.out does not, which would pass for a change. */
static void diagnose_unlike_reach(const Comparison *comparison, Diagnostics *diagnostics)
{
    double shares[SIDE_COUNT] = {0};
    bool reaches[SIDE_COUNT] = {false};
    FOR_EACH (row, &comparison->functions) {
        for (Side side = 0; row->is_in_library && side < SIDE_COUNT; side++) {
            shares[side] += row->sides[side].share;
            reaches[side] |= row->sides[side].is_present;
        }
    }
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (shares[side] >= 0.01 && !reaches[!side] && comparison->sides[!side].samples > 0)
            diagnose(diagnostics, DIAG_UNLIKE_PROFILERS,
                     "%s has %.0f%% of its time in shared libraries and %s has none there, as a "
                     "gmon.out never does; profile both sides in the same way",
                     comparison->sides[side].name, 100 * shares[side],
                     comparison->sides[!side].name);
}

/* Leaves out what only appears as a caller or on a stack, such as main. */
static void drop_idle_functions(Comparison *comparison)
{
    size_t kept = 0;
    FOR_EACH (row, &comparison->functions) {
        bool is_active = false;
        for (const Means *means = row->sides; means < row->sides + SIDE_COUNT; means++)
            is_active |= means->self > 0 || means->calls > 0 || means->self_calls > 0;
        row->key = (uint32_t)(row - comparison->functions.items);
        if (is_active)
            comparison->functions.items[kept++] = *row;
        else
            ARRAY_PUSH(&comparison->idle, *row);
    }
    comparison->functions.count = kept;
}

/* 0 for what is unknown. Single precision keeps rounding from deciding ties. */
static float magnitude(double value)
{
    return isnan(value) ? 0 : (float)fabs(value);
}

static int compare_rows(const void *left, const void *right, UNUSED const void *context)
{
    const ComparedFunction *a = left, *b = right;
    ORDER_BY(COMPARE(function_regressed(b), function_regressed(a)));
    ORDER_BY(COMPARE(magnitude(b->time.difference), magnitude(a->time.difference)));
    ORDER_BY(COMPARE(magnitude(b->calls.difference), magnitude(a->calls.difference)));
    ORDER_BY(COMPARE(magnitude(b->sides[SIDE_NEW].self), magnitude(a->sides[SIDE_NEW].self)));
    ORDER_BY(text_compare(a->name, b->name));
    ORDER_BY(text_compare(a->qualifier, b->qualifier));
    return text_compare(a->module, b->module);
}

bool compare_trials(Comparison *comparison, Trials *trials, const CompareOptions *options,
                    Diagnostics *diagnostics, Error *error)
{
    *comparison = (Comparison){.trials = trials,
                               .options = *options,
                               .metric = trials->metric ? trials->metric : METRIC_CPU,
                               .unit = trials->unit ? trials->unit : "seconds"};
    FOR_EACH (trial, &trials->list)
        if (!check_trial(trial, options, error))
            return false;
    summarize_sides(comparison, trials);
    diagnose_unlike_trials(comparison, trials, diagnostics);
    diagnose_hidden_clones(trials, diagnostics);
    diagnose_unlike_parts(trials, diagnostics);
    comparison->keys = match_functions(comparison, trials, diagnostics);
    tally_and_judge(comparison, trials, comparison->keys);
    diagnose_unlike_reach(comparison, diagnostics);
    const Diagnostic *unlike = diagnostics_find_gap(diagnostics, GAP_UNLIKE);
    if (unlike && compare_has_gate(options))
        return FAIL(error, "the gate needs sides that are alike: %s [%s]", unlike->message,
                    unlike->code);
    drop_idle_functions(comparison);
    ARRAY_SORT(&comparison->functions, compare_rows, NULL);
    return comparison->functions.count || !compare_has_gate(options) ||
           FAIL(error, "no function is left for the gate to judge; check --focus and --ignore");
}

void comparison_free(Comparison *comparison)
{
    ARRAY_FREE(&comparison->functions);
    ARRAY_FREE(&comparison->idle);
    free(comparison->keys);
}

const char *verdict_name(Verdict verdict)
{
    static const char *const names[] = {[VERDICT_PASS] = "pass",
                                        [VERDICT_REGRESSION] = "regression",
                                        [VERDICT_INCONCLUSIVE] = "inconclusive"};
    return names[verdict];
}

const char *function_presence(const ComparedFunction *function)
{
    if (!function->is_well_seen)
        return NULL;
    if (!function->sides[SIDE_BASE].is_present)
        return "new";
    return function->sides[SIDE_NEW].is_present ? NULL : "vanished";
}
