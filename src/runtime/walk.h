/* Walks the stack of interrupted code. Every read is checked, so a damaged stack ends the walk and
 * not the program. */
#pragma once

#include <ucontext.h>

#include "runtime/layout.h"
#include "runtime/system.h"

typedef struct {
    uintptr_t address;
    uint16_t module;
} StackFrame;

/* The interrupted instruction, and then return addresses. */
typedef struct {
    StackFrame frames[RECORDER_MAX_DEPTH];
    size_t depth;
    size_t steps; /* How many frames were walked; deep recursion is folded into fewer. */
    bool is_whole;
} Stack;

/* Where the C library has signal handlers return to. Ours sets it. */
extern uintptr_t signal_return_address;

/* It gives up after `most_steps`, or at a limit of its own. */
void walk_stack(const ucontext_t *context, size_t most_steps, Stack *stack);
/* Another thread's, of which only this is known. `page` is room for SMALLEST_PAGE bytes. */
void walk_blocked_stack(uintptr_t stack_pointer, uintptr_t address, char *page, Stack *stack);
