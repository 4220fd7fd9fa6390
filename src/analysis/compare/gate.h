/* The gate: which changes are regressions, and the verdict. docs/ci.md explains the rule. */
#pragma once

#include "analysis/compare/noise.h"

/* What one row of a comparison did in one side's trials. */
typedef struct {
    Moments time, share;
    Moments calls; /* Self calls included. */
    double self_calls;
    bool is_uncounted; /* In some trial it ran, and its calls were not counted. */
} Tally;

typedef struct {
    Tally sides[SIDE_COUNT];
} Tallies;

typedef struct {
    const Tallies *functions; /* In the order of the comparison's. */
    const Tallies *total;
    double ticks[SIDE_COUNT]; /* What one sample adds to a trial's time, or share. */
    Moments elapsed[SIDE_COUNT];
} Tallied;

/* Fills in every Change and the verdict. The means must be set. */
void gate_judge(Comparison *comparison, const Tallied *tallied);
