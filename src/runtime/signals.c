#include "runtime/signals.h"

#include <string.h>

#include "runtime/machine.h"
#include "runtime/modules.h"
#include "runtime/store.h"
#include "runtime/threads.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* Programs still call them. */

typedef int SetMask(int how, const sigset_t *set, sigset_t *old);

static bool is_installed;
static __typeof__(&sigaction) real_sigaction;
static struct sigaction program_action; /* Under the lock. */
static THREAD_LOCAL bool program_blocks;
THREAD_LOCAL bool has_broken_wait;
static uint64_t unmasked_handlers; /* The signals whose handlers asked for ours to be blocked. */

DECLARE_NEXT(sigaction);
DECLARE_NEXT(signal);
DECLARE_NEXT(__sysv_signal);
DECLARE_NEXT(sigset);
DECLARE_NEXT(sigignore);
DECLARE_NEXT(sigprocmask);
DECLARE_NEXT(pthread_sigmask);

static void set_in_mask(sigset_t *set, bool is_blocked)
{
    uint64_t mask = is_blocked ? mask_of(set) | SIGNAL_BIT : mask_of(set) & ~SIGNAL_BIT;
    memcpy(set, &mask, sizeof mask);
}

static bool is_handler(sighandler_t handler)
{
    return handler != SIG_DFL && handler != SIG_IGN;
}

/* A program with a handler of its own needs its masks obeyed, at the cost of some samples. Sampling
 * is held while it blocks the signal: the kernel drops one that is sent while ours is pending. */
static bool masks_are_real(void)
{
    return !LOAD(is_installed) || is_handler(LOAD(program_action.sa_handler));
}

/* Returns whether the signal was blocked before. */
static bool change_real_mask(int how)
{
    uint64_t set = SIGNAL_BIT, old = 0;
    SYSTEM_CALL(rt_sigprocmask, how, &set, &old, KERNEL_SIGSET_SIZE);
    return old & SIGNAL_BIT;
}

/* Go starts a thread with every signal blocked, and lets them through by a call that we miss. */
static bool is_blocked_to_stay(void)
{
    uint64_t mask = 0;
    SYSTEM_CALL(rt_sigprocmask, SIG_BLOCK, NULL, &mask, KERNEL_SIGSET_SIZE);
    return mask & SIGNAL_BIT && !(mask & UINT64_C(1) << (SIGSEGV - 1));
}

/* Blocks the signal in earnest and sends it again, to wait or to find another thread. */
static void postpone(siginfo_t *signal, ucontext_t *context)
{
    thread_set_held(true);
    set_in_mask(&context->uc_sigmask, true);
    program_blocks = false;
    long process = SYSTEM_CALL(getpid);
    if (signal->si_code == SI_TKILL)
        letters_send_to_self(signal);
    else if (SYSTEM_CALL(rt_sigqueueinfo, process, SAMPLE_SIGNAL, signal) < 0)
        SYSTEM_CALL(kill, process, SAMPLE_SIGNAL);
}

static struct sigaction take_program_action(void)
{
    SECTION;
    LOCKED;
    struct sigaction action = program_action;
    if (is_handler(action.sa_handler) && action.sa_flags & SA_RESETHAND)
        program_action.sa_handler = SIG_DFL;
    return action;
}

static void deliver(siginfo_t *signal, ucontext_t *context)
{
    struct sigaction action = take_program_action();
    if (!is_handler(action.sa_handler))
        return;
    uint64_t mask = mask_of(&context->uc_sigmask) | mask_of(&action.sa_mask) |
                    (action.sa_flags & SA_NODEFER ? 0 : SIGNAL_BIT);
    SYSTEM_CALL(rt_sigprocmask, SIG_SETMASK, &mask, NULL, KERNEL_SIGSET_SIZE);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(SAMPLE_SIGNAL, signal, context);
    else
        action.sa_handler(SAMPLE_SIGNAL);
    thread_set_held(mask_of(&context->uc_sigmask) & SIGNAL_BIT); /* That mask comes back now. */
}

/* Go stops its threads with this signal, by a raw system call, and sends no second one until the
 * first has come. It expects stray ones, so our ticks make up for any that was lost. */
static bool is_handled_by_go(void)
{
    sighandler_t handler = LOAD(program_action.sa_handler);
    const Module *module = is_handler(handler) ? known_module_at((uintptr_t)handler) : NULL;
    return module && module->is_go;
}

static void handle(int number, siginfo_t *signal, void *context)
{
    (void)number;
    Interruption interruption = {signal_source(signal), context};
    bool goes_to_go = false;
    signal_return_address = plain_address((uintptr_t)__builtin_return_address(0));
    if (interruption.source != SOURCE_PROGRAM) {
        inside_recorder = true;
        thread_interrupt(&interruption);
        goes_to_go = interruption.source == SOURCE_TICK && !program_blocks && is_handled_by_go();
        inside_recorder = false;
    }
    if (letters_claim(signal)) {
        (program_blocks ? postpone : deliver)(signal, context);
        return;
    }
    has_broken_wait |= mask_of(&((ucontext_t *)context)->uc_sigmask) & SIGNAL_BIT;
    if (goes_to_go)
        deliver(signal, context);
}

