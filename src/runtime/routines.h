/* The functions in which threads start. A brief thread may end before any sample or look reaches
 * it, and its start routine is then all that is known of where its time went. */
#pragma once

#include "runtime/frames.h"
#include "runtime/samples.h"

typedef struct {
    StackFrame place;
    uint32_t frame;        /* The routine under its callers, or 0. */
    uint32_t brief_sample; /* Where the latest of its brief threads was sampled, or 0. */
    SharedSamples shared;
} Routine;

/* The C library's call that will run the routine. */
typedef struct {
    uintptr_t routine, return_address, stack_pointer;
} ThreadStart;

/* All are called inside the recorder, without the lock. */

/* For the new thread, on its work stack. The last two are room to work in. */
Routine *routine_of(ThreadStart start, Stack *stack, Trail *trail);
/* Stands in for that of a first thread, and of one that began unseen. */
Routine *routine_unknown(void);
/* The frame for time at which no stack was seen. */
uint32_t routine_unsampled_frame(const Routine *routine);
void routines_reset(void);
