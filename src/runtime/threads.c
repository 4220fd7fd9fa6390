#include "runtime/threads.h"

#include <errno.h>
#include <limits.h>
#include <threads.h>

#include "runtime/machine.h"
#include "runtime/process.h"
#include "runtime/signals.h"
#include "runtime/store.h"

/* Clang's freestanding <limits.h> lacks it. This is POSIX's least, and glibc's and musl's value. */
#ifndef PTHREAD_DESTRUCTOR_ITERATIONS
#define PTHREAD_DESTRUCTOR_ITERATIONS 4
#endif

static Thread *all, *idle;
static pthread_key_t exit_key;
static THREAD_LOCAL Thread *current;
static THREAD_LOCAL bool has_ended, is_sampling_held;

DECLARE_NEXT(pthread_create);
DECLARE_NEXT(thrd_create);

static Thread *thread_borrow(void)
{
    LOCKED;
    Thread *thread = idle;
    if (thread) {
        idle = thread->next_idle;
    } else if ((thread = map_memory(sizeof *thread))) {
        thread->next = all;
        STORE(all, thread);
    } else {
        store_fail(ENOMEM);
    }
    return thread;
}

Thread *threads_all(void)
{
    return LOAD(all);
}

static void thread_give_back(Thread *thread)
{
    LOCKED;
    thread->handle = 0;
    thread->created = 0;
    thread->next_idle = idle;
    idle = thread;
}

static void attach(Thread *thread, Routine *routine, uint64_t clock)
{
    current = thread;
    if (!thread)
        return;
    calls_table = thread->calls.table;
    thread->exit_rounds = 0;
    pthread_setspecific(exit_key, thread);
    thread->entry = (ThreadEntry){.id = (uint32_t)SYSTEM_CALL(gettid)};
    thread->letter.is_waiting = false;
    STORE(thread->handle, pthread_self());
    signal_stack_install(&thread->signal_stack);
    sampler_start(&thread->sampler, &thread->entry, routine, clock, is_sampling_held);
    waits_start(&thread->waits, &thread->entry, routine, &thread->sampler.last_frame,
                thread->created);
}

static void release(Thread *thread)
{
    sampler_stop(&thread->sampler);
    uint64_t clock = read_clock(CLOCK_THREAD_CPUTIME_ID);
    waits_stop(&thread->waits);
    signal_stack_remove(&thread->signal_stack);
    thread_give_back(thread);
    /* That was our work, and so is not missing from the samples. */
    ADD(store_header()->paused_time, read_clock(CLOCK_THREAD_CPUTIME_ID) - clock);
}

static void detach(void *state)
{
    Thread *thread = state;
    /* Asking to be called again lets the program's own destructors run first. */
    if (++thread->exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
        pthread_setspecific(exit_key, thread);
        return;
    }
    SECTION;
    current = NULL;
    calls_table = NULL;
    has_ended = true;
    if (store_is_ours())
        release(thread);
}

Thread *thread_current(void)
{
    if (!current && !has_ended)
        attach(thread_borrow(), routine_unknown(), read_clock(CLOCK_THREAD_CPUTIME_ID));
    return current;
}

Thread *thread_if_recorded(void)
{
    return current;
}

void threads_start(void)
{
    pthread_key_create(&exit_key, detach);
    thread_current();
}

/* What the other threads had points into the parent's file, and their timers are not inherited. */
void threads_reset(void)
{
    idle = NULL;
    all = current;
    if (current) {
        current->calls = (Calls){0};
        current->next = NULL;
        current->created = 0;
        current->waits.lock = (Lock){0};
    }
    attach(current, routine_unknown(), 0);
}

static void settle_cpu_time(Thread *thread)
{
    HOLDING(thread->waits.lock);
    if (thread->waits.is_active)
        sampler_settle(&thread->sampler);
}

