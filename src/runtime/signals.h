/* Shares the sampling signal with the program, which sees the action and the mask that it set and
 * gets the signals that are meant for it. Threads that block every signal are still sampled. */
#pragma once

#include "runtime/timers.h"

#define SIGNAL_BIT (UINT64_C(1) << (SAMPLE_SIGNAL - 1))

/* The part of a set that the kernel reads. */
static inline uint64_t mask_of(const sigset_t *set)
{
    uint64_t mask;
    __builtin_memcpy(&mask, set, sizeof mask);
    return mask;
}

/* Set when our signal arrives through the mask of a call such as ppoll, which it then ends. */
extern THREAD_LOCAL bool has_broken_wait;

/* Installs the handler. */
void signals_start(void);

/* Whether the program takes the signal to be blocked in this thread, although it is not. */
bool signals_program_blocks(void);
/* Lets the signal reach a new thread, whose creator's signals_program_blocks() is given. */
void signals_enter_thread(bool creator_blocks);
