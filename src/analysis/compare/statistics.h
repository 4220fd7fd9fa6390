/* The statistics behind a comparison: running moments, Student's distribution and Welch's test. */
#pragma once

#include <stddef.h>

/* Ready for use when zeroed. */
typedef struct {
    size_t count;
    double sum;
    double squares; /* Of the deviations from the mean. */
} Moments;

/* Adds `value`, `times` over. */
void moments_add(Moments *moments, double value, size_t times);
double moments_mean(const Moments *moments);
/* The sample variance; 0 for fewer than two values. */
double moments_variance(const Moments *moments);

/* How well a mean, or a difference of means, is known. */
typedef struct {
    double variance;
    double freedom; /* Degrees of freedom; INFINITY if the variance is known, not estimated. */
} Variance;

/* The spread of the difference of two independent means, by Welch and Satterthwaite. */
Variance variance_of_difference(Variance a, Variance b);
/* The chance of a difference at least this far above 0 when the true one is 0. */
double variance_p_value(Variance spread, double difference);
/* Half the width of the 95% confidence interval. */
double variance_margin(Variance spread);

/* The chance that Student's variable exceeds `t`. With INFINITY for `freedom` it is normal. */
double student_tail(double t, double freedom);
/* The chance of at least this many successes in as many attempts. Counts need not be whole. */
double binomial_tail(double successes, double failures, double chance);