static int install_handler(bool restarts_calls, struct sigaction *old)
{
    struct sigaction action = {.sa_sigaction = handle,
                               .sa_flags =
                                   SA_SIGINFO | SA_ONSTACK | (restarts_calls ? SA_RESTART : 0)};
    memset(&action.sa_mask, 0xff, sizeof action.sa_mask); /* sigfillset leaves out cancellation. */
    return real_sigaction(SAMPLE_SIGNAL, &action, old);
}

void signals_start(void)
{
    /* Sanitizers stand in for sigaction and put signals off, but not under glibc's other name. */
    void *direct = NULL;
    real_sigaction =
        find_next(&direct, "__sigaction") ? (__typeof__(&sigaction))direct : NEXT(sigaction);
    STORE(is_installed, install_handler(true, &program_action) == 0);
    struct sigaction action;
    if (real_sigaction(SAMPLE_SIGNAL, NULL, &action) == 0)
        signal_return_address = (uintptr_t)action.sa_restorer;
}

bool signals_program_blocks(void)
{
    return program_blocks;
}

void signals_enter_thread(bool creator_blocks)
{
    if (masks_are_real()) {
        if (creator_blocks)
            change_real_mask(SIG_BLOCK);
        thread_set_held(is_blocked_to_stay());
        return;
    }
    program_blocks = true; /* In case one is pending. */
    program_blocks = change_real_mask(SIG_UNBLOCK) || creator_blocks;
}

static int change_mask(SetMask *set_mask, int how, const sigset_t *set, sigset_t *old)
{
    bool blocked = program_blocks;
    sigset_t real;
    if (set && (how == SIG_BLOCK || how == SIG_UNBLOCK || how == SIG_SETMASK)) {
        real = *set;
        set = &real;
        bool is_named = mask_of(&real) & SIGNAL_BIT;
        bool pretend = is_named && how != SIG_UNBLOCK && !masks_are_real();
        if (pretend)
            set_in_mask(&real, false);
        if (is_named || how == SIG_SETMASK)
            program_blocks = pretend;
        if (LOAD(is_installed) && (how == SIG_SETMASK || (is_named && !pretend)))
            thread_set_held(is_named && how != SIG_UNBLOCK && !pretend);
    }
    int result = set_mask(how, set, old);
    if (result == 0 && old && blocked)
        set_in_mask(old, true);
    return result;
}

/* A child of vfork shares our memory but has its own actions. */
static bool is_shared(int number)
{
    return number == SAMPLE_SIGNAL && LOAD(is_installed) && store_is_ours();
}

static struct sigaction exchange_action(const struct sigaction *action)
{
    SECTION;
    LOCKED;
    struct sigaction old = program_action;
    if (action) {
        program_action = *action;
        /* The program may count on its own signal to interrupt a call. */
        install_handler(!is_handler(action->sa_handler) || action->sa_flags & SA_RESTART, NULL);
    }
    return old;
}

static sighandler_t exchange_handler(sighandler_t handler, int flags)
{
    return exchange_action(&(struct sigaction){.sa_handler = handler, .sa_flags = flags})
        .sa_handler;
}

/* A handler that blocks every signal is sampled all the same, or its time would go to the code that
 * it interrupted. */
static int set_other_action(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction real;
    uint64_t own_bit = number > 0 && number <= 64 ? UINT64_C(1) << (number - 1) : 0;
    bool pretends = action && !masks_are_real() && mask_of(&action->sa_mask) & SIGNAL_BIT;
    if (pretends) {
        real = *action;
        set_in_mask(&real.sa_mask, false);
    }
    bool pretended = LOAD(unmasked_handlers) & own_bit;
    int result = NEXT(sigaction)(number, pretends ? &real : action, old);
    if (result == 0 && old && pretended)
        set_in_mask(&old->sa_mask, true);
    if (result == 0 && action && pretends != pretended && store_is_ours())
        __atomic_fetch_xor(&unmasked_handlers, own_bit, __ATOMIC_RELAXED);
    return result;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names. */

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(NEXT(sigprocmask), how, set, old);
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(NEXT(pthread_sigmask), how, set, old);
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (!is_shared(number))
        return set_other_action(number, action, old);
    struct sigaction previous = exchange_action(action);
    if (old)
        *old = previous;
    return 0;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    return is_shared(number) ? exchange_handler(handler, SA_RESTART)
                             : NEXT(signal)(number, handler);
}

/* What signal() is in a program compiled as strict ISO C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return is_shared(number) ? exchange_handler(handler, (int)(SA_RESETHAND | SA_NODEFER))
                             : NEXT(__sysv_signal)(number, handler);
}

EXPORT sighandler_t sysv_signal(int number, sighandler_t handler)
{
    return __sysv_signal(number, handler);
}

EXPORT sighandler_t bsd_signal(int number, sighandler_t handler);
sighandler_t bsd_signal(int number, sighandler_t handler)
{
    return signal(number, handler);
}

EXPORT sighandler_t sigset(int number, sighandler_t handler)
{
    if (!is_shared(number))
        return NEXT(sigset)(number, handler);
    sigset_t only = {0}, before = {0};
    set_in_mask(&only, true);
    sighandler_t old =
        handler == SIG_HOLD ? exchange_action(NULL).sa_handler : exchange_handler(handler, 0);
    change_mask(NEXT(sigprocmask), handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &only, &before);
    return mask_of(&before) & SIGNAL_BIT ? SIG_HOLD : old;
}

EXPORT int sigignore(int number)
{
    if (!is_shared(number))
        return NEXT(sigignore)(number);
    exchange_handler(SIG_IGN, 0);
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
