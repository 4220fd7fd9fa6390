/* Brings call paths within what a page can hold, and writes them. */
#pragma once

#include "analysis/graph/paths.h"
#include "base/json_output.h"

/* The stretches of time that cells are kept by, in milliseconds from the start of the run. */
typedef struct {
    int64_t start; /* The first may begin before the run. */
    uint64_t step;
    uint32_t count; /* 0 without times. */
} TimeSteps;

/* Writes "frames" and "cells". To make them fit it may join slices and prune the paths. */
void data_paths(Json *data, Paths *paths, TimeSteps *slices);
