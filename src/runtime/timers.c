#include "runtime/timers.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>

/* The kernel's numbers for the calling thread's clocks that advance by whole ticks. */
enum { USER_AND_KERNEL_CLOCK = -4, USER_CLOCK = -3 };

/* Its address marks our timers' signals. */
static char mark;

void timers_make_tick(Timers *timers)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SAMPLE_SIGNAL,
                             .sigev_value.sival_ptr = &mark};
    event._sigev_un._tid = (pid_t)SYSTEM_CALL(gettid);
    timers->has_timer =
        SYSTEM_CALL(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timers->timer) == 0;
}

void timers_start_tick(const Timers *timers, uint64_t period)
{
    /* It is due at once, so that the chance of sampling a short thread is in step with its length.
     */
    struct itimerspec times = {
        .it_interval = {(time_t)(period / NANOSECONDS), (long)(period % NANOSECONDS)},
        .it_value = {0, 1},
    };
    if (timers->has_timer)
        SYSTEM_CALL(timer_settime, timers->timer, 0, &times, NULL);
}

static bool send_signals_here(long file)
{
    struct f_owner_ex owner = {F_OWNER_TID, (pid_t)SYSTEM_CALL(gettid)};
    return SYSTEM_CALL(fcntl, file, F_SETOWN_EX, &owner) == 0 &&
           SYSTEM_CALL(fcntl, file, F_SETSIG, SAMPLE_SIGNAL) == 0 &&
           SYSTEM_CALL(fcntl, file, F_SETFL, O_ASYNC) == 0;
}

bool timers_start_event(Timers *timers, uint64_t period)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period,
        .exclude_kernel = 1, /* A signal raised there would make poll fail with EINTR. */
        .exclude_hv = 1,
    };
    long file = SYSTEM_CALL(perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (file < 0)
        return false;
    /* A mapping holds the event without a descriptor, and passes to neither fork nor exec. */
    long mapping = SYSTEM_CALL(mmap, NULL, page_size, PROT_READ, MAP_SHARED, file);
    if (mapping > 0 && send_signals_here(file))
        timers->event = (void *)mapping;
    else if (mapping > 0)
        SYSTEM_CALL(munmap, mapping, page_size);
    SYSTEM_CALL(close, file);
    return timers->event;
}

void timers_end_event(Timers *timers)
{
    if (timers->event)
        SYSTEM_CALL(munmap, timers->event, page_size);
    timers->event = NULL;
}

void timers_silence(Timers *timers)
{
    struct itimerspec never = {0};
    if (timers->has_timer)
        SYSTEM_CALL(timer_settime, timers->timer, 0, &never, NULL);
    timers_end_event(timers);
}

void timers_stop(Timers *timers)
{
    if (timers->has_timer)
        SYSTEM_CALL(timer_delete, timers->timer);
    timers_end_event(timers);
    *timers = (Timers){0};
}

uint64_t kernel_time_by_ticks(void)
{
    return read_clock(USER_AND_KERNEL_CLOCK) - read_clock(USER_CLOCK);
}

SignalSource signal_source(const siginfo_t *signal)
{
    if (signal->si_code == SI_TIMER && signal->si_value.sival_ptr == &mark)
        return SOURCE_TICK;
    return signal->si_code == POLL_IN ? SOURCE_EVENT : SOURCE_PROGRAM;
}
