#include "runtime/routines.h"

#include <string.h>

#include "runtime/modules.h"

static Routine routines[256], unknown;
static size_t routine_count;
static Lock lock;

static Routine *find(StackFrame place)
{
    for (Routine *each = routines, *end = each + LOAD(routine_count); each < end; each++)
        if (each->place.address == place.address && each->place.module == place.module)
            return each;
    return NULL;
}

/* With the callers that sampled stacks have, so that a tree shows the routine once. */
static uint32_t add_frames(ThreadStart start, StackFrame place, Stack *stack, Trail *trail)
{
    char page[SMALLEST_PAGE];
    walk_blocked_stack(start.stack_pointer, start.return_address, page, stack);
    size_t callers = stack->depth + 2 <= RECORDER_MAX_DEPTH ? stack->depth : 0;
    memmove(stack->frames + 2, stack->frames, callers * sizeof *stack->frames);
    stack->frames[1] = place;
    stack->depth = callers + 2;
    return frames_add_callers(stack, trail);
}

Routine *routine_of(ThreadStart start, Stack *stack, Trail *trail)
{
    /* Readers look just before a caller's address. */
    StackFrame place = {start.routine + 1, module_number(module_at(start.routine))};
    Routine *routine = find(place);
    if (routine)
        return routine;
    HOLDING(lock);
    if ((routine = find(place)) || routine_count == COUNT_OF(routines))
        return routine ? routine : &unknown;
    routine = &routines[routine_count];
    *routine = (Routine){.place = place, .frame = add_frames(start, place, stack, trail)};
    STORE(routine_count, routine_count + 1);
    return routine;
}

Routine *routine_unknown(void)
{
    return &unknown;
}

uint32_t routine_unsampled_frame(const Routine *routine)
{
    return frames_add_mark(FRAME_IS_UNSAMPLED, routine->frame);
}

void routines_reset(void)
{
    routine_count = 0;
    unknown = (Routine){0};
    lock = (Lock){0};
}
