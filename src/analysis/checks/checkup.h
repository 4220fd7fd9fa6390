/* Says where a recording could mislead. */
#pragma once

#include "analysis/checks/findings.h"
#include "model/recording.h"

/* `program` is NULL if the recording's mappings were left to find it. */
void check_recording(const Recording *recording, const Image *program, const Findings *findings,
                     const char *name, Diagnostics *diagnostics);

/* Adds a recording's CPU time to that of its run. */
void add_cpu_time(CpuTime *run, CpuTime process);
/* Warns of time that is missing from a run, though from none of its processes alone. */
void check_cpu_time(CpuTime run, double rate, const char *name, Diagnostics *diagnostics);

/* `cause` is as in Recording. */
void check_unmapped(const Findings *findings, const char *cause, const char *name,
                    Diagnostics *diagnostics);
