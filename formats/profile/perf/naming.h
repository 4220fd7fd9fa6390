/* What perf's names of events and of mapped files stand for, in perf.data and in its text. */
#pragma once

#include "base/arena.h"
#include "model/clock.h"

#define PERF_KERNEL "[kernel.kallsyms]"

typedef struct {
    const char *name; /* Such as "cycles:u". */
    bool has_periods;
} PerfEventName;

/* Gives each event a metric of its own, so that none add up. The caller frees the clocks. */
Clock *perf_clocks(const PerfEventName *events, size_t count, Arena *arena);

/* Whether the path is of an executable, as far as a path can tell. */
bool perf_path_is_program(const char *path);
