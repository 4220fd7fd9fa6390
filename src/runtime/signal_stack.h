/* Each thread takes our signal on an alternate stack, since its own may be a coroutine's with no
 * room for the kernel's frame. The program sees only the alternate stack that it set itself. That
 * is the real one if it is large enough for its handlers and ours together. */
#pragma once

#include "runtime/system.h"

typedef struct {
    char *memory; /* Kept for the next thread. */
} SignalStack;

/* For the calling thread. */
void signal_stack_install(SignalStack *stack);
void signal_stack_remove(SignalStack *stack);
