/* How far two sides' mean times can differ by chance, and what growth would stand out from that.
 *
 * A trial's time varies with the sampling, by at least Poisson's law, and with the machine. Three
 * trials measure both together. With fewer, the machine's part is assumed. */
#pragma once

#include "analysis/compare/compare.h"
#include "analysis/compare/statistics.h"

enum { TRIALS_THAT_MEASURE_NOISE = 3 };

/* One side's trials of one function. */
typedef struct {
    size_t count;
    double mean, variance;
    double tick; /* What one sample adds to a trial's figure. */
} Series;

typedef struct {
    Series sides[SIDE_COUNT];
    double noise;  /* The machine's part, as the deviation of the time's logarithm. */
    bool is_exact; /* Trials differ only by what they show, if there are several. */
    bool is_share; /* The figures are shares of the total, so none can pass 1. */
} Contrast;

/* Half the width of the 95% confidence interval of the difference. */
double contrast_margin(const Contrast *contrast);
/* One-sided, for growth. */
double contrast_p_value(const Contrast *contrast);
/* Whether the samples fell too unevenly between the sides, either way, to be chance. */
bool contrast_samples_differ(const Contrast *contrast);
/* The smallest growth that would have had a p-value under `level`, or INFINITY. */
double contrast_detectable(const Contrast *contrast, double level);
/* How many trials a side would show the growth; 0 if no practical number would. */
size_t contrast_trials_needed(const Contrast *contrast, double growth, double level);
