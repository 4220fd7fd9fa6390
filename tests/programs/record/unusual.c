/* What few programs do, and each expects to go as it does without a recorder. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

static void run_and_join(void *(*routine)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, NULL) == 0);
    pthread_join(thread, NULL);
}

static void *poll_once(void *unused)
{
    ppoll(NULL, 0, &(struct timespec){0}, NULL);
    return unused;
}

#ifdef PLUGIN

__attribute__((constructor)) static void start_plugin(void)
{
    run_and_join(poll_once);
}

#else

static void keep_an_error(void)
{
    CHECK(!dlopen("./absent.so", RTLD_NOW));
    run_and_join(poll_once);
    CHECK(dlerror());
}

static void load_plugin(void)
{
    CHECK(dlopen("./plugin.so", RTLD_NOW));
}

static void ignore(int number)
{
    (void)number;
}

static void *keep_interrupting(void *thread)
{
    for (;;) {
        usleep(20000);
        pthread_kill(*(pthread_t *)thread, SIGURG);
    }
}

static void interrupt_a_read(void)
{
    static pthread_t self, other;
    int ends[2];
    self = pthread_self();
    sigaction(SIGURG, &(struct sigaction){.sa_handler = ignore}, NULL);
    CHECK(pipe(ends) == 0 && pthread_create(&other, NULL, keep_interrupting, &self) == 0);
    CHECK(read(ends[0], &(char){0}, 1) == -1 && errno == EINTR);
}

static void end_children(void (*end)(int))
{
    for (int i = 0; i < 20; i++) {
        if (!fork())
            end(0);
        wait(NULL);
    }
}

static void end_by_capital_exit(void)
{
    end_children(_Exit);
}

static void end_by_quick_exit(void)
{
    end_children(quick_exit);
}

KEEP static void deep_work(void)
{
    burn(0.01);
}

KEEP static void shallow_work(double seconds)
{
    burn(seconds);
}

KEEP static void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        deep_work();
    BARRIER();
}

static void alternate_depths(void)
{
    for (int i = 0; i < 25; i++) {
        descend(10000);
        shallow_work(0.025 + 0.01 * (i % 3) / 2);
    }
}

KEEP static void nap(void)
{
    usleep(50000);
    BARRIER();
}

/* It works until a child has stopped it for a second. */
static void be_stopped(void)
{
    pid_t self = getpid();
    if (!fork()) {
        usleep(100000);
        kill(self, SIGSTOP);
        sleep(1);
        kill(self, SIGCONT);
        _exit(0);
    }
    while (waitpid(-1, NULL, WNOHANG) == 0)
        spin(100000);
    nap();
}

int main(int count, char **words)
{
    static const Scene scenes[] = {
        {"dlerror", keep_an_error},        {"plugin", load_plugin},
        {"interrupt", interrupt_a_read},   {"_Exit", end_by_capital_exit},
        {"quick_exit", end_by_quick_exit}, {"depths", alternate_depths},
        {"stopped", be_stopped},           {0}};
    return count > 1 ? play(scenes, words[1]) : 98;
}

#endif
