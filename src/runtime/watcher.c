#include "runtime/watcher.h"

#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/machine.h"
#include "runtime/proc_files.h"
#include "runtime/store.h"
#include "runtime/table.h"
#include "runtime/threads.h"

/* With many threads it looks less often, so as to use a hundredth of one CPU. */
enum { INTERVAL = 10 * MILLISECOND, REST_PER_WORK = 100, LOOKS_PER_CHORE = 10 };
enum { MOST_LATENESS = 100 * MICROSECOND, SHORT_REST = 2 * MILLISECOND, MOST_ATTEMPTS = 4 };
enum { LONGEST_USUAL_DELAY = 100 * MILLISECOND };

static _Alignas(16) char own_stack[32 << 10];
static WaitsWorkroom room;
static uint32_t id; /* The kernel sets it, and clears it when the thread ends. */
static uint32_t must_stop;
static uint64_t earlier_time; /* Of the watchers that were stopped. */
static Lock control;

/* An emulator tells of its own registers, and some kernels tell nothing. Nor does Linux to a
 * process that has changed its user. */
static bool can_see_threads(void)
{
    uintptr_t stack_pointer = 0, address = 0;
    return thread_state(LOAD(id), &stack_pointer, &address) == THREAD_BLOCKED &&
           stack_pointer - (uintptr_t)own_stack < sizeof own_stack;
}

void watcher_note_time(void)
{
    uint32_t thread = LOAD(id);
    STORE(store_header()->watcher_time, earlier_time + (thread ? thread_cpu_time(thread) : 0));
}

/* A program may end by the end of its threads, with no exit_group: by the bare system call, or as a
 * seccomp filter kills them. We would then keep its process alive for ever. */
static void end_if_alone(void)
{
    int status = 0;
    if (!is_last_thread(&status))
        return;
    if (WIFSIGNALED(status))
        SYSTEM_CALL(kill, SYSTEM_CALL(getpid), SIGKILL);
    SYSTEM_CALL(exit_group, WEXITSTATUS(status));
}

static uint64_t look_at_all(unsigned round)
{
    uint64_t before = read_clock(CLOCK_THREAD_CPUTIME_ID);
    bool does_chores = round % LOOKS_PER_CHORE == 0;
    for (Thread *thread = threads_all(); thread; thread = thread->next)
        waits_look(&thread->waits, &room, does_chores);
    STORE(store_header()->elapsed, store_now());
    samples_note_time(store_header()->elapsed);
    if (does_chores) {
        store_note_clocks();
        watcher_note_time();
        end_if_alone();
    }
    return read_clock(CLOCK_THREAD_CPUTIME_ID) - before;
}

/* A look that waits for a CPU gets one when a thread blocks, and so would see brief waits as often
 * as long ones. With a short slice, which Linux has from 6.12 on, we need not wait. */
static void ask_to_be_punctual(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice, deadline, period;
    } settings = {0};
    SYSTEM_CALL(prctl, PR_SET_TIMERSLACK, 1); /* Or we would wake with the program's timers. */
    /* A seccomp filter may kill for these two, which a program seldom has use for. */
    if (SYSTEM_CALL(prctl, PR_GET_SECCOMP) == 0 &&
        SYSTEM_CALL(sched_getattr, 0, &settings, sizeof settings) == 0 &&
        settings.policy == SCHED_OTHER) {
        settings.slice = 100 * MICROSECOND;
        SYSTEM_CALL(sched_setattr, 0, &settings);
    }
}

/* After a late wake-up it tries again, a few times. Rests vary, so as not to keep step. */
static void rest_until_punctual(uint64_t rest, uint64_t seed)
{
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++, rest = SHORT_REST) {
        seed = hash_step(seed, rest);
        rest += seed % (rest / 2) - rest / 4;
        uint64_t due = store_now() + rest;
        sleep_on(&must_stop, 0, rest);
        if (store_now() < due + MOST_LATENESS)
            return;
    }
}

/* In a virtual machine a wake-up alone can take a hundredth of INTERVAL. A program that has
 * computed for a second would notice that, and has had its share of close looks. */
