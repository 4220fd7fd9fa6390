/* A run's main phases, and the way to its hottest function. Both come from going down the heaviest
 * branch of the stacks, which costs far less than a whole call tree. Times are in ticks. */
#pragma once

#include "analysis/graph/graph.h"

typedef struct {
    uint32_t function, caller;
    double ticks;
} Phase;

typedef struct {
    /* The heaviest callees of the first function whose time forks; and if one has most of the
     * run, those of the next fork within it. */
    ARRAY(Phase) phases;
    IndexArray path; /* Functions, from main or else a root to the one with the most self time. */
    double path_ticks;
} Outline;

/* The graph must be by function, and have stacks and time. */
Outline outline_make(const Graph *graph);
void outline_free(Outline *outline);
