/* The recorder's state for each thread. A thread that ends leaves its state, with its counters, to
 * the next that starts, so the file grows with the most threads at once and not with their total.
 */
#pragma once

#include <pthread.h>

#include "runtime/calls.h"
#include "runtime/letters.h"
#include "runtime/sampler.h"
#include "runtime/signal_stack.h"
#include "runtime/waits.h"

typedef struct Thread Thread;

struct Thread {
    /* The recorder works here, since the program's stack may have little room. */
    _Alignas(16) char work_stack[24 << 10];
    SignalStack signal_stack;
    ThreadEntry entry;
    pthread_t handle; /* 0 while no thread has this state. */
    Letter letter;
    Waits waits;
    Calls calls;
    Sampler sampler;
    Stack stack;
    Thread *next, *next_idle;
    int exit_rounds;

    /* From the creator to the new thread. */
    void *(*routine)(void *);
    void *argument;
    uint64_t created;
    bool blocks_signal;
};

/* All are called inside the recorder, without the lock. */

/* Starts to record the calling thread. */
void threads_start(void);
void threads_reset(void);
/* At the end of the process: gives out what every thread has left. */
void threads_finish(void);
/* The same before exec, which may fail, so recording goes on. */
void threads_settle(void);
/* All, idle ones too, by `next`. None is ever removed. */
Thread *threads_all(void);
/* Takes up a thread that began unseen. NULL once the thread has ended, or without memory. */
Thread *thread_current(void);
/* This one takes up none, and may be called outside the recorder. */
Thread *thread_if_recorded(void);
/* Runs the function on the calling thread's work stack, if it has one. */
void thread_work(void (*function)(void *), void *argument);
/* Holds or resumes the calling thread's sampling, and returns whether it was held. This one may be
 * called outside the recorder. */
bool thread_set_held(bool is_held);
/* Takes a sample of the calling thread, if it is being recorded. */
void thread_interrupt(const Interruption *interruption);
