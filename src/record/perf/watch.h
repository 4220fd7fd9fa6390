/* Turns live perf events into the recordings of their processes. */
#pragma once

#include "formats/profile/perf/processes.h"
#include "record/perf/events.h"

typedef struct {
    Events events;
    PerfProcesses processes;
    uint64_t period, lost;
    ARRAY(uint64_t) partial_times; /* In stacks that end early, by the process's index. */
} Watch;

/* Close it even after an error, which says what to change. */
bool watch_open(Watch *watch, pid_t process, Following following, uint64_t frequency,
                ModuleFinder finder, Error *error);
/* Takes in all that has happened. */
void watch_collect(Watch *watch);
/* The nanoseconds of the process with this index whose stacks end early. */
uint64_t watch_partial_time(const Watch *watch, size_t index);
void watch_close(Watch *watch);
