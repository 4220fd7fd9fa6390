#include "analysis/compare/noise.h"

#include <math.h>

#include "base/numbers.h"

#define LARGEST_GROWTH 1e6
#define RARE_CHANCE 0.01

enum { ASSUMED_FREEDOM = 1, MOST_TRIALS = 10000, HALVINGS = 18 };

static double sampling_variance(const Contrast *contrast, const Series *series, double mean)
{
    return contrast->is_exact ? 0
                              : series->tick * mean * (contrast->is_share ? fmax(1 - mean, 0) : 1);
}

/* The machine multiplies times, so its noise is even on a logarithmic scale (for a share, on that
 * of its odds). The slope between the two means brings it back to theirs. Taking each side's own
 * mean instead would let a regression inflate the very noise that it is judged by. */
static double assumed_variance(const Contrast *contrast)
{
    double a = contrast->sides[SIDE_BASE].mean, b = contrast->sides[SIDE_NEW].mean;
    double a_rest = contrast->is_share ? 1 - a : 1, b_rest = contrast->is_share ? 1 - b : 1;
    if (a <= 0 || b <= 0 || a_rest <= 0 || b_rest <= 0)
        return 0;
    double distance = log(b / b_rest) - log(a / a_rest);
    double slope = fabs(distance) > 1e-6 ? (b - a) / distance : a * a_rest;
    return contrast->noise * slope * contrast->noise * slope;
}

static double trial_variance(const Contrast *contrast, const Series *series, bool assumes_noise)
{
    if (contrast->is_exact)
        return series->variance;
    double least = sampling_variance(contrast, series, series->mean);
    return fmax(series->variance, least + (assumes_noise ? assumed_variance(contrast) : 0));
}

/* `credit` is how many degrees of freedom the assumed noise adds to measured noise. */
static Variance spread_of_mean(const Contrast *contrast, const Series *series, double credit)
{
    double count = (double)series->count, assumed = trial_variance(contrast, series, true);
    if (series->count < TRIALS_THAT_MEASURE_NOISE)
        return (Variance){assumed / count, INFINITY};
    double measured = trial_variance(contrast, series, false), freedom = count - 1 + credit;
    return (Variance){(measured + (assumed - measured) * credit / freedom) / count, freedom};
}

static Variance contrast_spread(const Contrast *contrast, double credit)
{
    return variance_of_difference(spread_of_mean(contrast, &contrast->sides[SIDE_BASE], credit),
                                  spread_of_mean(contrast, &contrast->sides[SIDE_NEW], credit));
}

double contrast_margin(const Contrast *contrast)
{
    return variance_margin(contrast_spread(contrast, 0));
}

/* Whether the samples alone could have fallen so between the sides. A few of them are far from
 * normal, above all where one side has more trials or a faster clock than the other. */
static double sampling_p_value(const Contrast *contrast)
{
    const Series *a = &contrast->sides[SIDE_BASE], *b = &contrast->sides[SIDE_NEW];
    if (a->tick == 0 || b->tick == 0)
        return 1;
    double a_weight = (double)a->count / a->tick, b_weight = (double)b->count / b->tick;
    double pooled = (a->mean * a_weight + b->mean * b_weight) / (a_weight + b_weight);
    double rest = contrast->is_share && pooled < 1 ? 1 - pooled : 1;
    return binomial_tail(b->mean * b_weight / rest, a->mean * a_weight / rest,
                         b_weight / (a_weight + b_weight));
}

bool contrast_samples_differ(const Contrast *contrast)
{
    if (contrast->is_exact)
        return true;
    Contrast reversed = *contrast;
    reversed.sides[SIDE_BASE] = contrast->sides[SIDE_NEW];
    reversed.sides[SIDE_NEW] = contrast->sides[SIDE_BASE];
    return fmin(sampling_p_value(contrast), sampling_p_value(&reversed)) < RARE_CHANCE;
}

/* Three trials measure the noise so loosely that Welch's test alone misses what two would show.
 * So the test is also made with a larger variance, blended with the assumed one, that is surer. */
double contrast_p_value(const Contrast *contrast)
{
    double difference = contrast->sides[SIDE_NEW].mean - contrast->sides[SIDE_BASE].mean;
    double measured = variance_p_value(contrast_spread(contrast, 0), difference);
    double blended = variance_p_value(contrast_spread(contrast, ASSUMED_FREEDOM), difference);
    return contrast->is_exact ? measured
                              : fmax(fmin(measured, blended), sampling_p_value(contrast));
}

/* Whether a new mean of this growth would have had a p-value under `level`. */
static bool contrast_could_show(const Contrast *contrast, double growth, double level)
{
    double base = contrast->sides[SIDE_BASE].mean, mean = base * (1 + growth);
    if (contrast->is_share && mean > 1)
        return false;
    Contrast grown = *contrast;
    Series *series = &grown.sides[SIDE_NEW];
    double machine = series->variance - sampling_variance(contrast, series, series->mean);
    series->variance = sampling_variance(contrast, series, mean);
    if (machine > 0)
        series->variance += machine * (mean / series->mean) * (mean / series->mean);
    series->mean = mean;
    return contrast_p_value(&grown) < level;
}

double contrast_detectable(const Contrast *contrast, double level)
{
    double base = contrast->sides[SIDE_BASE].mean;
    if (base <= 0)
        return INFINITY;
    if (contrast->is_exact && contrast_margin(contrast) == 0)
        return 0;
    double most = contrast->is_share ? (1 - 1e-9) / base - 1 : LARGEST_GROWTH;
    double low = 0, high = fmin(0.01, most);
    while (!contrast_could_show(contrast, high, level)) {
        if (high >= most)
            return INFINITY;
        low = high;
        high = fmin(high * 1.5, most);
    }
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        if (contrast_could_show(contrast, middle, level))
            high = middle;
        else
            low = middle;
    }
    return high;
}

size_t contrast_trials_needed(const Contrast *contrast, double growth, double level)
{
    Contrast longer = *contrast;
    const Series *sides = contrast->sides;
    for (Side side = 0; side < SIDE_COUNT; side++)
        longer.sides[side].variance =
            trial_variance(contrast, &sides[side], sides[side].count < TRIALS_THAT_MEASURE_NOISE);
    size_t fewest = SMALLER(sides[SIDE_BASE].count, sides[SIDE_NEW].count);
    for (size_t count = fewest + 1; count <= fewest + MOST_TRIALS; count++) {
        for (Side side = 0; side < SIDE_COUNT; side++)
            longer.sides[side].count = LARGER(count, sides[side].count);
        if (contrast_could_show(&longer, growth, level))
            return count;
    }
    return 0;
}
