#include "driver/diff_sides.h"

#include "base/text.h"

static bool open_side(Sides *sides, Side side, Error *error)
{
    const SideOptions *options = &sides->options;
    size_t first = side == SIDE_BASE ? 0 : options->base_count;
    size_t end = side == SIDE_BASE ? options->base_count : options->operands.count;
    Inputs *inputs = &sides->inputs[side];
    *inputs = (Inputs){
        .options = options->input, .console = sides->console, .other_side = &sides->inputs[!side]};
    if (!inputs_open(inputs, options->operands.items + first, end - first, error))
        return false;
    return inputs->operands.profiles.count ||
           FAIL(error,
                "%s is an executable, and its side has no profile; name both, as in 'anyprof diff "
                "old/program old/gmon.out --vs new/program new/gmon.out'",
                options->operands.items[first]);
}

/* A comparison has no inclusive times, and follows calls only to narrow. */
static bool is_beside_the_point(const Diagnostic *diagnostic, const InputOptions *options)
{
    return !selection_narrows(&options->selection) && diagnostic->gaps == GAP_STACKS;
}

/* A note is told of the first trial that has it, since the others would say much the same. */
static bool pass_on(Sides *sides, const Diagnostics *found, const char *trial, Error *error)
{
    Diagnostics *all = &sides->console->diagnostics;
    bool is_gated = compare_has_gate(&sides->options.compare);
    unsigned gaps_that_fail = (is_gated ? GAP_TIME | GAP_MIXTURE : 0) |
                              (isnan(sides->options.compare.calls_threshold) ? 0 : GAP_CALLS);
    if (is_gated && selection_narrows(&sides->options.input->selection))
        gaps_that_fail |= GAP_STACKS;
    FOR_EACH (item, found) {
        AUTO_FREE char *message = strstr(item->message, trial) && strlen(trial) > 2
                                      ? copy_string(item->message)
                                      : format_string("%s: %s", trial, item->message);
        if (item->gaps & (GAP_MISMATCH | GAP_UNLIKE) &&
            (is_gated || !sides->options.input->allows_mismatch))
            return FAIL(error, "%s [%s]", message, item->code);
        if (item->gaps & gaps_that_fail)
            return FAIL(error, "the gate needs whole profiles: %s [%s]", message, item->code);
        if (item->kind == DIAG_NO_MATCH || is_beside_the_point(item, sides->options.input))
            continue;
        if (item->severity == SEVERITY_WARNING || !diagnostics_find(all, item->kind))
            diagnostics_add(all, (Diagnostic){item->kind, item->code, item->severity, item->gaps,
                                              message, false});
    }
    return true;
}

/* A pattern may well match on one side only, or only in the trials that happened to sample it. */
static void track_unmatched(Sides *sides, const Diagnostics *found)
{
    Diagnostics still = {0};
    FOR_EACH (item, found)
        if (item->kind == DIAG_NO_MATCH &&
            (!sides->loaded ||
             string_set_find(&sides->unmatched.messages, item->message) != NO_INDEX))
            diagnostics_add(&still, *item);
    diagnostics_free(&sides->unmatched);
    sides->unmatched = still;
    sides->loaded++;
}

static bool load_operand(Sides *sides, Side side, const Operand *operand, Error *error)
{
    const SideOptions *options = &sides->options;
    Diagnostics *diagnostics = &sides->console->diagnostics;
    CLEANUP(profile_free) Profile profile = {0};
    if (!inputs_load(&sides->inputs[side], operand, 1, &profile, error))
        return strstr(error->message, operand->path) ? false
                                                     : FAIL_WITHIN(error, "%s", operand->path);
    if (sides->inputs[side].saved_count && input_options_need_originals(options->input))
        return FAIL(error,
                    "%s is a snapshot or a saved report, but -c, -a and -S need the executable and "
                    "its raw profiles",
                    operand->path);
    TrialSource source = {.name = operand->path,
                          .side = side,
                          .splits_processes = options->splits_processes,
                          .is_text = diagnostics_find(diagnostics, DIAG_TEXT_REPORT),
                          .lacks_callers = diagnostics_find(diagnostics, DIAG_NO_CALL_GRAPH),
                          .had_samples = sides->inputs[side].had_samples,
                          .had_calls = sides->inputs[side].had_calls};
    return trials_add(&sides->trials, &profile, &source, error);
}

/* Loading speaks of "the profile", so what it says is set apart and then given the trial's name. */
static bool load_trial(Sides *sides, Side side, const Operand *operand, Error *error)
{
    Diagnostics *diagnostics = &sides->console->diagnostics, earlier = *diagnostics;
    *diagnostics = (Diagnostics){0};
    bool is_loaded = load_operand(sides, side, operand, error);
    CLEANUP(diagnostics_free) Diagnostics found = *diagnostics;
    *diagnostics = earlier;
    if (!is_loaded) {
        diagnostics_append(diagnostics, &found, NULL);
        return false;
    }
    track_unmatched(sides, &found);
    return pass_on(sides, &found, operand->path, error);
}

bool sides_load(Sides *sides, Error *error)
{
    if (!open_side(sides, SIDE_BASE, error) || !open_side(sides, SIDE_NEW, error))
        return false;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        FOR_EACH (operand, &sides->inputs[side].operands.profiles)
            if (!load_trial(sides, side, operand, error))
                return false;
        FOR_EACH (path, &sides->inputs[side].paths_read)
            ARRAY_PUSH(&sides->paths_read, *path);
    }
    diagnostics_append(&sides->console->diagnostics, &sides->unmatched, NULL);
    return true;
}

void sides_free(Sides *sides)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        inputs_free(&sides->inputs[side]);
    trials_free(&sides->trials);
    ARRAY_FREE(&sides->paths_read);
    diagnostics_free(&sides->unmatched);
}
