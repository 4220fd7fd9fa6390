/* Shares a thread's CPU time among the stacks at which it is interrupted. Weights are taken from
 * the thread's CPU clock, so the total is right however often the signals come. */
#pragma once

#include "runtime/routines.h"
#include "runtime/timers.h"

typedef struct {
    Timers timers;
    bool began_with_event, has_sped_up, is_held;
    bool is_slowed;            /* It goes without an event, which would cost too much. */
    uint64_t paced_at, blocks; /* Its clock, and how often it had blocked, when that was decided. */
    uint64_t charged;          /* How much of the thread's CPU clock has been given out. */
    uint64_t event_time;       /* Periods of the event that are still to be given out. */
    uint64_t kernel_time;      /* kernel_time_by_ticks() at the last tick. */
    uint64_t next_walk;        /* No stack is walked until the thread's clock reaches this. */
    uint64_t held_since;       /* By the thread's clock. */
    uint64_t next_deep_walk;   /* Until then, `deep_frame` stands for every very deep stack. */
    uint32_t last_frame, deep_frame;
    ThreadEntry *thread;
    Routine *routine;
    SampleCache cache;
    Trail trail;
} Sampler;

typedef struct {
    SignalSource source;
    const ucontext_t *context;
} Interruption;

/* All are called inside the recorder, by the thread itself. */

/* The thread's time counts from `clock` on. */
void sampler_start(Sampler *sampler, ThreadEntry *thread, Routine *routine, uint64_t clock,
                   bool is_held);
/* No signals are raised in between, and that time goes to no stack. */
void sampler_hold(Sampler *sampler);
void sampler_resume(Sampler *sampler);
/* Also gives out the time since the last sample. */
void sampler_stop(Sampler *sampler);
/* Does only that. Any thread may do this one for any other that cannot end meanwhile. */
void sampler_settle(Sampler *sampler);
/* `stack` is room to work in. */
void sampler_interrupt(Sampler *sampler, const Interruption *interruption, Stack *stack);

/* Gives CPU time to a frame, as if it had been sampled now. */
void sampler_give(Sampler *sampler, uint32_t frame, uint64_t time, uint32_t count);
void sampler_reset(void);
