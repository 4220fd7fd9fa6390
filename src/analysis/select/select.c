#include "analysis/select/steps.h"

#include "base/output.h"
#include "base/text.h"

void forget_call_counts(Profile *profile)
{
    ARRAY_FREE(&profile->calls);
    ARRAY_FREE(&profile->track_calls);
    ARRAY_FREE(&profile->call_costs);
    ARRAY_FREE(&profile->blocks);
    profile->counts_calls = profile->has_call_costs = false;
    FOR_EACH (module, &profile->modules)
        module->counts_calls = false;
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++)
        if ((at == text || at[-1] == ' ') && strchr(" ", at[strlen(word)]))
            return true;
    return false;
}

static void put_options(Output *out, const char *option, const char *const *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *word = format_string("--%s=%s", option, values[i]);
        if (!has_word(output_text(out), word))
            put_format(out, "%s%s", out->length ? " " : "", word);
    }
}

/* The options that made a part, after those that an earlier selection had; NULL for none. */
static const char *describe(Profile *profile, const char *earlier, const SampleSelection *selection,
                            bool names_processes)
{
    CLEANUP(output_free) Output text = {0};
    put_text(&text, earlier ? earlier : "");
    put_options(&text, "process", selection->processes.items,
                names_processes ? selection->processes.count : 0);
    put_options(&text, "thread", selection->threads.items, selection->threads.count);
    put_options(&text, "during", &selection->window.text, selection->window.text != NULL);
    put_options(&text, "focus", selection->focus.items, selection->focus.count);
    put_options(&text, "ignore", selection->ignore.items, selection->ignore.count);
    return text.length ? profile_text(profile, output_text(&text)) : NULL;
}

/* The program's own amount by clock, as the metric is chosen only after the samples are. */
typedef ARRAY(double) Amounts;

static Amounts program_amounts(const Profile *profile)
{
    size_t count = profile->clocks.count;
    Amounts amounts = {allocate(count, sizeof *amounts.items), count, count};
    AUTO_FREE bool *is_overhead = allocate(profile->functions.count, sizeof *is_overhead);
    for (size_t i = 0; i < profile->functions.count; i++)
        is_overhead[i] = profile_is_overhead(profile, &profile->functions.items[i]);
    FOR_EACH (sample, &profile->samples)
        if (!is_overhead[function_at(profile, sample->location)])
            amounts.items[sample->clock] +=
                clock_amount(&profile->clocks.items[sample->clock], sample->weight);
    return amounts;
}

static double chosen_amount(const Profile *profile, const Amounts *amounts)
{
    double sum = 0;
    for (size_t i = 0; i < amounts->count; i++)
        sum += profile->clocks.items[i].scale > 0 ? amounts->items[i] : 0;
    return sum;
}

static const char *caveat(const Profile *profile, const SampleSelection *selection, bool had_calls)
{
    if (had_calls && !profile->counts_calls)
        return ". Calls were not counted by thread or time, and are left out";
    if (!selection_narrows(selection))
        return "";
    if (!profile_has_stacks(profile))
        return ". With no stacks, a function keeps all its time even if some of its callers are "
               "left out";
    return profile->calls.count ? ". Calls are left out where only some of a caller's were selected"
                                : "";
}

static void explain(Profile *profile, const SampleSelection *selection, double whole,
                    bool had_calls, Diagnostics *diagnostics)
{
    AUTO_ARRAY Amounts after = program_amounts(profile);
    double left_out = whole - chosen_amount(profile, &after);
    int decimals = metric_counts_events(&profile->metric) ? 0 : 2;
    size_t first = diagnostics->count;
    diagnose(diagnostics, DIAG_NARROWED,
             "%s left out %.*f of %.*f %s (%.1f%%); shares are of the rest%s",
             describe(profile, NULL, selection, true), decimals, left_out, decimals, whole,
             profile->metric.unit, whole > 0 ? 100 * left_out / whole : 0,
             caveat(profile, selection, had_calls));
    diagnostics_make_lasting(diagnostics, first);
}

static bool choose_metric(Profile *profile, const char *name, const Diagnostics *diagnostics,
                          Error *error)
{
    if (profile_choose_metric(profile, name, error))
        return true;
    const Diagnostic *why = diagnostics_find(diagnostics, DIAG_NO_WAITING);
    Error absence = *error;
    return why && FAIL(error, "%s. %s", absence.message, why->message);
}

bool profile_select(Profile *profile, const SampleSelection *selection, bool keeps_other_metrics,
                    Diagnostics *diagnostics, Error *error)
{
    bool cuts = selection_cuts(selection);
    AUTO_ARRAY Amounts before = cuts ? program_amounts(profile) : (Amounts){0};
    bool had_calls = profile->counts_calls && profile->calls.count;
    if (!select_tracks(profile, selection, error) ||
        !select_window(profile, &selection->window, error) ||
        !select_functions(profile, selection, diagnostics, error) ||
        !choose_metric(profile, selection->metric, diagnostics, error))
        return false;
    if (cuts) {
        explain(profile, selection, chosen_amount(profile, &before), had_calls, diagnostics);
        profile->selection = describe(profile, profile->selection, selection, true);
        FOR_EACH (process, &profile->processes)
            process->selection = describe(profile, process->selection, selection, false);
    }
    bool drops_metrics = !keeps_other_metrics && profile->other_samples.count;
    if (drops_metrics)
        ARRAY_FREE(&profile->other_samples);
    if (!cuts && !drops_metrics)
        return true;
    profile_drop_idle_code(profile);
    return profile_finish(profile, false, error);
}

void sample_selection_free(SampleSelection *selection)
{
    ARRAY_FREE(&selection->processes);
    ARRAY_FREE(&selection->threads);
    ARRAY_FREE(&selection->focus);
    ARRAY_FREE(&selection->ignore);
}
