/* How time is spread over the parts of a split. A part with no time in a function counts as 0. */
#pragma once

#include "analysis/graph/split.h"

typedef struct {
    double minimum, median, maximum;
    double imbalance; /* The maximum over the mean: 1 if all are equal, and 0 with no time. */
    uint32_t holder;  /* The first part with the maximum; NO_INDEX if there is no time. */
    size_t count;     /* Of the parts that it is over. */
} Spread;

Spread spread_of_times(const double *times, size_t count);

/* Over all parts but the bystanders. */
Spread spread_of_own_work(const Split *split);

/* Returns the spread of each function's self or total time; the caller frees it. That of own work
 * leaves out the bystanders. */
Spread *spread_of_functions(const Split *split, const uint32_t *functions, size_t count,
                            bool of_totals);

/* Whether the maximum is well beyond what sampling alone gives the largest of so many. */
bool spread_stands_out(const Split *split, const Spread *spread);
