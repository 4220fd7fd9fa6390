/* A profile taken apart by process or by thread. Amounts are in the metric's unit. */
#pragma once

#include "analysis/graph/graph.h"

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
    ARRAY(PartFigure) figures; /* By function. */
} Part;

typedef struct {
    const Profile *profile;
    ARRAY(Part) parts; /* By process, one for each in their order. */
} Split;

typedef struct {
    SplitKind kind;
    const Graph *graph; /* If given, only the time in its flat profile counts. */
    bool has_totals;    /* This needs the graph, by function. */
    bool has_calls;
} SplitOptions;

/* Fails if the input does not hold what such a split needs. */
bool split_check(const Profile *profile, SplitOptions options, Error *error);
Split split_make(const Profile *profile, SplitOptions options);
void split_free(Split *split);

static inline double part_amount(const Split *split, size_t part)
{
    return profile_amount(split->profile, split->parts.items[part].weight);
}
