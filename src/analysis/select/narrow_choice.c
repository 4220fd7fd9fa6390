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

/* Returns the marks of each stack's functions, together. */
static uint8_t *mark_paths(const Profile *profile, const uint8_t *marks)
{
    uint8_t *paths = allocate(profile->stacks.count, sizeof *paths);
    AUTO_FREE bool *has_left = allocate(profile->stacks.count, sizeof *has_left);
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const Stack *stack = &profile->stacks.items[i];
        unsigned own = marks[function_at(profile, stack->location)];
        has_left[i] = !is_starting_frame(profile, has_left, *stack);
        paths[i] = own | (has_left[i] ? library_marks(own) : 0) |
                   (stack->caller == NO_INDEX ? 0 : paths[stack->caller]);
    }
    return paths;
}

static unsigned sample_path(const Profile *profile, const uint8_t *marks, const uint8_t *paths,
                            const Sample *sample)
{
    unsigned leaf = marks[function_at(profile, sample->location)];
    return leaf | library_marks(leaf) | (sample->stack == NO_INDEX ? 0 : paths[sample->stack]);
}

static void choose_by_stacks(const Profile *profile, uint8_t *marks, bool has_focus, bool *stays)
{
    AUTO_FREE uint8_t *paths = mark_paths(profile, marks);
    AUTO_FREE bool *is_visited = allocate(profile->stacks.count, sizeof *is_visited);
    for (size_t i = 0; i < profile->samples.count; i++) {
        const Sample *sample = &profile->samples.items[i];
        unsigned path = sample_path(profile, marks, paths, sample);
        stays[i] = !(path & MARK_IGNORED) && (!has_focus || path & MARK_FOCUSED);
        if (!stays[i])
            continue;
        marks[function_at(profile, sample->location)] |= MARK_KEPT;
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

static unsigned marks_of_sighting(unsigned path, bool has_focus)
{
    if (path & MARK_IGNORED)
        return MARK_BELOW_IGNORED;
    return MARK_ALIVE | (!has_focus || path & MARK_FOCUSED ? MARK_KEPT : 0);
}

/* Stacks also lead through code that counts no calls. Here MARK_KEPT is not given to mere callers.
 */
static uint8_t *mark_by_stacks_and_calls(const Profile *profile, const uint8_t *given,
                                         bool has_focus)
{
    uint8_t *marks = allocate(profile->functions.count, sizeof *marks);
    AUTO_FREE uint8_t *paths = mark_paths(profile, given);
    for (size_t i = 0; i < profile->functions.count; i++)
        marks[i] = (given[i] | library_marks(given[i])) & (MARK_FOCUSED | MARK_IGNORED);
    for (size_t i = 0; i < profile->stacks.count; i++)
        marks[function_at(profile, profile->stacks.items[i].location)] |=
            marks_of_sighting(paths[i], has_focus);
    FOR_EACH (sample, &profile->samples)
        marks[function_at(profile, sample->location)] |=
            marks_of_sighting(sample_path(profile, given, paths, sample), has_focus);
    choose_by_calls(profile, marks, has_focus);
    return marks;
}

/* Returns, by function, whether calls can reach it without passing a focused one. */
static uint8_t *find_unfocused(const Profile *profile, const uint8_t *marks)
{
    uint8_t *reached = allocate(profile->functions.count, sizeof *reached);
    for (size_t i = 0; i < profile->functions.count; i++)
        reached[i] = marks[i] & MARK_FOCUSED ? MARK_FOCUSED : MARK_ALIVE;
    FOR_EACH (call, &profile->calls)
        if (call->count && function_at(profile, call->site) != call->callee)
            reached[call->callee] &= MARK_FOCUSED;
    spread_mark(profile, reached, MARK_ALIVE, false, MARK_FOCUSED, 0);
    for (size_t i = 0; i < profile->functions.count; i++)
        reached[i] = reached[i] == MARK_ALIVE;
    return reached;
}

CallsKept *narrow_choose_calls(const Profile *profile, const uint8_t *given, bool has_focus)
{
    AUTO_FREE uint8_t *marks = mark_by_stacks_and_calls(profile, given, has_focus);
    AUTO_FREE uint8_t *is_unfocused = find_unfocused(profile, marks);
    CallsKept *kept = allocate(profile->calls.count, sizeof *kept);
    for (size_t i = 0; i < profile->calls.count; i++) {
        uint32_t caller = function_at(profile, profile->calls.items[i].site);
        unsigned callee = marks[profile->calls.items[i].callee];
        bool leads_in = !has_focus || callee & MARK_FOCUSED ||
                        (callee & (MARK_CALLER | MARK_KEPT)) == MARK_CALLER;
        bool some_are_in = marks[caller] & (leads_in ? MARK_ALIVE : MARK_KEPT);
        bool some_are_out =
            marks[caller] & MARK_BELOW_IGNORED || (!leads_in && is_unfocused[caller]);
        kept[i] = !some_are_in ? CALLS_NONE : some_are_out ? CALLS_UNKNOWN : CALLS_ALL;
    }
    return kept;
}
