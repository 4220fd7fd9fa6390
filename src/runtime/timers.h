/* The two sources of a thread's sampling signals. Neither interrupts a thread that is waiting.
 *
 * A timer on the thread's CPU clock always works and covers time in the kernel, but fires only at
 * the kernel's tick. A perf event fires at any rate, but only in user code, and may be forbidden.
 */
#pragma once

#include <signal.h>

#include "runtime/system.h"

/* Ignored by default, so one that outlives the handler is harmless; and few programs use it. */
enum { SAMPLE_SIGNAL = SIGURG };

typedef enum { SOURCE_PROGRAM, SOURCE_TICK, SOURCE_EVENT } SignalSource;

typedef struct {
    bool has_timer;
    int timer;
    void *event; /* The mapping that keeps it alive. */
} Timers;

/* These act on the calling thread. */
/* The tick is silent until it is started. */
void timers_make_tick(Timers *timers);
void timers_start_tick(const Timers *timers, uint64_t period);
bool timers_start_event(Timers *timers, uint64_t period);
void timers_end_event(Timers *timers);
/* Ends the event, but keeps the tick to be started again. */
void timers_silence(Timers *timers);
void timers_stop(Timers *timers);
/* Changes whenever a tick finds this thread in the kernel. */
uint64_t kernel_time_by_ticks(void);

SignalSource signal_source(const siginfo_t *signal);
