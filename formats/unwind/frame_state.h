/* What is known of one frame while a stack is unwound, and DWARF expressions over that. */
#pragma once

#include "formats/unwind/call_frames.h"

typedef struct {
    uint64_t values[FRAME_REGISTERS];
    uint64_t known; /* One bit for each. */
    Cursor stack;   /* Its origin is its address. */
} FrameState;

/* These are false if the value is unknown. */

static inline bool frame_register(const FrameState *state, uint64_t number, uint64_t *value)
{
    if (number >= FRAME_REGISTERS || !(state->known >> number & 1))
        return false;
    *value = state->values[number];
    return true;
}

static inline bool frame_load(const FrameState *state, uint64_t address, uint64_t *value)
{
    Cursor stack = state->stack;
    uint64_t offset = address - stack.origin;
    cursor_skip(&stack, stack.word_size == 4 ? (uint32_t)offset : offset);
    *value = cursor_word(&stack);
    return !stack.failed;
}

/* `first` is what the expression's stack starts with. */
bool frame_evaluate(const FrameState *state, Bytes expression, uint64_t first, uint64_t *value);
