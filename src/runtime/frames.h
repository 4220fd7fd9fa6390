/* The stacks in the file: one tree for all threads, in which stacks share their outer frames and a
 * stack that recurs takes no more room. */
#pragma once

#include "runtime/walk.h"

/* The callers in a thread's last stack, outermost first. Most of them are in its next too. */
typedef struct {
    size_t depth;
    struct {
        uintptr_t address;
        uint16_t module;
        uint32_t number;
    } frames[RECORDER_MAX_DEPTH];
} Trail;

/* Inside the recorder, without the lock. Both return the innermost frame's number, or 0 if the file
 * is full. When the tree nears its limit a new stack loses its inner callers, and is then no longer
 * whole. */
uint32_t frames_add_stack(Stack *stack, Trail *trail);
uint32_t frames_add_mark(uint8_t flag, uint32_t caller);
/* Adds all but the innermost frame, and returns the number of its caller, or 0. */
uint32_t frames_add_callers(Stack *stack, Trail *trail);
void frames_reset(void);
