#include "runtime/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/gmon.h>
#include <unistd.h>

#include "runtime/keeper_calls.h"
#include "runtime/rule_cache.h"
#include "runtime/samples.h"
#include "runtime/signals.h"
#include "runtime/store.h"
#include "runtime/text.h"
#include "runtime/threads.h"
#include "runtime/watcher.h"

static bool has_tried, is_running;

DECLARE_NEXT(dlclose);
DECLARE_NEXT(_exit);

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-redundant-declaration) */
EXPORT pid_t _Fork(void);
DECLARE_NEXT(_Fork);
int __cxa_atexit(void (*function)(void *), void *argument, void *library);
__attribute__((weak)) int __cxa_at_quick_exit(void (*function)(void *), void *library);
/* glibc has the first, and musl the second. */
typedef void ForkHandler(void);
__attribute__((weak)) int __register_atfork(ForkHandler *, ForkHandler *, ForkHandler *, void *);
__attribute__((weak)) int pthread_atfork(ForkHandler *, ForkHandler *, ForkHandler *);
/* NOLINTEND(bugprone-reserved-identifier,readability-redundant-declaration) */

/* The lock is not held across fork: a thread that waited for it might hold one that fork needs.
 * So nothing that it guards can be trusted here, and all of it starts afresh. */
static void after_fork_in_child(void)
{
    SECTION;
    if (store_is_ours()) /* With musl, fork is made of _Fork. */
        return;
    main_lock = (Lock){0};
    store_reset();
    modules_reset();
    rule_cache_reset();
    frames_reset();
    samples_reset();
    routines_reset();
    sampler_reset();
    calls_reset();
    threads_reset();
    watcher_start();
}

static void finish(uint32_t flag)
{
    if (inside_recorder || !store_is_ours())
        return;
    SECTION;
    threads_finish();
    store_clear_flag(RECORDER_UNWATCHED);
    store_note_clocks();
    watcher_note_time();
    store_explain_failure();
    store_set_flag(flag | (store_is_first_process() ? RECORDER_KNOWS_CHILDREN : 0));
    {
        LOCKED;
        store_trim();
    }
    keeper_take_leave();
}

/* Registered before anything else, so it runs after every destructor. */
static void finish_exit(void *unused)
{
    (void)unused;
    finish(RECORDER_EXITED);
}

static void finish_quick_exit(void *unused)
{
    (void)unused;
    finish(0);
}

/* It knows neither the watcher's kind of thread nor our probes, which it would report as the
 * program's errors. */
static bool is_under_valgrind(void)
{
    for (const char *at = environment_value(environ, "LD_PRELOAD"); at && *at; at++)
        if (text_take(&at, "/vgpreload_core-"))
            return true;
    return false;
}

static bool start(void)
{
    SECTION;
    if (is_under_valgrind() || !store_configure())
        return false;
    system_start();
    modules_start();
    if (store_has_failed())
        return false;
    if (__register_atfork)
        __register_atfork(NULL, NULL, after_fork_in_child, NULL);
    else if (pthread_atfork)
        pthread_atfork(NULL, NULL, after_fork_in_child);
    __cxa_atexit(finish_exit, NULL, NULL);
    if (__cxa_at_quick_exit)
        __cxa_at_quick_exit(finish_quick_exit, NULL);
    signals_start();
    uint64_t now = read_clock(CLOCK_PROCESS_CPUTIME_ID), first = store_header()->first_clock;
    uint64_t start_up_time = now > first ? now - first : 0;
    store_backdate(start_up_time);
    threads_start();
    Thread *thread = thread_current();
    if (thread)
        keeper_account_for_start_up(&thread->sampler, &thread->stack, start_up_time);
    watcher_start();
    calls_advance_epoch();
    return true;
}

bool process_start(void)
{
    /* The C library sets `environ` when it is itself ready. */
    if (environ && !__atomic_exchange_n(&has_tried, true, __ATOMIC_SEQ_CST) && start()) {
        signals_enter_thread(false);
        STORE(is_running, true);
    }
    return LOAD(is_running);
}

bool process_is_recorded(void)
{
    return LOAD(is_running);
}

__attribute__((constructor)) static void start_at_the_latest(void)
{
    process_start();
}

EXPORT int dlclose(void *handle)
{
    if (!LOAD(is_running))
        return NEXT(dlclose)(handle);
    modules_begin_unload();
    calls_advance_epoch();
    int result = NEXT(dlclose)(handle);
    modules_end_unload();
    return result;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */

/* How shells and most forked children end. */
EXPORT void _exit(int status)
{
    if (LOAD(is_running))
        finish(0);
    NEXT(_exit)(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status)
{
    _exit(status);
}

pid_t _Fork(void)
{
    errno = NEXT(_Fork) ? errno : ENOSYS;
    pid_t child = NEXT(_Fork) ? NEXT(_Fork)() : -1;
    if (child == 0 && LOAD(is_running))
        after_fork_in_child();
    return child;
}

EXPORT void __gmon_start__(void);
EXPORT void moncontrol(int mode);

/* Each library calls this before its constructors, which run before ours. A program linked with
 * -pg has its own, which calls __monstartup. */
void __gmon_start__(void)
{
    process_start();
}

void moncontrol(int mode)
{
    calls_set_paused(!mode);
}

EXPORT void __monstartup(unsigned long low, unsigned long high)
{
    (void)low, (void)high;
    if (process_start())
        store_set_flag(RECORDER_INSTRUMENTED);
}

EXPORT void monstartup(unsigned long low, unsigned long high)
{
    __monstartup(low, high);
    calls_set_paused(false);
}

EXPORT void _mcleanup(void)
{
}

/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
