#include "analysis/select/narrow.h"

#include <regex.h>

#include "analysis/select/narrow_choice.h"
#include "base/numbers.h"
#include "names/name_parts.h"

#define LEFT_OUT "<left out>"

static bool matches(const regex_t *regex, const Function *function, Output *scratch)
{
    if (regexec(regex, function->name, 0, NULL, 0) == 0)
        return true;
    if (function->symbol != function->name && regexec(regex, function->symbol, 0, NULL, 0) == 0)
        return true;
    scratch->length = 0;
    put_bare_name(scratch, function->name);
    return regexec(regex, output_text(scratch), 0, NULL, 0) == 0;
}

static bool mark_matches(const Profile *profile, const char *pattern, Mark mark, uint8_t *marks,
                         Diagnostics *diagnostics, Error *error)
{
    const char *option = mark == MARK_FOCUSED ? "--focus" : "--ignore";
    if (!pattern)
        return true;
    if (!*pattern)
        return FAIL(error, "%s needs a regular expression, but it is empty", option);
    regex_t regex;
    int failure = regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB);
    if (failure) {
        char reason[128];
        regerror(failure, &regex, reason, sizeof reason);
        return FAIL(error,
                    "%s=%s is not a regular expression (%s); put a backslash before any of "
                    "( [ { * + ? that stands for itself",
                    option, pattern, reason);
    }
    CLEANUP(output_free) Output scratch = {0};
    bool has_match = false;
    for (size_t i = 0; i < profile->functions.count; i++) {
        const Function *function = &profile->functions.items[i];
        if (function->is_used && matches(&regex, function, &scratch)) {
            marks[i] |= mark;
            has_match = true;
        }
    }
    regfree(&regex);
    if (!has_match)
        diagnose(
            diagnostics, DIAG_NO_MATCH,
            "%s=%s matches no function that has samples or calls; it may have been inlined, and "
            "--format=csv lists the names",
            option, pattern);
    return true;
}

/* One function's samples at one rate. */
typedef struct {
    uint64_t whole, kept;
} Portion;

static uint64_t rate_key(double rate)
{
    uint64_t key;
    memcpy(&key, &rate, sizeof key);
    return key;
}

/* Stacks are not kept by process, so each process loses the same part of a function's time.
 * Returns whether that was ever a guess. */
static bool narrow_processes(Profile *profile, const uint8_t *marks, const bool *stays)
{
    CLEANUP(pair_map_free) PairMap places = {0};
    AUTO_FREE Portion *portions = allocate(profile->samples.count, sizeof *portions);
    for (uint32_t i = 0; i < profile->samples.count; i++) {
        const Sample *sample = &profile->samples.items[i];
        uint32_t *place = pair_map_slot(
            &places, profile->locations.items[sample->location].function, rate_key(sample->rate));
        *place = SMALLER(*place, i);
        portions[*place].whole += sample->ticks;
        portions[*place].kept += stays[i] ? sample->ticks : 0;
    }
    bool has_guessed = false;
    FOR_EACH (process, &profile->processes) {
        size_t count = 0;
        process->ticks = 0;
        FOR_EACH (figure, &process->figures) {
            uint32_t place = pair_map_get(&places, figure->function, rate_key(process->rate));
            Portion *left = place == NO_INDEX ? &(Portion){0} : &portions[place];
            uint64_t ticks = SMALLER(figure->ticks, left->whole);
            figure->ticks = ticks ? multiply_divide(ticks, left->kept, left->whole) : 0;
            has_guessed |= ticks && ticks < left->whole && left->kept && left->kept < left->whole;
            *left = (Portion){left->whole - ticks, left->kept - figure->ticks};
            process->ticks += figure->ticks;
            if (marks[figure->function] & (MARK_KEPT | MARK_CALLER) &&
                (figure->ticks || figure->calls))
                process->figures.items[count++] = *figure;
        }
        process->figures.count = count;
    }
    return has_guessed;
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

static void narrow_calls(Profile *profile, const uint8_t *marks)
{
    AUTO_FREE Call *calls = profile->calls.items;
    size_t count = profile->calls.count;
    memset(&profile->calls, 0, sizeof profile->calls);
    for (size_t i = 0; i < count; i++) {
        Call call = calls[i];
        unsigned caller = marks[profile->locations.items[call.site].function];
        unsigned callee = marks[call.callee];
        if (!(callee & (MARK_KEPT | MARK_CALLER)))
            continue;
        if (!(caller & MARK_KEPT) && !(caller & callee & MARK_CALLER))
            call.site = left_out_location(profile);
        profile_add_call(profile, call);
    }
}

static void narrow_samples_and_blocks(Profile *profile, const uint8_t *marks, const bool *stays)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->samples.count; i++)
        if (stays[i])
            profile->samples.items[count++] = profile->samples.items[i];
    profile->samples.count = count;
    count = 0;
    FOR_EACH (block, &profile->blocks)
        if (marks[profile->locations.items[block->location].function] & MARK_KEPT)
            profile->blocks.items[count++] = *block;
    profile->blocks.count = count;
}

