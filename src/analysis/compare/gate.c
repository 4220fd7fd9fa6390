#include "analysis/compare/gate.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"

/* The chance of a false alarm that all the tests of one gate share. */
#define FALSE_ALARM_RATE 0.05
/* The part of the total under which a function is not tested and a growth does not count. */
#define LEAST_SHARE 0.01
/* A relative difference this small comes from rounding. */
#define ROUNDING 1e-13

static const Change UNKNOWN_CHANGE = {NAN, NAN, NAN, NAN, NAN, NAN, false, false};

static bool exceeds(double value, double limit)
{
    return value > limit + ROUNDING;
}

/* Rows are numbered as the functions are, with the total after them. */
static ComparedFunction *row_at(Comparison *comparison, size_t row)
{
    return row < comparison->functions.count ? &comparison->functions.items[row]
                                             : &comparison->total;
}

static const Tally *tallies_at(const Comparison *comparison, const Tallied *tallied, size_t row)
{
    return row < comparison->functions.count ? tallied->functions[row].sides
                                             : tallied->total->sides;
}

static Change measure_change(double base, double mean, double margin)
{
    Change change = UNKNOWN_CHANGE;
    change.difference = fabs(mean - base) > ROUNDING * base ? mean - base : 0;
    change.uncertainty = margin;
    change.is_clear = fabs(change.difference) > change.uncertainty;
    change.growth = base > 0 ? change.difference / base : mean > 0 ? INFINITY : 0;
    if (base > 0)
        change.growth_uncertainty = change.uncertainty / base;
    return change;
}

static Contrast time_contrast(const Comparison *comparison, const Tallied *tallied, size_t row)
{
    const Tally *tallies = tallies_at(comparison, tallied, row);
    Contrast contrast = {.noise = comparison->options.noise,
                         .is_exact = comparison->is_exact,
                         .is_share = comparison->options.normalizes};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Moments *moments = contrast.is_share ? &tallies[side].share : &tallies[side].time;
        contrast.sides[side] = (Series){moments->count, moments_mean(moments),
                                        moments_variance(moments), tallied->ticks[side]};
    }
    return contrast;
}

static bool time_is_tested(const Comparison *comparison, const ComparedFunction *row)
{
    if (row == &comparison->total)
        return !comparison->options.normalizes;
    return !exceeds(LEAST_SHARE, fmax(row->sides[SIDE_BASE].share, row->sides[SIDE_NEW].share));
}

static void test_time(const Comparison *comparison, const Contrast *contrast, double level,
                      Change *change)
{
    double total = contrast->is_share ? 1 : comparison->total.sides[SIDE_BASE].self;
    change->p_value = contrast_p_value(contrast);
    change->detectable = contrast_detectable(contrast, level);
    change->is_regression = exceeds(change->growth, comparison->options.time_threshold) &&
                            !exceeds(LEAST_SHARE * total, change->difference) &&
                            change->p_value < level;
}

/* A function with 90% of the time that doubles gains only 5% in share. That is no pass, and no
 * sure regression either, since the same shares result if the rest gets faster. */
static void doubt_share(Comparison *comparison, const ComparedFunction *row, double level)
{
    const double shares[] = {row->sides[SIDE_BASE].share, row->sides[SIDE_NEW].share};
    if (row->time.is_regression || !(row->time.p_value < level) ||
        shares[SIDE_BASE] <= comparison->doubtful_shares[SIDE_BASE])
        return;
    double growth = growth_against_rest(shares);
    if (exceeds(growth, comparison->options.time_threshold) &&
        !exceeds(LEAST_SHARE, growth * shares[SIDE_BASE])) {
        memcpy(comparison->doubtful_shares, shares, sizeof shares);
        comparison->verdict = VERDICT_INCONCLUSIVE;
    }
}

/* The row that says what the data could have shown: the total or, as its share is always the
 * whole, the best measured function whose share has room to grow by the threshold. */
static size_t find_yardstick(const Comparison *comparison)
{
    size_t best = comparison->functions.count;
    double smallest = INFINITY;
    for (size_t i = 0; comparison->options.normalizes && i < comparison->functions.count; i++) {
        const ComparedFunction *row = &comparison->functions.items[i];
        bool is_full = row->sides[SIDE_BASE].share * (1 + comparison->options.time_threshold) > 1;
        if (!is_full && row->time.detectable < smallest) {
            smallest = row->time.detectable;
            best = i;
        }
    }
    return best;
}

static void judge_sensitivity(Comparison *comparison, const Tallied *tallied, double level)
{
    size_t row = find_yardstick(comparison);
    double threshold = comparison->options.time_threshold;
    /* A side with no samples at all may well have had no clock. */
    bool is_sampled =
        comparison->sides[SIDE_BASE].samples > 0 && comparison->sides[SIDE_NEW].samples > 0;
    if (is_sampled)
        comparison->detectable = fmin(row_at(comparison, row)->time.detectable, INFINITY);
    if (isnan(threshold) || comparison->detectable <= threshold)
        return;
    comparison->verdict = VERDICT_INCONCLUSIVE;
    Contrast contrast = time_contrast(comparison, tallied, row);
    if (is_sampled)
        comparison->trials_needed = contrast_trials_needed(&contrast, threshold, level);
}

