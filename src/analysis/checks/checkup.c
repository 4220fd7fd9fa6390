#include "analysis/checks/checkup.h"

#include <math.h>

#include "base/text.h"

enum { USUAL_BIN_WIDTH = 4 };

/* What the C library's own profiler cannot see. Once is enough for any number of processes. */
static void check_runtime_limits(const Recording *recording, const Image *program,
                                 Diagnostics *diagnostics)
{
    if (!recording->histograms.count || recording->mappings.count ||
        diagnostics_find(diagnostics, DIAG_LIBRARY_TIME) ||
        diagnostics_find(diagnostics, DIAG_THREADS))
        return;
    if (image_uses_libraries(program) && program->kind != IMAGE_LIBRARY)
        diagnose(diagnostics, DIAG_LIBRARY_TIME,
                 "time in shared libraries, and time spent waiting, is not in the profile; "
                 "'anyprof record' covers the libraries");
    if (recording->arcs.count && !recording->has_exact_counts && image_starts_threads(program))
        diagnose(
            diagnostics, DIAG_THREADS,
            "the program can start threads, and the C library loses calls that they make at the "
            "same moment, so counts may be too low; 'anyprof record' counts them all");
}

/* A counter that has wrapped looks like any other, so this can only go by those that come near. */
static void check_counters(const Recording *recording, const Findings *findings,
                           Diagnostics *diagnostics)
{
    if (findings->has_full_bin)
        diagnose(diagnostics, DIAG_FULL_BIN,
                 "a histogram bin is full at 65,535 samples, so the time of the hottest code is a "
                 "lower bound and all percentages are off; sample more slowly, or for less time");
    FOR_EACH (histogram, &recording->histograms) {
        uint64_t total = 0, largest = 0;
        FOR_EACH (bin, &histogram->bins) {
            total += bin->count;
            largest = bin->count > largest ? bin->count : largest;
        }
        if (total > UINT16_MAX / 2 && largest < UINT16_MAX)
            diagnose(
                diagnostics, DIAG_BIN_WRAP,
                "the run was long, and a histogram bin wraps to 0 after 65,535 samples, so the "
                "hottest code may have lost time; compare the total with the run's CPU time");
    }
    bool comes_near = false;
    FOR_EACH (arc, &recording->arcs)
        comes_near |= arc->count > UINT32_MAX / 4 && arc->count <= UINT32_MAX;
    if (comes_near && recording->histograms.count)
        diagnose(diagnostics, DIAG_COUNT_WRAP,
                 "some call sites have over a billion calls, and a count wraps to 0 after "
                 "4,294,967,295, so the largest counts may be too low");
}

static void check_symbols(const Image *program, const Findings *findings, Diagnostics *diagnostics)
{
    if (findings->unknown_ticks == 0 && !findings->unknown_calls)
        return;
    if (program->is_stripped && !program->has_symbol_list)
        diagnose(
            diagnostics, DIAG_STRIPPED,
            "%s is stripped, so its functions are shown by address; name the unstripped build, or "
            "give its debug file's folder with --debug-dir",
            program->path);
    else
        diagnose(diagnostics, DIAG_UNKNOWN_CODE,
                 "some code in %s has no symbol, and is shown by address", program->path);
}

static void check_attribution(const Findings *findings, const char *name, Diagnostics *diagnostics)
{
    if (findings->bin_width > 2 * USUAL_BIN_WIDTH && findings->shared_ticks > findings->ticks / 10)
        diagnose(
            diagnostics, DIAG_COARSE_BINS,
            "%s has bins of %.0f bytes, and %.0f%% of its samples are in bins that hold several "
            "functions, which share them by size; a finer histogram would tell them apart",
            name, findings->bin_width, 100 * findings->shared_ticks / findings->ticks);
    if (findings->library_calls)
        diagnose(
            diagnostics, DIAG_LIBRARY_CALLS,
            "calls from the program into a library built with -pg are left out; name the library "
            "with --library to see them");
    if (findings->has_unsampled_code)
        diagnose(diagnostics, DIAG_UNSAMPLED_CODE,
                 "some functions that ran lie outside the histogram's range, so their time and the "
                 "calls that they make are missing; keep all code in one section, as with "
                 "-fno-reorder-functions, or give monstartup a wider range");
    if (findings->ambiguous_calls)
        diagnose(diagnostics, DIAG_AMBIGUOUS_CALLER,
                 "some call sites were recorded too coarsely to tell neighbouring functions apart; "
                 "their calls are given to the first");
}

void check_unmapped(const Findings *findings, const char *cause, const char *name,
                    Diagnostics *diagnostics)
{
    if (findings->unmapped_ticks > findings->ticks / 200)
        diagnose(diagnostics, DIAG_UNMAPPED_SAMPLES,
                 "%s: %.0f%% of the samples are in no file that the profile lists, and have no "
                 "names; probably %s",
                 name, 100 * findings->unmapped_ticks / findings->ticks,
                 cause ? cause
                       : "they are in code that was compiled as the program ran, which names "
                         "itself in /tmp/perf-PID.map under node --perf-basic-prof, java "
                         "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, or "
                         "DOTNET_PerfMapEnabled=1");
}

void check_recording(const Recording *recording, const Image *program, const Findings *findings,
                     const char *name, Diagnostics *diagnostics)
{
    if (recording->rate < recording->requested_rate)
        diagnose(
            diagnostics, DIAG_SAMPLING_RATE,
            "sampled at the kernel's %.0f Hz and not at %.0f Hz, since it refused a perf event; "
            "times are weighed accordingly",
            recording->rate, recording->requested_rate);
    if (!recording->has_exact_counts)
        check_counters(recording, findings, diagnostics);
    if (!recording->is_one_of_many)
        check_unmapped(findings, recording->unmapped_cause, name, diagnostics);
    check_attribution(findings, name, diagnostics);
    if (findings->program)
        check_symbols(findings->program, findings, diagnostics);
    if (program)
        check_runtime_limits(recording, program, diagnostics);
}

void add_cpu_time(CpuTime *run, CpuTime process)
{
    run->used += process.used;
    run->sampled += process.sampled;
    run->family += process.family;
    run->paused += process.paused;
    run->has_lost_child |= process.has_lost_child;
    run->knows_family |= process.knows_family;
}

void check_cpu_time(CpuTime run, double rate, const char *name, Diagnostics *diagnostics)
{
    if (diagnostics_find_gap(diagnostics, GAP_TIME | GAP_MISMATCH))
        return;
    if (run.has_lost_child && !run.knows_family)
        diagnose(diagnostics, DIAG_NOT_RECORDED,
                 "%s: a program was started with a cleared environment, so it was not recorded, "
                 "and its time is missing",
                 name);
    double used = fmax(run.used, run.family - run.paused);
    if (used <= 0 || used - run.sampled <= cpu_time_slack(run.sampled, rate))
        return;
    diagnose(
        diagnostics, DIAG_UNSAMPLED_TIME,
        "%s: %.2f of the run's %.2f seconds of CPU time are in no sample, mostly in %s; see LIMITS "
        "in anyprof-record(1)",
        name, used - run.sampled, used,
        run.used - run.sampled > used - run.used
            ? "processes that were too brief to be sampled"
            : "children that were not recorded, or in ending processes");
}