static void drop_unused_stacks(Profile *profile)
{
    Stack *stacks = profile->stacks.items;
    AUTO_FREE uint32_t *moved = allocate_indexes(profile->stacks.count);
    FOR_EACH (sample, &profile->samples)
        for (uint32_t at = sample->stack; at != NO_INDEX && moved[at]; at = stacks[at].caller)
            moved[at] = 0;
    uint32_t count = 0;
    for (size_t i = 0; i < profile->stacks.count; i++) {
        if (moved[i] == NO_INDEX)
            continue;
        uint32_t caller = stacks[i].caller;
        stacks[count] = (Stack){stacks[i].location, caller == NO_INDEX ? caller : moved[caller]};
        moved[i] = count++;
    }
    profile->stacks.count = count;
    FOR_EACH (sample, &profile->samples)
        if (sample->stack != NO_INDEX)
            sample->stack = moved[sample->stack];
}

static void drop_unused_locations(Profile *profile)
{
    AUTO_FREE Location *old = profile->locations.items;
    memset(&profile->locations, 0, sizeof profile->locations);
    profile_drop_index(profile);
    FOR_EACH (sample, &profile->samples)
        sample->location = profile_location(profile, old[sample->location]);
    FOR_EACH (stack, &profile->stacks)
        stack->location = profile_location(profile, old[stack->location]);
    FOR_EACH (call, &profile->calls)
        call->site = profile_location(profile, old[call->site]);
    FOR_EACH (block, &profile->blocks)
        block->location = profile_location(profile, old[block->location]);
}

static double program_time(const Profile *profile)
{
    double time = 0;
    FOR_EACH (sample, &profile->samples) {
        uint32_t function = profile->locations.items[sample->location].function;
        if (!profile_is_overhead(profile, &profile->functions.items[function]))
            time += ticks_to_time(sample->ticks, sample->rate);
    }
    return time;
}

static void explain(const Profile *profile, const char *focus, const char *ignore, double before,
                    Diagnostics *diagnostics)
{
    double left_out = before - program_time(profile);
    const char *caveat = profile->calls.count ? ", but call counts are of the whole run" : "";
    if (!profile_is_measured(profile))
        caveat = ". With no stacks, a function keeps all its time even if some of its callers are "
                 "left out";
    diagnose(diagnostics, DIAG_NARROWED,
             "%s%s%s%s%s left out %.2f of %.2f %s (%.1f%%); shares are of the rest%s",
             focus ? "--focus=" : "", focus ? focus : "", focus && ignore ? " and " : "",
             ignore ? "--ignore=" : "", ignore ? ignore : "", left_out, before, profile->unit,
             before > 0 ? 100 * left_out / before : 0, caveat);
}

bool profile_narrow(Profile *profile, const char *focus, const char *ignore,
                    Diagnostics *diagnostics, Error *error)
{
    if (!focus && !ignore)
        return true;
    AUTO_FREE uint8_t *marks = allocate(profile->functions.count, sizeof *marks);
    if (!mark_matches(profile, focus, MARK_FOCUSED, marks, diagnostics, error) ||
        !mark_matches(profile, ignore, MARK_IGNORED, marks, diagnostics, error))
        return false;
    AUTO_FREE bool *stays = narrow_choose(profile, marks, focus);
    for (size_t i = 0; i < profile->functions.count; i++)
        profile->functions.items[i].is_only_caller = !(marks[i] & MARK_KEPT);

    double before = program_time(profile);
    bool has_guessed = narrow_processes(profile, marks, stays);
    narrow_samples_and_blocks(profile, marks, stays);
    narrow_calls(profile, marks);
    drop_unused_stacks(profile);
    drop_unused_locations(profile);
    size_t first_note = diagnostics->count;
    explain(profile, focus, ignore, before, diagnostics);
    if (has_guessed)
        diagnose(
            diagnostics, DIAG_NARROWED,
            "stacks are not kept by process, so figures by process are estimates: each lost the "
            "same share of a function's time");
    diagnostics_make_lasting(diagnostics, first_note);
    return profile_finish(profile, false, error);
}
