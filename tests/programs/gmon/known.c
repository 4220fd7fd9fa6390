/* A program whose calls are known. Its argument chooses what it does. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define UNSEEN __attribute__((always_inline, no_instrument_function)) static inline

static _Thread_local volatile unsigned sink;

APART void leaf(void)
{
    sink++;
}

APART void branch(int calls)
{
    for (int i = 0; i < calls; i++)
        leaf();
}

APART void *worker(void *calls)
{
    branch((int)(size_t)calls);
    return NULL;
}

UNSEEN void run_threads(int count, void *(*work)(void *), size_t argument)
{
    pthread_t threads[8];
    for (int i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, work, (void *)argument))
            abort();
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

UNSEEN double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

UNSEEN void spin(double seconds)
{
    volatile unsigned sum = 0;
    for (double end = thread_seconds() + seconds; thread_seconds() < end;)
        for (unsigned i = 0; i < 1000000; i++)
            sum += i;
}

APART void light(void)
{
    spin(0.2);
}

APART void *heavy(void *unused)
{
    spin(0.3);
    return unused;
}

APART void on_signal(int number)
{
    sink += (unsigned)number;
}

APART void at_exit(void)
{
    branch(2);
}

__attribute__((constructor)) static void before_main(void)
{
    leaf();
}

__attribute__((destructor)) static void after_main(void)
{
    leaf();
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";
    branch(1234);
    if (!strcmp(mode, "times")) {
        light();
        run_threads(2, heavy, 0);
    } else if (!strcmp(mode, "threads")) {
        run_threads(8, worker, 2000000);
    } else if (!strcmp(mode, "brief-threads")) {
        for (int i = 0; i < 500; i++)
            run_threads(4, worker, 3);
    } else if (!strcmp(mode, "handlers")) {
        atexit(at_exit);
        signal(SIGUSR1, on_signal);
        raise(SIGUSR1);
    } else if (!strcmp(mode, "own-clock")) {
        signal(SIGPROF, SIG_IGN);
    } else if (!strcmp(mode, "fork")) {
        if (fork() == 0)
            branch(7);
        wait(NULL);
    } else if (!strcmp(mode, "spawn")) {
        int status = 1;
        if (fork() == 0)
            execlp("awk", "awk", "BEGIN { for (i = 0; i < 2000000; i++) n += i }", (char *)NULL);
        wait(&status);
        return status != 0;
    }
    return 0;
}
