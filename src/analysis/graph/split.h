/* A profile taken apart by process or by thread. Amounts are in the metric's unit. */
#pragma once

#include "analysis/graph/graph.h"
#include "model/activity.h"

typedef enum { SPLIT_BY_PROCESS, SPLIT_BY_THREAD } SplitKind;

/* One function's part in a part. `calls` leaves out its calls to itself. */
typedef struct {
    uint32_t function;
    uint64_t weight, calls;
    double total; /* With its callees, if that was asked for. */
} PartFigure;

typedef struct {
    uint32_t process;
    uint32_t track; /* NO_INDEX for a whole process. */
    uint64_t weight;
    double variance;
    uint64_t activities[ACTIVITY_COUNT]; /* What `weight` was for; all own unless it is parallel. */
    bool is_bystander; /* A launcher, or a thread of MPI's: it was never meant to share the work. */
    ARRAY(PartFigure) figures; /* By function. */
} Part;

typedef struct {
    const Profile *profile;
    ARRAY(Part) parts; /* By process, one for each in their order. */
    bool is_parallel;  /* Some time is a run-time's. */
    /* By function, or NULL: its own work, with its callees' if totals were asked for. Where that is
     * above 0, the function's figures hold nothing else. */
    double *own_work;
} Split;

typedef struct {
    SplitKind kind;
    const Graph *graph; /* If given, only the time in its flat profile counts. */
    bool has_totals;    /* This needs the graph, by function. */
    bool has_calls;
    bool finds_activities;
    bool prefers_own_work; /* Fills `own_work` if the run is parallel. This needs the graph. */
} SplitOptions;

/* Fails if the input does not hold what such a split needs. */
bool split_check(const Profile *profile, SplitOptions options, Error *error);
Split split_make(const Profile *profile, SplitOptions options);
void split_free(Split *split);

static inline double part_amount(const Split *split, size_t part)
{
    return profile_amount(split->profile, split->parts.items[part].weight);
}

static inline double part_activity(const Split *split, size_t part, Activity activity)
{
    return profile_amount(split->profile, split->parts.items[part].activities[activity]);
}

/* Whether all the function's time is a run-time's, so that its spread says nothing of the load. */
static inline bool split_is_runtime(const Split *split, uint32_t function)
{
    return split->own_work && split->own_work[function] <= 0;
}
