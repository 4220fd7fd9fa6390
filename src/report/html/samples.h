/* The page's call paths. Where they are real it gets the samples themselves, by clock, track and
 * time, and works every figure out for what the user selects. Otherwise it gets the estimate. */
#pragma once

#include "analysis/graph/flame.h"
#include "report/html/code.h"
#include "report/html/lines.h"

/* Whether the samples alone give every figure: they have stacks, or nothing says who called whom.
 */
static inline bool page_has_samples(const Graph *graph)
{
    return graph->has_stacks || (!graph->profile->calls.count && !graph->profile->has_stacks);
}

/* From 1, unlike its node's index, which depends on how many unused functions the input had. */
static inline uint32_t page_cycle(const Graph *graph, uint32_t node)
{
    return node == NO_INDEX ? NO_INDEX : node - (uint32_t)graph->first_cycle + 1;
}

typedef struct {
    const Graph *graph;
    const uint32_t *places; /* By function, its position in the page. */
    const Lines *lines;
    const PageCode *code;
} PageIndex;

/* Each writes "sites", "frames", "cells", "clocks", "metrics", "tracks" and perhaps "slices". */
void data_samples(Json *data, const PageIndex *index);
void data_estimate(Json *data, const PageIndex *index, const Flame *flame);
