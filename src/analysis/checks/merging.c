#include "analysis/checks/merging.h"

#include "base/text.h"

/* How many of each module's symbols the profile holds. The caller frees it. */
static uint32_t *count_symbols(const Profile *profile)
{
    uint32_t *counts = allocate(profile->modules.count, sizeof *counts);
    FOR_EACH (function, &profile->functions)
        counts[function->module] += !function->is_invented;
    return counts;
}

static void warn_of_builds(const Module *module, Diagnostics *diagnostics)
{
    diagnose(
        diagnostics, DIAG_DIFFERENT_BUILDS,
        "the inputs are of different builds of %s, so its functions may be listed once for each; "
        "to compare builds, use 'anyprof diff'",
        path_base(module->path));
}

/* Builds with no id can pass for one module. Their symbols then lie at more than one address. */
static void check_builds_without_id(const Profile *profile, Diagnostics *diagnostics)
{
    AUTO_FREE uint32_t *counts = count_symbols(profile);
    CLEANUP(pair_map_free) PairMap ranks = {0};
    FOR_EACH (function, &profile->functions) {
        const Module *module = &profile->modules.items[function->module];
        if (module->build_id || !function->symbol_rank)
            continue;
        uint32_t *seen = pair_map_slot(&ranks, function->module, function->symbol_rank);
        if (*seen != NO_INDEX || counts[function->module] > module->symbol_count)
            warn_of_builds(module, diagnostics);
        *seen = 1;
    }
}

void check_merged_profile(const Profile *profile, Diagnostics *diagnostics)
{
    CLEANUP(string_set_free) StringSet programs = {0};
    FOR_EACH (module, &profile->modules) {
        size_t known = programs.strings.count;
        if (module->is_program && string_set_add(&programs, path_base(module->path)) < known)
            warn_of_builds(module, diagnostics);
    }
    check_builds_without_id(profile, diagnostics);
    if (programs.strings.count > 1 && string_set_find(&programs, UNKNOWN_PROGRAM) != NO_INDEX)
        diagnose(
            diagnostics, DIAG_UNLIKE_INPUTS,
            "a text report has no addresses, so its functions are listed apart from those of the "
            "other inputs; to compare the two, use 'anyprof diff'");
}

static bool is_same_process(const Process *a, const Process *b)
{
    if (a->name != b->name || a->host != b->host || a->rank != b->rank ||
        a->figures.count != b->figures.count)
        return false;
    for (size_t i = 0; i < a->figures.count; i++) {
        const Figure *x = &a->figures.items[i], *y = &b->figures.items[i];
        if (x->function != y->function || x->ticks != y->ticks || x->calls != y->calls)
            return false;
    }
    return true;
}

void check_repeated_processes(const Profile *profile, Diagnostics *diagnostics)
{
    const Process *processes = profile->processes.items, *first = NULL;
    size_t count = 0;
    for (size_t i = 1; i < profile->processes.count; i++)
        if (processes[i].ticks && is_same_process(&processes[i - 1], &processes[i]) && !count++)
            first = &processes[i];
    if (count)
        diagnose(
            diagnostics, DIAG_REPEATED_PROCESS,
            "%s%s counted more than once; name each input once, and keep a merged snapshot apart "
            "from its parts",
            first->name, count > 1 ? " and others are" : " is");
}

void check_unused_functions(const Profile *profile, Diagnostics *diagnostics)
{
    AUTO_FREE uint32_t *counts = count_symbols(profile);
    for (size_t i = 0; i < profile->modules.count; i++)
        if (counts[i] < profile->modules.items[i].symbol_count)
            diagnose(diagnostics, DIAG_UNUSED_ABSENT,
                     "the snapshot leaves out unused functions; make it with -z to keep them");
}
