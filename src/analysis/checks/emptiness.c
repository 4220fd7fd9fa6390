#include "analysis/checks/emptiness.h"

#include "base/text.h"

static bool has_instrumented_module(const Profile *profile)
{
    FOR_EACH (module, &profile->modules)
        if (module->counts_calls)
            return true;
    return false;
}

static void explain_no_samples(const Profile *profile, const WriterHints *hints,
                               const Diagnostics *known, Diagnostics *diagnostics)
{
    const Clock *clock = profile->clocks.items;
    if (!profile_has_time(profile))
        diagnose(diagnostics, DIAG_NO_SAMPLES,
                 "the profile has no histogram, so it holds no times");
    else if (diagnostics_find(known, DIAG_UNSAMPLED_CODE))
        diagnose(diagnostics, DIAG_NO_SAMPLES,
                 "the profile has no samples: the run was short, or %s",
                 diagnostics_find(known, DIAG_UNSAMPLED_CODE)->message);
    else if (hints->is_firmware)
        diagnose(diagnostics, DIAG_NO_SAMPLES,
                 "the profile has no samples: the timer that takes them did not run, its interrupt "
                 "was masked, or the histogram was saved before it was filled");
    else if (clock->sampling != SAMPLED_AT_RATE)
        diagnose(
            diagnostics, DIAG_NO_SAMPLES,
            "the profile has no samples; give the program more work, or profile it for longer");
    else if (profile->has_stacks)
        diagnose(
            diagnostics, DIAG_NO_SAMPLES,
            "the profile has no samples: the run used less CPU time than one sample's %g %s, or it "
            "was asleep or waiting; give it more work",
            1 / clock->rate, clock->unit);
    else
        diagnose(
            diagnostics, DIAG_NO_SAMPLES,
            "the profile has no samples: the run spent under %g %s in the program's own code. It "
            "was short, or asleep, or inside shared libraries%s; give it more work, or use "
            "'anyprof record', which sees libraries",
            1 / clock->rate, clock->unit,
            diagnostics_find(known, DIAG_LIBRARY_CALLS) ? " (it did call into one)" : "");
}

static void explain_no_arcs(const Profile *profile, const WriterHints *hints,
                            const Diagnostics *known, Diagnostics *diagnostics)
{
    if (diagnostics_find(known, DIAG_LIBRARY_CALLS))
        diagnose(
            diagnostics, DIAG_NO_ARCS,
            "the profile's only calls lead into a library built with -pg; name it with --library");
    else if (has_instrumented_module(profile))
        diagnose(
            diagnostics, DIAG_NO_ARCS,
            "the profile has no calls, though the program has code compiled with -pg: what ran was "
            "inlined into main or compiled without -pg; try -fno-inline%s",
            hints->lost_calls ? hints->lost_calls : "");
    else
        diagnose(
            diagnostics, DIAG_NO_ARCS,
            "the profile has no calls: -pg was missing when the program was compiled; give it to "
            "the compiler as well as to the linker");
}

void check_profile(const Profile *profile, const WriterHints *hints, const Diagnostics *known,
                   Diagnostics *diagnostics)
{
    if (!profile->samples.count)
        explain_no_samples(profile, hints, known, diagnostics);
    if (!profile->calls.count && profile->counts_calls && !profile->has_stacks &&
        (!hints->is_firmware || has_instrumented_module(profile)))
        explain_no_arcs(profile, hints, known, diagnostics);
    if (profile->has_stacks && profile->lacks_stacks)
        diagnose(diagnostics, DIAG_MIXED_INPUTS,
                 "only some of the profiles have stacks, so inclusive time is estimated from call "
                 "counts for all; report the two kinds apart to have it measured");
}
