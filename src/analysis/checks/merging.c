#include "analysis/checks/merging.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "base/output.h"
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

static bool is_of_unknown_program(const Profile *profile, const Function *function)
{
    return text_equal(profile->modules.items[function->module].path, UNKNOWN_PROGRAM);
}

/* Once in a program that has no name, and once in one that has. A text report's C++ names are
 * demangled and match no symbol, but main does. */
static bool lists_function_twice(const Profile *profile)
{
    CLEANUP(string_set_free) StringSet symbols = {0};
    FOR_EACH (function, &profile->functions)
        if (!function->is_invented && is_of_unknown_program(profile, function))
            string_set_add(&symbols, function->symbol);
    FOR_EACH (function, &profile->functions)
        if (profile->modules.items[function->module].is_program &&
            !is_of_unknown_program(profile, function) &&
            string_set_find(&symbols, function->symbol) != NO_INDEX)
            return true;
    return false;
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
    if (programs.strings.count > 1 && lists_function_twice(profile))
        diagnose(
            diagnostics, DIAG_UNLIKE_INPUTS,
            "a text report or folded stacks do not name their program, so their functions are "
            "listed apart from those of the other inputs; to compare the two, use 'anyprof diff'");
}

static bool is_named_by_id(const Process *process)
{
    return process->file && strpbrk(path_base(process->file), "0123456789");
}

bool check_repeated_processes(const Profile *profile, Diagnostics *diagnostics, Error *error)
{
    if (profile->has_repeats)
        diagnose(diagnostics, DIAG_REPEATED_PROCESS,
                 "some processes are in the inputs more than once, and each is counted once");
    CLEANUP(pair_map_free) PairMap pooled = {0};
    FOR_EACH (process, &profile->processes)
        if (process->is_pooled && is_named_by_id(process))
            *pair_map_slot(&pooled, (uintptr_t)process->file, (uintptr_t)process->host) = 0;
    FOR_EACH (process, &profile->processes)
        if (!process->is_pooled &&
            pair_map_get(&pooled, (uintptr_t)process->file, (uintptr_t)process->host) != NO_INDEX)
            return FAIL(error,
                        "%s is in a snapshot of version 1 too, which does not keep it apart from "
                        "the rest; name either the snapshot or its parts",
                        process->file);
    return true;
}

/* Ranks come in order. A few that were named one by one are a choice, not a run. */
void check_ranks(const Profile *profile, bool is_whole_run, Diagnostics *diagnostics)
{
    enum { MOST_LISTED = 8 };
    CLEANUP(output_free) Output list = {0};
    uint64_t present = 0, missing = 0, next = 0, end = 0;
    FOR_EACH (process, &profile->processes)
        end = process->has_rank
                  ? LARGER(end, LARGER((uint64_t)process->rank + 1, process->rank_count))
                  : end;
    for (size_t i = 0; i <= profile->processes.count && next < end; i++) {
        const Process *process = i < profile->processes.count ? &profile->processes.items[i] : NULL;
        uint64_t rank = process && process->has_rank ? process->rank : end;
        if (rank < next)
            continue;
        for (uint64_t absent = next; absent < rank && missing + absent - next < MOST_LISTED;
             absent++)
            put_format(&list, "%s%" PRIu64, list.length ? ", " : "", absent);
        missing += rank - next;
        present += rank < end;
        next = rank + 1;
    }
    if (missing && !profile->selection && present > (is_whole_run ? 1 : 2))
        diagnose(diagnostics, DIAG_MISSING_RANK,
                 "%" PRIu64 " of %" PRIu64
                 " ranks ha%s no profile here (%s%s), so the totals lack their work",
                 missing, end, missing == 1 ? "s" : "ve", output_text(&list),
                 missing > MOST_LISTED ? ", ..." : "");
}

void check_unused_functions(const Profile *profile, Diagnostics *diagnostics)
{
    AUTO_FREE uint32_t *counts = count_symbols(profile);
    for (size_t i = 0; i < profile->modules.count; i++)
        if (counts[i] < profile->modules.items[i].symbol_count)
            diagnose(diagnostics, DIAG_UNUSED_ABSENT,
                     "the snapshot leaves out unused functions; make it with -z to keep them");
}
