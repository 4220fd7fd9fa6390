#include "analysis/compare/statistics.h"

#include <math.h>

#define NORMAL_95 1.959963984540054
/* Beyond this Student's distribution is the normal one, to more digits than lgamma keeps. */
#define MOST_FREEDOM 1e7
#define MOST_EXACT_COUNT 1e5
#define PRECISION 1e-12

enum { MOST_STEPS = 2000 };

void moments_add(Moments *moments, double value, size_t times)
{
    if (!times)
        return;
    double deviation = value - moments_mean(moments);
    double before = (double)moments->count, added = (double)times;
    moments->squares += deviation * deviation * before * added / (before + added);
    moments->sum += value * added;
    moments->count += times;
}

double moments_mean(const Moments *moments)
{
    return moments->count ? moments->sum / (double)moments->count : 0;
}

double moments_variance(const Moments *moments)
{
    return moments->count > 1 ? moments->squares / (double)(moments->count - 1) : 0;
}

/* Lentz's evaluation of the continued fraction of the incomplete beta function (DLMF 8.17.22). */
static double beta_fraction(double a, double b, double x)
{
    double value = 1, upper = 1, lower = 0;
    for (int step = 1; step < MOST_STEPS; step++) {
        double m = floor(step / 2.0);
        double term = step % 2 ? -(a + m) * (a + b + m) : m * (b - m);
        term *= x / ((a + step - 1) * (a + step));
        upper = 1 + term / upper;
        lower = 1 / (1 + term * lower);
        value *= upper * lower;
        if (fabs(upper * lower - 1) < PRECISION)
            break;
    }
    return value;
}

/* The regularized function. `rest` is 1 - x, which callers know to more digits. */
static double incomplete_beta(double a, double b, double x, double rest)
{
    double front = exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log(rest));
    /* The fraction converges fast on one side of this point, and its mirror on the other. */
    return x < (a + 1) / (a + b + 2) ? front / a / beta_fraction(a, b, x)
                                     : 1 - front / b / beta_fraction(b, a, rest);
}

double binomial_tail(double successes, double failures, double chance)
{
    if (successes <= 0)
        return 1;
    if (fmin(successes, failures) < MOST_EXACT_COUNT)
        return incomplete_beta(successes, failures + 1, chance, 1 - chance);
    double expected = (successes + failures) * chance;
    return student_tail((successes - 0.5 - expected) / sqrt(expected * (1 - chance)), INFINITY);
}

static double student_density(double t, double freedom)
{
    double half = freedom / 2;
    return exp(lgamma(half + 0.5) - lgamma(half) - (half + 0.5) * log1p(t * t / freedom)) /
           sqrt(freedom * M_PI);
}

double student_tail(double t, double freedom)
{
    if (freedom > MOST_FREEDOM || isinf(t))
        return erfc(t / M_SQRT2) / 2;
    double whole = freedom + t * t;
    double tail = incomplete_beta(freedom / 2, 0.5, freedom / whole, t * t / whole) / 2;
    return t < 0 ? 1 - tail : tail;
}

/* The tail is convex and the normal's point lies below, so Newton's method never overshoots. */
static double student_95(double freedom)
{
    double t = NORMAL_95;
    for (double step = 1; freedom <= MOST_FREEDOM && step > 1e-5;) {
        step = (student_tail(t, freedom) - 0.025) / student_density(t, freedom);
        t += step;
    }
    return t;
}

Variance variance_of_difference(Variance a, Variance b)
{
    double variance = a.variance + b.variance;
    double doubt = a.variance * a.variance / a.freedom + b.variance * b.variance / b.freedom;
    return (Variance){variance, doubt > 0 ? variance * variance / doubt : INFINITY};
}

double variance_p_value(Variance spread, double difference)
{
    if (spread.variance == 0)
        return difference > 0 ? 0 : 1;
    return student_tail(difference / sqrt(spread.variance), spread.freedom);
}

double variance_margin(Variance spread)
{
    return student_95(spread.freedom) * sqrt(spread.variance);
}
