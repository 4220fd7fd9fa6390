#include "analysis/select/narrow_choice.h"

#include "base/text.h"

static unsigned library_marks(unsigned marks)
{
    return marks >> BY_LIBRARY;
}

/* The C library starts every thread, and does not for that reason take part in all it does. So a
 * library's frames count only once the stack has left the module that it starts in. */
static bool is_starting_frame(const Profile *profile, const bool *has_left, Stack frame)
{
    uint32_t module = profile->functions.items[function_at(profile, frame.location)].module;
    if (frame.caller == NO_INDEX)
        return true;
    const Stack *caller = &profile->stacks.items[frame.caller];
    const Function *outer = &profile->functions.items[function_at(profile, caller->location)];
    bool follows_entry = caller->caller == NO_INDEX &&
                         profile->modules.items[outer->module].is_program &&
                         text_equal(outer->symbol, "_start");
    return !has_left[frame.caller] && (outer->module == module || follows_entry);
}

/* Gives `mark` to the functions that calls lead to (or, going up, from) those that have it, but
 * only where the marks in `mask` equal `wanted`. */
static void spread_mark(const Profile *profile, uint8_t *marks, Mark mark, bool goes_up,
                        unsigned mask, unsigned wanted)
{
    AUTO_FREE uint32_t *firsts = allocate_indexes(profile->functions.count);
    AUTO_FREE uint32_t *nexts = allocate_indexes(profile->calls.count);
    for (uint32_t i = 0; i < profile->calls.count; i++) {
        const Call *call = &profile->calls.items[i];
        uint32_t from = goes_up ? call->callee : function_at(profile, call->site);
        if (call->count) {
            nexts[i] = firsts[from];
            firsts[from] = i;
        }
    }
    AUTO_ARRAY IndexArray waiting = {0};
    for (uint32_t function = 0; function < profile->functions.count; function++)
        if (marks[function] & mark)
            ARRAY_PUSH(&waiting, function);
    while (waiting.count) {
        for (uint32_t i = firsts[waiting.items[--waiting.count]]; i != NO_INDEX; i = nexts[i]) {
            const Call *call = &profile->calls.items[i];
            uint32_t to = goes_up ? function_at(profile, call->site) : call->callee;
            if ((marks[to] & (mask | mark)) == wanted) {
                marks[to] |= mark;
                ARRAY_PUSH(&waiting, to);
            }
        }
    }
}

/* Gives `mark` to the functions whose marks in `mask` equal `wanted`. */
static void seed_mark(const Profile *profile, uint8_t *marks, Mark mark, unsigned mask,
                      unsigned wanted)
{
    for (size_t i = 0; i < profile->functions.count; i++)
        if ((marks[i] & mask) == wanted)
            marks[i] |= mark;
}

static void choose_by_calls(const Profile *profile, uint8_t *marks, bool has_focus)
{
    seed_mark(profile, marks, MARK_BELOW_IGNORED, MARK_IGNORED, MARK_IGNORED);
    spread_mark(profile, marks, MARK_BELOW_IGNORED, false, 0, 0);
    seed_mark(profile, marks, MARK_ALIVE, MARK_BELOW_IGNORED, 0);
    spread_mark(profile, marks, MARK_ALIVE, false, MARK_IGNORED, 0);

    unsigned start = has_focus ? MARK_ALIVE | MARK_FOCUSED : MARK_ALIVE;
    seed_mark(profile, marks, MARK_KEPT | MARK_CALLER, start, start);
    spread_mark(profile, marks, MARK_KEPT, false, MARK_ALIVE, MARK_ALIVE);
    spread_mark(profile, marks, MARK_CALLER, true, MARK_ALIVE, MARK_ALIVE);
}

static void choose_by_stacks(const Profile *profile, uint8_t *marks, bool has_focus, bool *stays)
{
    /* The marks of each stack's functions, together. */
    AUTO_FREE uint8_t *paths = allocate(profile->stacks.count, sizeof *paths);
    AUTO_FREE bool *has_left = allocate(profile->stacks.count, sizeof *has_left);
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const Stack *stack = &profile->stacks.items[i];
        unsigned own = marks[function_at(profile, stack->location)];
        has_left[i] = !is_starting_frame(profile, has_left, *stack);
        paths[i] = own | (has_left[i] ? library_marks(own) : 0) |
                   (stack->caller == NO_INDEX ? 0 : paths[stack->caller]);
    }
    AUTO_FREE bool *is_visited = allocate(profile->stacks.count, sizeof *is_visited);
    for (size_t i = 0; i < profile->samples.count; i++) {
        const Sample *sample = &profile->samples.items[i];
        uint8_t *leaf = &marks[function_at(profile, sample->location)];
        unsigned path =
            *leaf | library_marks(*leaf) | (sample->stack == NO_INDEX ? 0 : paths[sample->stack]);
        stays[i] = !(path & MARK_IGNORED) && (!has_focus || path & MARK_FOCUSED);
        if (!stays[i])
            continue;
        *leaf |= MARK_KEPT;
        for (uint32_t at = sample->stack; at != NO_INDEX && !is_visited[at];
             at = profile->stacks.items[at].caller) {
            is_visited[at] = true;
            marks[function_at(profile, profile->stacks.items[at].location)] |= MARK_KEPT;
        }
    }
}

bool *narrow_choose(const Profile *profile, uint8_t *marks, bool has_focus)
{
    bool *stays = allocate(profile->samples.count, sizeof *stays);
    for (size_t i = 0; !profile_has_stacks(profile) && i < profile->functions.count; i++)
        marks[i] |= library_marks(marks[i]);
    choose_by_calls(profile, marks, has_focus);
    if (profile_has_stacks(profile))
        choose_by_stacks(profile, marks, has_focus, stays);
    else
        for (size_t i = 0; i < profile->samples.count; i++)
            stays[i] = marks[function_at(profile, profile->samples.items[i].location)] & MARK_KEPT;
    return stays;
}