void threads_finish(void)
{
    if (current)
        sampler_stop(&current->sampler);
    for (Thread *thread = threads_all(); thread; thread = thread->next) {
        if (thread != current)
            settle_cpu_time(thread);
        waits_stop(&thread->waits);
    }
}

void threads_settle(void)
{
    /* A child of fork needs no file for its CPU time, which the next program's start-up takes in.
     */
    if (!store_has_file() && !(current && waits_are_pending(&current->waits)))
        return;
    for (Thread *thread = threads_all(); thread; thread = thread->next) {
        waits_settle(&thread->waits);
        settle_cpu_time(thread);
    }
}

void thread_work(void (*function)(void *), void *argument)
{
    if (current)
        call_on_stack(argument, function, current->work_stack + sizeof current->work_stack);
    else
        function(argument);
}

bool thread_set_held(bool is_held)
{
    if (is_held == is_sampling_held || !store_is_ours())
        return is_sampling_held;
    SECTION;
    is_sampling_held = is_held;
    if (!is_held)
        letters_discard_if_read();
    if (current)
        (is_held ? sampler_hold : sampler_resume)(&current->sampler);
    return !is_held;
}

static void sample(void *interruption)
{
    sampler_interrupt(&current->sampler, interruption, &current->stack);
}

void thread_interrupt(const Interruption *interruption)
{
    if (current && !is_sampling_held)
        thread_work(sample, (void *)interruption);
}

/* NULL if the new thread is not to be recorded. */
static Thread *prepare(void *(*routine)(void *), void *argument)
{
    if (inside_recorder || !process_start() || !store_is_usable())
        return NULL;
    SECTION;
    Thread *thread = thread_borrow();
    if (thread) {
        thread->routine = routine;
        thread->argument = argument;
        thread->blocks_signal = signals_program_blocks();
        thread->created = store_now();
    }
    return thread;
}

static void abandon(Thread *thread)
{
    SECTION;
    thread_give_back(thread);
}

typedef struct {
    Thread *thread;
    ThreadStart start;
    Routine *routine;
} Beginning;

static void find_routine(void *state)
{
    Beginning *beginning = state;
    Thread *thread = beginning->thread;
    beginning->routine = routine_of(beginning->start, &thread->stack, &thread->sampler.trail);
}

static void begin(Thread *thread, void *return_address, void *stack_pointer)
{
    signals_enter_thread(thread->blocks_signal);
    SECTION;
    if (current) /* A signal handler got here first. */
        release(current);
    Beginning beginning = {thread,
                           {(uintptr_t)thread->routine, plain_address((uintptr_t)return_address),
                            (uintptr_t)stack_pointer},
                           NULL};
    call_on_stack(&beginning, find_routine, thread->work_stack + sizeof thread->work_stack);
    attach(thread, beginning.routine, 0);
}

static void *run_posix_thread(void *state)
{
    Thread *thread = state;
    begin(thread, __builtin_return_address(0), __builtin_dwarf_cfa());
    return thread->routine(thread->argument);
}

static int run_c11_thread(void *state)
{
    Thread *thread = state;
    begin(thread, __builtin_return_address(0), __builtin_dwarf_cfa());
    return ((thrd_start_t)(void (*)(void))thread->routine)(thread->argument);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names. */

EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                          void *argument)
{
    Thread *thread = prepare(routine, argument);
    if (!thread)
        return NEXT(pthread_create)(id, attributes, routine, argument);
    int result = NEXT(pthread_create)(id, attributes, run_posix_thread, thread);
    if (result != 0)
        abandon(thread);
    return result;
}

EXPORT int thrd_create(thrd_t *id, thrd_start_t routine, void *argument)
{
    if (!NEXT(thrd_create))
        return thrd_error;
    Thread *thread = prepare((void *(*)(void *))(void (*)(void))routine, argument);
    if (!thread)
        return NEXT(thrd_create)(id, routine, argument);
    int result = NEXT(thrd_create)(id, run_c11_thread, thread);
    if (result != thrd_success)
        abandon(thread);
    return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
