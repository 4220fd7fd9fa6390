#include "runtime/frames.h"

#include <errno.h>

#include "runtime/modules.h"
#include "runtime/store.h"
#include "runtime/table.h"

/* New frames of any kind are added up to the first limit. Up to the second, a new leaf goes under
 * the callers that are known, and up to the third under none. After that it is "unsampled". */
enum {
    MOST_FRAMES = 1 << 19,
    MOST_WITH_CALLERS = MOST_FRAMES * 5 / 8,
    MOST_UNDER_KNOWN = MOST_FRAMES * 6 / 8,
    MOST_LEAVES = MOST_FRAMES - 8,
    SLOTS = 2 * MOST_FRAMES
};

/* A copy of the file's frames, whose pages are given up. */
typedef struct {
    uint32_t slots[SLOTS];
    FrameRecord frames[MOST_FRAMES];
} Tree;

static Tree *tree;
static uint32_t frame_count;

/* The slot that has the frame's number, or else the empty one for it. */
static uint32_t *slot_for(FrameRecord frame)
{
    uint64_t key =
        (uint64_t)frame.head.link << 32 | (uint64_t)frame.head.module << 8 | frame.head.flags;
    for (uint64_t at = hash_step(hash_step(0, key), frame.address);; at++) {
        uint32_t *slot = &tree->slots[at % SLOTS], number = *slot;
        const FrameRecord *known = &tree->frames[number];
        if (!number ||
            (known->address == frame.address && known->head.link == frame.head.link &&
             known->head.module == frame.head.module && known->head.flags == frame.head.flags))
            return slot;
    }
}

static uint32_t find_or_add(StackFrame place, uint8_t flags, uint32_t caller, uint32_t limit)
{
    FrameRecord frame = {{RECORD_FRAME, flags, place.module, caller}, place.address};
    LOCKED;
    if (!tree && !(tree = map_memory(sizeof *tree))) {
        store_fail(ENOMEM);
        return 0;
    }
    uint32_t *slot = slot_for(frame);
    FrameRecord *record =
        *slot || frame_count >= limit ? NULL : store_reserve(sizeof *record, RECORDER_ALIGNMENT);
    if (record) {
        *record = tree->frames[++frame_count] = frame;
        store_commit();
        *slot = frame_count;
    }
    return *slot;
}

uint32_t frames_add_callers(Stack *stack, Trail *trail)
{
    uint32_t caller = 0;
    for (size_t level = 0; level + 1 < stack->depth; level++) {
        StackFrame frame = stack->frames[stack->depth - 1 - level];
        if (level >= trail->depth || trail->frames[level].address != frame.address ||
            trail->frames[level].module != frame.module) {
            uint32_t number = find_or_add(frame, 0, caller, MOST_WITH_CALLERS);
            if (!number) {
                stack->is_whole = false;
                break;
            }
            trail->frames[level].address = frame.address;
            trail->frames[level].module = frame.module;
            trail->frames[level].number = number;
            trail->depth = level + 1;
        }
        caller = trail->frames[level].number;
    }
    return caller;
}

uint32_t frames_add_stack(Stack *stack, Trail *trail)
{
    bool was_whole = stack->is_whole;
    stack->is_whole = true;
    uint32_t caller = frames_add_callers(stack, trail);
    /* A gap stands for the callers that were left out, lest one seem to call the leaf. */
    if (!stack->is_whole && caller)
        caller = find_or_add((StackFrame){0}, FRAME_IS_UNSAMPLED, caller, MOST_UNDER_KNOWN);
    uint32_t leaf = find_or_add(stack->frames[0], FRAME_IS_INNERMOST, caller, MOST_UNDER_KNOWN);
    stack->is_whole &= was_whole && leaf;
    leaf = leaf ? leaf : find_or_add(stack->frames[0], FRAME_IS_INNERMOST, 0, MOST_LEAVES);
    return leaf ? leaf : frames_add_mark(FRAME_IS_UNSAMPLED, 0);
}

uint32_t frames_add_mark(uint8_t flag, uint32_t caller)
{
    modules_name_program();
    flag |= FRAME_IS_INNERMOST;
    uint32_t mark = caller ? find_or_add((StackFrame){0}, flag, caller, MOST_LEAVES) : 0;
    return mark ? mark : find_or_add((StackFrame){0}, flag, 0, MOST_FRAMES - 1);
}

void frames_reset(void)
{
    if (tree)
        release_memory(tree, sizeof *tree);
    tree = NULL;
    frame_count = 0;
}
