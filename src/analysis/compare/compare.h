/* Two sides' trials compared function by function, and the gate's verdict on them.
 *
 * Figures are means per trial, times are in the comparison's unit, and a growth of 0.1 is 10%.
 * What is unknown or does not apply is NAN. */
#pragma once

#include <math.h>

#include "base/diagnostics.h"
#include "base/error.h"

typedef enum { SIDE_BASE, SIDE_NEW, SIDE_COUNT } Side;

typedef enum { VERDICT_PASS, VERDICT_REGRESSION, VERDICT_INCONCLUSIVE } Verdict;

typedef struct {
    double time_threshold, calls_threshold; /* The growth that fails; NAN for no gate. */
    double noise;    /* The deviation between runs to assume where it cannot be measured. */
    bool normalizes; /* Compare each function's share of the time rather than its time. */
} CompareOptions;

static inline bool compare_has_gate(const CompareOptions *options)
{
    return !isnan(options->time_threshold) || !isnan(options->calls_threshold);
}

/* What a function, or the whole program, did on one side. */
typedef struct {
    bool is_present; /* If not, the figures are 0, or NAN if that side has none of their kind. */
    double self;
    double share;             /* Of each trial's total, from 0 to 1. */
    double calls, self_calls; /* `calls` leaves out `self_calls`. */
} Means;

typedef struct {
    double difference;  /* New less base. */
    double uncertainty; /* Half the width of the difference's 95% confidence interval. */
    double growth;      /* `difference` over base; INFINITY from a base of 0. */
    double growth_uncertainty;
    /* The next two are known only for what the gate tests, or would test if it were on. */
    double p_value;    /* One-sided, for growth, before the correction for the number of tests. */
    double detectable; /* The smallest growth that would have been significant. */
    bool is_clear;     /* The interval leaves out 0. */
    bool is_regression;
} Change;

typedef struct {
    const char *name;   /* Demangled and printable. NULL for the total. */
    const char *module; /* The base name of its program or library. */
    const char *file;   /* NULL if unknown. */
    /* The end of `file` that tells it from other functions of its name, or NULL if none has it. */
    const char *qualifier;
    uint32_t key; /* What Comparison.keys calls it. */
    bool is_in_library;
    bool says_module;  /* Its name does, as libz.so.1+0x4990. */
    bool is_well_seen; /* By calls or many samples, so that a side cannot lack it by chance. */
    Means sides[SIDE_COUNT];
    Change time;  /* Of `self` or, when normalizing, of `share`. */
    Change calls; /* Of `calls` and `self_calls` together. */
} ComparedFunction;

typedef struct {
    const char *name; /* Its first operand. */
    size_t trials;
    double samples; /* In all its trials. */
    bool has_time, has_calls;
    bool assumes_noise; /* It has too few trials to measure the noise between runs. */
} SideSummary;

typedef struct Trials Trials;

typedef struct {
    const Trials *trials;
    uint32_t *keys; /* By the trials' identity, its function's key. They run from 0 up. */
    CompareOptions options;
    const char *metric, *unit;
    SideSummary sides[SIDE_COUNT];

    bool is_exact; /* Every event was counted in every trial, so there is no sampling noise. */

    ComparedFunction total;
    /* The seconds on the clock, as `self`. Present only if every trial has them. */
    ComparedFunction elapsed;
    /* Regressions first, then by the size of the change in time, then of that in calls. */
    ARRAY(ComparedFunction) functions;
    ARRAY(ComparedFunction) idle; /* Those that only appear as callers, such as main. */

    Verdict verdict; /* A pass if there is no gate. */
    /* The smallest growth that the data could have shown in the total or, when normalizing, in
     * the best measured function. INFINITY if there is none. */
    double detectable;
    /* For an inconclusive verdict, how many a side would do; 0 if no practical number would. */
    size_t trials_needed;
    /* Call counts that grew beyond their threshold, but vary too much between trials to tell. */
    size_t doubtful_counts;
    bool doubts_elapsed; /* The same for the time on the clock. */
    /* Of the shares that clearly rose, though not by the threshold, the one that is largest in the
     * base among those that did pass it against the rest of the program. 0 if there is none. */
    double doubtful_shares[SIDE_COUNT];
} Comparison;

/* The growth in a function's time that would take it from one share to the other. */
static inline double growth_against_rest(const double shares[SIDE_COUNT])
{
    double base = shares[SIDE_BASE], share = shares[SIDE_NEW];
    return share * (1 - base) / (base * (1 - share)) - 1;
}

/* Each side must have a trial. The result points to the trials' text, so they must outlive it.
 * It fails if a gate is on and a trial lacks what that gate needs. */
bool compare_trials(Comparison *comparison, Trials *trials, const CompareOptions *options,
                    Diagnostics *diagnostics, Error *error);
void comparison_free(Comparison *comparison);

static inline bool function_regressed(const ComparedFunction *function)
{
    return function->time.is_regression || function->calls.is_regression;
}

/* "pass", "regression" or "inconclusive". */
const char *verdict_name(Verdict verdict);
/* "new", "vanished", or NULL for a function that both sides have or may have. */
const char *function_presence(const ComparedFunction *function);
