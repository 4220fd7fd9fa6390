/* inputs_load, the way through: read and add up, finish, check, name, select. */
#include "driver/inputs.h"

#include "analysis/checks/merging.h"
#include "driver/loading.h"
#include "load/debug_advice.h"
#include "model/pieces.h"
#include "model/profile_names.h"

static bool finish(Profile *profile, const Loaded *loaded, const InputOptions *options,
                   Diagnostics *diagnostics, Error *error)
{
    if (!options->is_for_snapshot)
        profile_join_pieces(profile);
    if (options->binding.lines < LINES_OF_ALL_CODE)
        profile_drop_idle_code(profile);
    if (!profile_finish(profile, loaded->is_merged, error))
        return false;
    if (loaded->is_merged) {
        check_merged_profile(profile, diagnostics);
        diagnostics_sort(diagnostics, loaded->first_diagnostic);
    }
    diagnostics_make_lasting(diagnostics, 0);
    check_ranks(profile, loaded->has_folder, diagnostics);
    profile->has_lost_calls = diagnostics_find_gap(diagnostics, GAP_CALLS);
    return check_repeated_processes(profile, diagnostics, error);
}

static bool has_counted_calls(const Profile *profile)
{
    FOR_EACH (call, &profile->calls)
        if (call->count)
            return true;
    return false;
}

bool inputs_load(Inputs *inputs, const Operand *operands, size_t count, Profile *profile,
                 Error *error)
{
    const InputOptions *options = inputs->options;
    const SampleSelection *selection = &options->selection;
    Diagnostics *diagnostics = &inputs->console->diagnostics;
    Pooling shown = {.tracks = !options->needs_tracks && !options->needs_all,
                     .times = !options->needs_times};
    bool needs_times = selection->window.text || selection->focus.count;
    profile->pools =
        (Pooling){.tracks = shown.tracks && !selection_has_tracks(selection) && !needs_times,
                  .times = shown.times && !needs_times};

    Loaded loaded = {.first_diagnostic = diagnostics->count};
    if (!load_operands(inputs, operands, count, profile, &loaded, error) ||
        !finish(profile, &loaded, options, diagnostics, error))
        return false;
    if (inputs->only_observes)
        return true;
    CLEANUP(diagnostics_free) Diagnostics emptiness = {0};
    check_profile(profile, &loaded.hints, diagnostics, &emptiness);
    inputs->had_samples = profile->samples.count;
    inputs->had_calls = has_counted_calls(profile);
    if (!inputs->leaves_unnamed)
        profile_name_functions(profile, options->binding.style, options->binding.describes_unused);
    if (!inputs->leaves_unnamed && options->binding.style == DEMANGLE_AS_GNU)
        profile_add_toolchain_aliases(profile);
    if (!profile_select(profile, selection, options->needs_all, diagnostics, error))
        return false;
    diagnostics_append(diagnostics, &emptiness, NULL);
    shown.times |= profile->pools.times;
    profile_pool(profile, shown);
    if (options->binding.style != DEMANGLE_AS_GNU) /* gprof's layout shows no notes. */
        advise_on_unnamed_code(profile, diagnostics);
    return true;
}