static uint64_t usual_rest(void)
{
    const RecorderHeader *header = store_header();
    bool is_busy = header->flags & RECORDER_USUAL_RATE && LOAD(header->sampled_time) > NANOSECONDS;
    return (uint64_t)INTERVAL * (is_busy ? 3 : 1) << LOAD(header->thinning);
}

/* The clocks still tell how long each thread has waited, when it ends. */
static void give_up(void)
{
    store_set_flag(RECORDER_UNWATCHED);
    for (Thread *thread = threads_all(); thread; thread = thread->next)
        waits_lose_sight(&thread->waits);
}

static void note_absence(void)
{
    for (Thread *thread = threads_all(); thread; thread = thread->next)
        waits_note_absence(&thread->waits);
}

static void keep_looking(void)
{
    room.sees_stacks = can_see_threads();
    uint64_t usual_cost = 0, woken = store_now();
    ask_to_be_punctual();
    for (unsigned round = 1; !LOAD(must_stop) && !store_has_failed(); round++) {
        uint64_t rest = usual_rest();
        rest = usual_cost * REST_PER_WORK > rest ? usual_cost * REST_PER_WORK : rest;
        rest_until_punctual(rest, round);
        uint64_t now = store_now();
        if (now - woken > 2 * rest + LONGEST_USUAL_DELAY)
            note_absence();
        woken = now;
        usual_cost = (15 * usual_cost + look_at_all(round)) / 16;
    }
}

static int watch(void)
{
    SYSTEM_CALL(prctl, PR_SET_NAME, "anyprof-watcher");
    if (leave_descriptors())
        keep_looking();
    else
        give_up();
    earlier_time += read_clock(CLOCK_THREAD_CPUTIME_ID);
    return 0;
}

static void launch(void)
{
    unsigned long flags = CLONE_VM | CLONE_SIGHAND | CLONE_THREAD | CLONE_FILES |
                          CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    must_stop = 0;
    if (start_bare_thread(flags, own_stack + sizeof own_stack, &id, watch) < 0)
        give_up();
}

void watcher_start(void)
{
    id = 0;
    earlier_time = 0;
    room.trail.depth = 0;
    control = (Lock){0};
    if (store_header()->flags & RECORDER_WATCHED)
        launch();
}

/* Returns whether there was a watcher, of which the kernel then has no trace left. */
static bool pause_watcher(void)
{
    if (!LOAD(id) || !store_is_ours())
        return false;
    SECTION;
    HOLDING(control);
    uint32_t thread = LOAD(id);
    STORE(must_stop, 1);
    wake_sleeper(&must_stop);
    while (thread && SYSTEM_CALL(tgkill, SYSTEM_CALL(getpid), thread, 0) == 0)
        sleep_on(&must_stop, 1, 50 * MICROSECOND);
    return thread;
}

static void resume_watcher(const bool *was_running)
{
    if (!*was_running)
        return;
    SECTION;
    HOLDING(control);
    launch();
}

/* Some calls fail in a process with two threads. Others must hold for every thread, or the watcher
 * would keep the rights that the program gave up. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments come with their own. */
#define WITHOUT_WATCHER(function, parameters, arguments)                                     \
    DECLARE_NEXT(function);                                                                  \
    EXPORT int function parameters                                                           \
    {                                                                                        \
        __attribute__((cleanup(resume_watcher), unused)) bool was_running = pause_watcher(); \
        return NEXT(function) arguments;                                                     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */
WITHOUT_WATCHER(unshare, (int flags), (flags))
WITHOUT_WATCHER(setns, (int file, int kind), (file, kind))
WITHOUT_WATCHER(setuid, (uid_t user), (user))
WITHOUT_WATCHER(setreuid, (uid_t real, uid_t effective), (real, effective))
WITHOUT_WATCHER(setresuid, (uid_t real, uid_t effective, uid_t saved), (real, effective, saved))
WITHOUT_WATCHER(setgid, (gid_t group), (group))
WITHOUT_WATCHER(setregid, (gid_t real, gid_t effective), (real, effective))
WITHOUT_WATCHER(setresgid, (gid_t real, gid_t effective, gid_t saved), (real, effective, saved))
WITHOUT_WATCHER(setgroups, (size_t count, const gid_t *groups), (count, groups))
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses) */
