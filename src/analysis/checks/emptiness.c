#include "analysis/checks/emptiness.h"

#include "base/text.h"

static bool has_instrumented_module(const Profile *profile)
{
    FOR_EACH (module, &profile->modules)
        if (module->counts_calls)
            return true;
    return false;
}

/* Clang does not pass the caller's address to glibc's _mcount there. */
static bool is_for_aarch64_elf(const Profile *profile)
{
    const Module *program = profile_main_module(profile);
    return program && text_compare(program->arch, "aarch64") == 0 &&
           text_compare(program->format, "elf") == 0;
}

static void explain_no_samples(const Profile *profile, Diagnostics *diagnostics)
{
    if (!profile->has_time)
        diagnose(diagnostics, DIAG_NO_SAMPLES,
                 "the profile has no histogram, so it holds no times");
    else if (diagnostics_find(diagnostics, DIAG_UNSAMPLED_CODE))
        diagnose(diagnostics, DIAG_NO_SAMPLES,
                 "the profile has no samples: the run was short, or %s",
                 diagnostics_find(diagnostics, DIAG_UNSAMPLED_CODE)->message);
    else if (profile->has_stacks)
        diagnose(
            diagnostics, DIAG_NO_SAMPLES,
            "the profile has no samples: the run used less CPU time than one sample's %g %s, or it "
            "was asleep or waiting; give it more work",
            1 / profile->rate, profile->unit);
    else
        diagnose(
            diagnostics, DIAG_NO_SAMPLES,
            "the profile has no samples: the run spent under %g %s in the program's own code. It "
            "was short, or asleep, or inside shared libraries%s; give it more work, or use "
            "'anyprof record', which sees libraries",
            1 / profile->rate, profile->unit,
            diagnostics_find(diagnostics, DIAG_LIBRARY_CALLS) ? " (it did call into one)" : "");
}

static void explain_no_arcs(const Profile *profile, Diagnostics *diagnostics)
{
    if (diagnostics_find(diagnostics, DIAG_LIBRARY_CALLS))
        diagnose(
            diagnostics, DIAG_NO_ARCS,
            "the profile's only calls lead into a library built with -pg; name it with --library");
    else if (has_instrumented_module(profile))
        diagnose(
            diagnostics, DIAG_NO_ARCS,
            "the profile has no calls, though the program has code compiled with -pg: what ran was "
            "inlined into main or compiled without -pg; try -fno-inline%s",
            is_for_aarch64_elf(profile) ? ". On AArch64, glibc also loses the calls of code from "
                                          "Clang; use GCC or 'anyprof record'"
                                        : "");
    else
        diagnose(
            diagnostics, DIAG_NO_ARCS,
            "the profile has no calls: -pg was missing when the program was compiled; give it to "
            "the compiler as well as to the linker");
}

void check_profile(const Profile *profile, Diagnostics *diagnostics)
{
    if (!profile->samples.count)
        explain_no_samples(profile, diagnostics);
    if (!profile->calls.count && profile->counts_calls && !profile->has_stacks)
        explain_no_arcs(profile, diagnostics);
    if (profile->has_stacks && profile->lacks_stacks)
        diagnose(diagnostics, DIAG_MIXED_INPUTS,
                 "only some of the profiles have stacks, so inclusive time is estimated from call "
                 "counts for all; report the two kinds apart to have it measured");
}
