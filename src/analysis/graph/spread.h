/* How time is spread over processes. A process with no time in a function counts as 0.
 * Times are in the profile's unit. */
#pragma once

#include "analysis/graph/graph.h"

typedef struct {
    double minimum, median, maximum;
    double
        imbalance;   /* The maximum over the mean: 1 if all are equal, and 0 if there is no time. */
    uint32_t holder; /* The first process with the maximum; NO_INDEX if there is no time. */
} Spread;

/* Returns each process's part of the graph's total; the caller frees it. */
double *process_times(const Graph *graph);

/* `times` has one item for each process. */
Spread spread_of_times(const double *times, size_t count);

/* Returns the spread of each function's self time; the caller frees it. */
Spread *spread_of_functions(const Profile *profile, const uint32_t *functions, size_t count);

/* Whether the maximum is well beyond what sampling alone gives the largest of so many. */
bool spread_stands_out(const Profile *profile, const Spread *spread);
