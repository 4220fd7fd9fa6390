/* Turns live perf events into the recordings of their processes. */
#pragma once

#include "formats/profile/perf/processes.h"
#include "record/perf/events.h"

typedef struct {
    Events events;
    PerfProcesses processes;
    uint64_t period, lost;
} Watch;

/* Close it even after an error, which says what to change. */
bool watch_open(Watch *watch, pid_t process, Following following, uint64_t frequency,
                ModuleFinder finder, Error *error);
/* Takes in all that has happened. */
void watch_collect(Watch *watch);
void watch_close(Watch *watch);
