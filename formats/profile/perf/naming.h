/* What perf's names of events and of mapped files stand for, in perf.data and in its text. */
#pragma once

#include "base/arena.h"
#include "base/diagnostics.h"
#include "model/clock.h"

#define PERF_KERNEL "[kernel.kallsyms]"

typedef struct {
    const char *name; /* Such as "cycles:u". */
    bool has_periods;
} PerfEventName;

/* A processor with several kinds of core has an event for each, as in "cpu_atom/cycles/u". This
 * returns the name of their sum, "cycles:u"; and any other name as it is. */
const char *perf_event_on_any_core(const char *name, Arena *arena);

/* Gives each event a metric of its own, so that none add up but those. The caller frees the
 * clocks. */
Clock *perf_clocks(const PerfEventName *events, size_t count, Arena *arena);

/* For an event that has no stacks, beside one that has. */
void perf_warn_of_bare_event(Diagnostics *diagnostics, const char *path, const char *event);

/* Whether the path is of an executable, as far as a path can tell. */
bool perf_path_is_program(const char *path);
