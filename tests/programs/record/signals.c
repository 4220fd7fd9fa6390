/* signals SCENE: a program's own use of signals, which must work as it does unrecorded. */
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "work.h"

static volatile sig_atomic_t caught;

KEEP void leaf(void)
{
    BARRIER();
}

KEEP void work(void)
{
    burn(0.2);
}

KEEP void catcher(int number)
{
    (void)number;
    caught++;
}

static void mask(int how, int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    CHECK(sigprocmask(how, &set, NULL) == 0);
}

KEEP void *masked_thread(void *unused)
{
    sigset_t set;
    pthread_sigmask(SIG_BLOCK, NULL, &set);
    CHECK(sigismember(&set, SIGURG) && sigismember(&set, SIGPROF));
    work();
    sigpending(&set);
    CHECK(sigisemptyset(&set));
    return unused;
}

KEEP void blocks_all(void)
{
    sigset_t all;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    pthread_create(&thread, NULL, masked_thread, NULL);
    pthread_join(thread, NULL);
}

KEEP void resets_all(void)
{
    struct sigaction old;
    CHECK(sigaction(SIGURG, NULL, &old) == 0 && old.sa_handler == SIG_DFL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    work();
}

KEEP void handles_urgent(void)
{
    signal(SIGURG, catcher);
    work();
    CHECK(caught == 0);
    raise(SIGURG);
    CHECK(caught == 1);
    mask(SIG_BLOCK, SIGURG);
    raise(SIGURG);
    CHECK(caught == 1);
    mask(SIG_UNBLOCK, SIGURG);
    CHECK(caught == 2 && signal(SIGURG, SIG_IGN) == catcher);
}

KEEP void waits_for_urgent(void)
{
    sigset_t set;
    int number;
    mask(SIG_BLOCK, SIGURG);
    work();
    kill(getpid(), SIGURG);
    CHECK(sigpending(&set) == 0 && sigismember(&set, SIGURG));
    CHECK(sigwait(&set, &number) == 0 && number == SIGURG);
}

KEEP void profiles_itself(void)
{
    signal(SIGPROF, catcher);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 10000}}, NULL);
    work();
    while (!caught)
        spin(1000);
    CHECK(caught == 1);
}

KEEP void polls(void)
{
    for (int i = 0; i < 200; i++) {
        burn(0.001);
        CHECK(poll(NULL, 0, 1) == 0);
    }
}

/* Shares an arc with the code that it interrupts. */
KEEP void count_once(void)
{
    leaf();
    BARRIER();
}

KEEP void counting_handler(int number)
{
    count_once();
    catcher(number);
}

KEEP void counts_in_handler(void)
{
    long calls = 0;
    signal(SIGALRM, counting_handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (; caught < 300; calls++)
        count_once();
    mask(SIG_BLOCK, SIGALRM);
    printf("%ld\n", calls + caught);
}

KEEP void hides_from_samples(void)
{
    signal(SIGURG, catcher);
    mask(SIG_BLOCK, SIGURG);
    burn(0.3);
}

static void await_count(const volatile sig_atomic_t *count, int expected)
{
    for (time_t limit = time(NULL) + 30; *count < expected; sched_yield())
        CHECK(time(NULL) < limit);
}

static volatile sig_atomic_t entered, released;

/* While it runs, its signal is blocked and one of the recorder's becomes pending. */
KEEP void slow_catcher(int number)
{
    if (!entered) {
        burn(0.008);
        entered = 1;
        await_count(&released, 1);
    }
    catcher(number);
}

KEEP void *takes_two(void *unused)
{
    raise(SIGURG);
    work();
    return unused;
}

KEEP void sends_to_a_thread(void)
{
    pthread_t thread;
    signal(SIGURG, slow_catcher);
    CHECK(pthread_create(&thread, NULL, takes_two, NULL) == 0);
    await_count(&entered, 1);
    CHECK(pthread_kill(thread, SIGURG) == 0);
    released = 1;
    CHECK(pthread_join(thread, NULL) == 0 && caught == 2);
}

int main(int argc, char **argv)
{
    static const Scene scenes[] = {
        {"block-all", blocks_all},
        {"reset-all", resets_all},
        {"handle-urgent", handles_urgent},
        {"wait-urgent", waits_for_urgent},
        {"send-urgent", sends_to_a_thread},
        {"own-timer", profiles_itself},
        {"poll", polls},
        {"count-in-handler", counts_in_handler},
        {"hide", hides_from_samples},
        {0},
    };
    return play(scenes, argv[argc - 1]);
}
