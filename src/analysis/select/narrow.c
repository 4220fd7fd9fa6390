/* --focus and --ignore. */
#include "analysis/select/steps.h"

#include "analysis/select/narrow_choice.h"
#include "analysis/select/pattern.h"
#include "base/text.h"
#include "model/profile_names.h"

#define LEFT_OUT "<left out>"

/* Not the program, whose name is often that of a function too. */
static bool mark_pattern(const Profile *profile, const Pattern *pattern, Mark mark, uint8_t *marks)
{
    AUTO_FREE bool *is_named = allocate(profile->modules.count, sizeof *is_named);
    for (size_t i = 0; i < profile->modules.count; i++)
        is_named[i] = !profile->modules.items[i].is_program &&
                      pattern_names_file(pattern, profile->modules.items[i].path);
    bool has_match = false;
    for (size_t i = 0; i < profile->functions.count; i++) {
        const Function *function = &profile->functions.items[i];
        if (!function->is_used)
            continue;
        Subject subject = function_subject(profile, (uint32_t)i);
        /* The library first, or "libc" would find __libc_start_main, which is on every stack. */
        unsigned found = is_named[function->module]                  ? mark << BY_LIBRARY
                         : pattern_finds_function(pattern, &subject) ? mark
                                                                     : 0;
        marks[i] |= found;
        has_match |= found != 0;
    }
    return has_match;
}

static bool mark_matches(const Profile *profile, const StringArray *texts, Mark mark,
                         uint8_t *marks, Diagnostics *diagnostics, Error *error)
{
    const char *option = mark == MARK_FOCUSED ? "--focus" : "--ignore";
    FOR_EACH (text, texts) {
        CLEANUP(pattern_free) Pattern pattern;
        pattern_compile(&pattern, *text);
        if (mark_pattern(profile, &pattern, mark, marks))
            continue;
        if (!pattern_check(&pattern, option, error))
            return false;
        diagnose(diagnostics, DIAG_NO_MATCH,
                 "%s=%s matches no function or library that has samples or calls; it may have been "
                 "inlined, and "
                 "--format=csv lists the names",
                 option, *text);
    }
    return true;
}

/* Without stacks a function keeps all its time or none, in every process alike. */
static void narrow_pooled_processes(Profile *profile, const uint8_t *marks)
{
    FOR_EACH (process, &profile->processes) {
        process->lacks_figures |= process->is_pooled && profile_has_stacks(profile);
        FOR_EACH (figure, &process->figures)
            figure->weight = marks[figure->function] & MARK_KEPT ? figure->weight : 0;
        KEEP_WHERE(&process->figures, !process->lacks_figures &&
                                          marks[item->function] & (MARK_KEPT | MARK_CALLER) &&
                                          (item->weight || item->calls));
    }
}

static uint32_t left_out_location(Profile *profile)
{
    uint32_t function = profile_function(profile, (Function){.symbol = LEFT_OUT,
                                                             .name = LEFT_OUT,
                                                             .address = NO_ADDRESS,
                                                             .is_invented = true});
    profile->functions.items[function].is_only_caller = true;
    return profile_location(profile, (Location){NO_ADDRESS, function, NO_INDEX, NO_ADDRESS});
}

/* Where stacks divide a function's time, its calls must be divided alike, or else not be shown. */
static void divide_calls(Profile *profile, const uint8_t *marks, bool has_focus, bool *stays)
{
    AUTO_FREE CallsKept *kept = narrow_choose_calls(profile, marks, has_focus);
    Function *functions = profile->functions.items;
    for (size_t i = 0; i < profile->calls.count; i++)
        functions[profile->calls.items[i].callee].has_unknown_calls |=
            kept[i] == CALLS_UNKNOWN && profile->calls.items[i].count;
    for (size_t i = 0; i < profile->calls.count; i++)
        stays[i] =
            kept[i] == CALLS_ALL && !functions[profile->calls.items[i].callee].has_unknown_calls;
}

static void narrow_calls(Profile *profile, const uint8_t *marks, const bool *stays)
{
    AUTO_FREE Call *calls = profile->calls.items;
    size_t count = profile->calls.count;
    AUTO_FREE uint32_t *places = allocate_indexes(count);
    memset(&profile->calls, 0, sizeof profile->calls);
    for (size_t i = 0; i < count; i++) {
        Call call = calls[i];
        unsigned caller = marks[function_at(profile, call.site)], callee = marks[call.callee];
        if (!stays[i] || !(callee & (MARK_KEPT | MARK_CALLER)))
            continue;
        if (!(caller & MARK_KEPT) && !(caller & callee & MARK_CALLER))
            call.site = left_out_location(profile);
        places[i] = profile_add_call(profile, call);
    }
    KEEP_WHERE(&profile->track_calls, (item->call = places[item->call]) != NO_INDEX);
    /* A call's cost may hold what is now left out, so the rest is estimated. */
    ARRAY_FREE(&profile->call_costs);
    profile->has_call_costs = false;
}

bool select_functions(Profile *profile, const SampleSelection *selection, Diagnostics *diagnostics,
                      Error *error)
{
    if (!selection_narrows(selection))
        return true;
    AUTO_FREE uint8_t *marks = allocate(profile->functions.count, sizeof *marks);
    if (!mark_matches(profile, &selection->focus, MARK_FOCUSED, marks, diagnostics, error) ||
        !mark_matches(profile, &selection->ignore, MARK_IGNORED, marks, diagnostics, error))
        return false;
    AUTO_FREE bool *call_stays = allocate(profile->calls.count, sizeof *call_stays);
    memset(call_stays, true, profile->calls.count);
    if (profile_has_stacks(profile) && profile->calls.count)
        divide_calls(profile, marks, selection->focus.count, call_stays);
    AUTO_FREE bool *stays = narrow_choose(profile, marks, selection->focus.count);
    for (size_t i = 0; i < profile->functions.count; i++)
        profile->functions.items[i].is_only_caller = !(marks[i] & MARK_KEPT);
    if (selection->focus.count)
        note_work_meanwhile(profile, stays, diagnostics);
    narrow_pooled_processes(profile, marks);
    KEEP_WHERE(&profile->samples, stays[item - profile->samples.items]);
    KEEP_WHERE(&profile->blocks, marks[function_at(profile, item->location)] & MARK_KEPT);
    narrow_calls(profile, marks, call_stays);
    return true;
}
