/* fragile SCENE: what a recorder could easily break. Each scene does 0.2 seconds of work. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "work.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { PAGE = 64 << 10 };

static volatile sig_atomic_t caught;

KEEP void leaf(void)
{
    BARRIER();
}

KEEP void work(double seconds)
{
    burn(seconds);
}

static void catcher(int number)
{
    (void)number;
    caught++;
}

KEEP void *brief_thread(void *unused)
{
    work(0.05);
    return unused;
}

KEEP void ends_threads(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&threads[i], NULL, brief_thread, NULL) == 0);
    for (int i = 0; i < 4; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

/* Anything that overflows it is killed. */
static stack_t guarded_stack(size_t size)
{
    char *memory = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED && mprotect(memory, PAGE, PROT_NONE) == 0);
    return (stack_t){.ss_sp = memory + PAGE, .ss_size = size};
}

KEEP void has_small_signal_stack(void)
{
    stack_t stack = guarded_stack(2048), seen;
    while (sigaltstack(&stack, NULL) != 0) /* Some processors need more. */
        CHECK((stack.ss_size += 1024) < PAGE);
    work(0.2);
    CHECK(sigaltstack(NULL, &seen) == 0);
    CHECK(seen.ss_sp == stack.ss_sp && seen.ss_size == stack.ss_size);
}

#ifdef __GLIBC__
KEEP void fiber(void)
{
    work(0.2);
    BARRIER();
}

KEEP void has_small_fiber(void)
{
    static ucontext_t outside, inside;
    work(0); /* Lazy binding needs more room than the fiber has. */
    getcontext(&inside);
    inside.uc_stack = guarded_stack(2048);
    inside.uc_link = &outside;
    makecontext(&inside, fiber, 0);
    CHECK(swapcontext(&outside, &inside) == 0);
}
#endif

KEEP void polls_for_urgent(void)
{
    sigset_t urgent, none;
    sigemptyset(&none);
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    signal(SIGURG, catcher);
    for (int i = 0; i < 5; i++) {
        sigprocmask(SIG_BLOCK, &urgent, NULL);
        burn(0.005);
        CHECK(ppoll(NULL, 0, &(struct timespec){0, 1000000}, &none) == 0);
        sigprocmask(SIG_UNBLOCK, &urgent, NULL);
    }
    work(0.2);
    sigprocmask(SIG_BLOCK, &urgent, NULL);
    burn(0.02); /* A sampling signal that became pending now would swallow the next. */
    raise(SIGURG);
    burn(0.01);
    CHECK(caught == 0);
    CHECK(ppoll(NULL, 0, &(struct timespec){20, 0}, &none) == -1 && caught == 1);
}

KEEP void unblocks(const sigset_t *set)
{
    sigprocmask(SIG_UNBLOCK, set, NULL);
    BARRIER();
}

KEEP void works_after_hiding(void)
{
    sigset_t urgent;
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    signal(SIGURG, catcher);
    sigprocmask(SIG_BLOCK, &urgent, NULL);
    burn(0.3);
    unblocks(&urgent);
    work(0.2);
}

KEEP void uses_sigset(void)
{
    CHECK(sigset(SIGURG, catcher) == SIG_DFL);
    work(0.2);
    CHECK(caught == 0);
    raise(SIGURG);
    CHECK(caught == 1);
}

KEEP void working_handler(int number)
{
    work(0.2);
    catcher(number);
}

KEEP void works_in_masked_handler(void)
{
    struct sigaction action = {.sa_handler = working_handler}, seen;
    sigfillset(&action.sa_mask);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && sigaction(SIGUSR1, NULL, &seen) == 0);
    CHECK(sigismember(&seen.sa_mask, SIGURG));
    raise(SIGUSR1);
    CHECK(caught == 1);
}

KEEP void call_leaf(void)
{
    for (int i = 0; i < 1000000; i++)
        leaf();
}

KEEP void forks_without_handlers(void)
{
    pid_t (*bare_fork)(void) = (pid_t(*)(void))dlsym(RTLD_DEFAULT, "_Fork");
    call_leaf();
    pid_t child = bare_fork();
    call_leaf();
    work(0.1);
    if (child == 0)
        _exit(0);
    int status = 1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void *unblocks_by_system_call(void *unused)
{
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &(unsigned long){0}, NULL, sizeof(unsigned long));
    work(0.2);
    return unused;
}

KEEP void starts_a_thread_as_go_does(void)
{
    sigset_t all, old;
    pthread_t thread;
    signal(SIGURG, catcher);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    CHECK(pthread_create(&thread, NULL, unblocks_by_system_call, NULL) == 0);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    CHECK(pthread_join(thread, NULL) == 0);
}

KEEP void ends_its_only_thread(void)
{
    work(0.2);
    syscall(SYS_exit, 7);
}

KEEP void enters_strict_mode(void)
{
    enum { STRICT = 1 };
    work(0.2);
    if (prctl(PR_SET_SECCOMP, STRICT, 0, 0, 0) != 0) /* As under a container's filter. */
        exit(7);
    spin(30000000);
    syscall(SYS_exit, 7);
}

int main(int argc, char **argv)
{
    static const Scene scenes[] = {
        {"threads", ends_threads},
        {"small-signal-stack", has_small_signal_stack},
#ifdef __GLIBC__
        {"small-fiber", has_small_fiber},
#endif
        {"ppoll", polls_for_urgent},
        {"hide", works_after_hiding},
        {"sigset", uses_sigset},
        {"masked-handler", works_in_masked_handler},
        {"like-go", starts_a_thread_as_go_does},
        {"_Fork", forks_without_handlers},
        {"thread-exit", ends_its_only_thread},
        {"strict", enters_strict_mode},
        {0},
    };
    return play(scenes, argv[argc - 1]);
}
