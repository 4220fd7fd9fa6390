/* Shares a thread's time off the CPU among the stacks at which it is found blocked. The amounts
 * come from clocks: what is neither CPU time nor time in the run queue is waiting. */
#pragma once

#include "runtime/routines.h"

/* The lock keeps the thread from ending while another looks at it. */
typedef struct {
    Lock lock;
    bool is_active;
    ThreadEntry *thread;
    Routine *routine;
    const uint32_t *running_at; /* The frame of its latest sample of CPU time, or 0. */
    int64_t settled; /* The time off the CPU, as it is when all of it has been given out. */
    uint64_t run_delay, cpu_time; /* As last read. */
    uint32_t frame;               /* Where it was last found blocked, or 0. */
    bool is_blocked;              /* At the last look. */
    SampleRecord *latest;         /* That was given waiting time. */
    bool is_in_span;
    SampleCache cache;
} Waits;

/* Room for the one thread that walks the others' stacks. */
typedef struct {
    Stack stack;
    Trail trail;
    char page[SMALLEST_PAGE];
    bool sees_stacks; /* Otherwise it learns only how long they wait. */
} WaitsWorkroom;

/* For the thread itself. `created` is when it was asked for, by store_now(), or 0 if unknown. */
void waits_start(Waits *waits, ThreadEntry *thread, Routine *routine, const uint32_t *running_at,
                 uint64_t created);
/* Whether it has been blocked for a noticeable time that is yet to be given out. */
bool waits_are_pending(Waits *waits);
/* For any thread. Both give out what is left. */
void waits_settle(Waits *waits);
void waits_stop(Waits *waits);
/* For when no look will follow: later waiting is not known to be at the last stack. */
void waits_lose_sight(Waits *waits);
/* For the watcher. */
void waits_look(Waits *waits, WaitsWorkroom *room, bool refreshes_name);
/* For when no look came for long, as in a stopped process. That was no wait at the next stack. */
void waits_note_absence(Waits *waits);