/* A build can use the same CPU time and take longer, as when it loses its threads. */
static void judge_elapsed(Comparison *comparison, const Tallied *tallied, double level)
{
    const double resolution = 0.001;
    Contrast contrast = {.noise = comparison->options.noise};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Moments *moments = &tallied->elapsed[side];
        contrast.sides[side] =
            (Series){moments->count, moments_mean(moments), moments_variance(moments), resolution};
        comparison->elapsed.sides[side].self = moments_mean(moments);
    }
    Change *change = &comparison->elapsed.time;
    *change = measure_change(contrast.sides[SIDE_BASE].mean, contrast.sides[SIDE_NEW].mean,
                             contrast_margin(&contrast));
    change->p_value = contrast_p_value(&contrast);
    change->detectable = contrast_detectable(&contrast, level);
    bool is_over = exceeds(change->growth, comparison->options.time_threshold);
    change->is_regression = is_over && change->p_value < level;
    comparison->doubts_elapsed = is_over && !change->is_regression && change->is_clear;
    if (comparison->doubts_elapsed)
        comparison->verdict = VERDICT_INCONCLUSIVE;
}

static void judge_time(Comparison *comparison, const Tallied *tallied)
{
    size_t rows = comparison->functions.count + 1, tests = comparison->elapsed.sides->is_present;
    for (size_t i = 0; i < rows; i++)
        tests += time_is_tested(comparison, row_at(comparison, i));
    double level = FALSE_ALARM_RATE / (double)LARGER(tests, 1);
    for (size_t i = 0; i < rows; i++) {
        ComparedFunction *row = row_at(comparison, i);
        Contrast contrast = time_contrast(comparison, tallied, i);
        row->time = measure_change(contrast.sides[SIDE_BASE].mean, contrast.sides[SIDE_NEW].mean,
                                   contrast_margin(&contrast));
        row->is_well_seen = contrast_samples_differ(&contrast);
        if (time_is_tested(comparison, row))
            test_time(comparison, &contrast, level, &row->time);
        if (contrast.is_share)
            doubt_share(comparison, row, level);
    }
    judge_sensitivity(comparison, tallied, level);
    if (comparison->elapsed.sides->is_present)
        judge_elapsed(comparison, tallied, level);
}

/* Counts are exact unless they are seen to vary. A lone trial varies as the other side's do. */
static Variance calls_variance(const Tally *tallies)
{
    Variance spreads[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Moments *calls = &tallies[side].calls, *other = &tallies[!side].calls;
        if (calls->count == 1)
            return (Variance){moments_variance(other) * (1 + 1 / (double)other->count),
                              other->squares > 0 ? (double)other->count - 1 : INFINITY};
        spreads[side] =
            (Variance){moments_variance(calls) / (double)calls->count, (double)calls->count - 1};
    }
    return variance_of_difference(spreads[SIDE_BASE], spreads[SIDE_NEW]);
}

static void judge_calls(Comparison *comparison, const Tallied *tallied)
{
    size_t rows = comparison->functions.count + 1, varying = 0;
    for (size_t i = 0; i < rows; i++)
        varying += calls_variance(tallies_at(comparison, tallied, i)).variance > 0;
    double level = FALSE_ALARM_RATE / (double)LARGER(varying, 1);
    double total = moments_mean(&tallied->total->sides[SIDE_BASE].calls);
    for (size_t i = 0; i < rows; i++) {
        ComparedFunction *row = row_at(comparison, i);
        if (isnan(row->sides[SIDE_BASE].calls) || isnan(row->sides[SIDE_NEW].calls))
            continue;
        const Tally *tallies = tallies_at(comparison, tallied, i);
        Variance spread = calls_variance(tallies);
        double base = moments_mean(&tallies[SIDE_BASE].calls);
        row->calls =
            measure_change(base, moments_mean(&tallies[SIDE_NEW].calls), variance_margin(spread));
        row->is_well_seen |= row->calls.difference != 0;
        row->calls.p_value = variance_p_value(spread, row->calls.difference);
        /* A new function is held against all calls, or adding any would fail the build. */
        if (!exceeds(row->calls.difference / (base > 0 ? base : total),
                     comparison->options.calls_threshold))
            continue;
        row->calls.is_regression = row->calls.p_value < level;
        comparison->doubtful_counts += !row->calls.is_regression;
    }
    if (comparison->doubtful_counts)
        comparison->verdict = VERDICT_INCONCLUSIVE;
}

void gate_judge(Comparison *comparison, const Tallied *tallied)
{
    size_t rows = comparison->functions.count + 1;
    for (size_t i = 0; i < rows; i++)
        row_at(comparison, i)->time = row_at(comparison, i)->calls = UNKNOWN_CHANGE;
    comparison->elapsed.time = comparison->elapsed.calls = UNKNOWN_CHANGE;
    comparison->verdict = VERDICT_PASS;
    comparison->detectable = INFINITY;
    if (comparison->sides[SIDE_BASE].has_time && comparison->sides[SIDE_NEW].has_time)
        judge_time(comparison, tallied);
    judge_calls(comparison, tallied);
    for (size_t i = 0; i < rows; i++) {
        if (function_regressed(row_at(comparison, i)) || function_regressed(&comparison->elapsed)) {
            comparison->verdict = VERDICT_REGRESSION;
            comparison->trials_needed = 0;
        }
    }
}
