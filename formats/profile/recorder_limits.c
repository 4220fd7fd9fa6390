#include "formats/profile/recorder_limits.h"

#include <inttypes.h>

#include "base/numbers.h"

static void explain_partial_stacks(const RecorderHeader *header, bool has_gaps,
                                   Recording *recording)
{
    const double longest_exec = 0.02; /* Perf events sample it too, with the old program's stack. */
    double partial = (double)header->partial_time / 1e9, sampled = recording->cpu.sampled;
    bool is_copied = header->flags & RECORDER_FROM_OUTSIDE;
    if (partial <=
        (is_copied ? LARGER(sampled / 20, longest_exec) : cpu_time_slack(sampled, recording->rate)))
        return;
    diagnose(&recording->diagnostics, DIAG_PARTIAL_STACKS,
             "the stacks of %.2f of %.2f seconds end early, so outer callers show too little time; "
             "%s",
             partial, sampled,
             is_copied
                 ? "perf events copy only the 32 KiB at the top of one stack, so for larger ones "
                   "have anyprof record start a dynamically linked build, without --duration"
             : has_gaps ? "there were too many different stacks to keep, so record a shorter "
                          "run or with a lower --frequency"
                        : "build with -fasynchronous-unwind-tables");
}

void recorder_explain_limits(const RecorderHeader *header, bool has_gaps, Recording *recording)
{
    Diagnostics *diagnostics = &recording->diagnostics;
    if (header->flags & RECORDER_INCOMPLETE) {
        diagnose(
            diagnostics, DIAG_INCOMPLETE_RECORDING,
            "recording stopped when this file could not grow, so times and counts are too low; "
            "make room and record again");
        return;
    }
    if (header->flags & RECORDER_REPLACED)
        diagnose(
            diagnostics, DIAG_NOT_RECORDED,
            "the command became another program, whose time is missing; to be recorded, that must "
            "inherit the environment and be neither static nor set-id");
    if (header->flags & RECORDER_OUTLIVED)
        diagnose(diagnostics, DIAG_NOT_RECORDED,
                 "a child ran on after the recording had ended with its parent, so the rest of its "
                 "time is missing; have the parent wait for it, or record it with --pid");
    if (header->flags & RECORDER_FROM_OUTSIDE)
        diagnose(diagnostics, DIAG_NO_WAITING,
                 "waiting was not recorded, since perf events tell only root where a thread "
                 "blocks; to see it, have anyprof record start a dynamically linked build, without "
                 "--duration");
    if (header->flags & RECORDER_UNWATCHED)
        diagnose(diagnostics, DIAG_NO_WAITING,
                 "waiting was not recorded, since the system refused the thread that watches for "
                 "it, and the process did not reach exit; see LIMITS in anyprof-record(1)");
    if (header->lost_samples)
        diagnose(diagnostics, DIAG_LOST_SAMPLES,
                 "the kernel dropped at least %" PRIu32
                 " of the run's samples, so times are too low; record with a lower --frequency",
                 header->lost_samples);
    double sampled = recording->cpu.sampled, used = recording->cpu.used;
    double slack = cpu_time_slack(sampled, recording->rate);
    if (used - sampled > slack)
        diagnose(diagnostics, DIAG_UNSAMPLED_TIME,
                 "%.2f of the process's %.2f seconds of CPU time are in no sample; see LIMITS in "
                 "anyprof-record(1)",
                 used - sampled, used);
    explain_partial_stacks(header, has_gaps, recording);
}
