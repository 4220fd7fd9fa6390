/* brief SCENE COUNT: threads or processes that end before a look or a tick is likely to meet them.
 * It prints the seconds that they were blocked, and those that they computed, by their own clocks.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

static struct {
    double blocked, computed;
} * sums;
static sem_t has_computed;

/* Neither on a CPU nor waiting for one, from an arbitrary origin. */
UNCOUNTED double blocked_seconds(int statistics)
{
    char text[100] = "";
    struct timespec now;
    CHECK(pread(statistics, text, sizeof text - 1, 0) > 0);
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + ((double)now.tv_nsec - atof(strchr(text, ' '))) / 1e9 -
           thread_seconds();
}

KEEP void *napper(void *unused)
{
    int statistics = open("/proc/thread-self/schedstat", O_RDONLY);
    double before = blocked_seconds(statistics);
    usleep(2000);
    sums->blocked += blocked_seconds(statistics) - before;
    close(statistics);
    return unused;
}

KEEP void *worker(void *unused)
{
    burn(0.0005);
    sums->computed += thread_seconds();
    return unused;
}

KEEP void *idler(void *unused)
{
    worker(unused);
    sem_post(&has_computed);
    for (;;)
        pause();
}

KEEP void *yielder(void *unused)
{
    usleep(1);
    return unused;
}

static void run_thread(void *(*routine)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void threads(void)
{
    run_thread(napper);
    run_thread(worker);
}

static void crowd(void)
{
    pthread_t batch[50];
    for (int i = 0; i < 50; i++)
        CHECK(pthread_create(&batch[i], NULL, yielder, NULL) == 0);
    for (int i = 0; i < 50; i++)
        CHECK(pthread_join(batch[i], NULL) == 0);
}

static void pool(void)
{
    CHECK(pthread_create(&(pthread_t){0}, NULL, idler, NULL) == 0 && sem_wait(&has_computed) == 0);
}

static void children(void)
{
    if (fork() == 0) {
        worker(napper(NULL));
        _exit(0);
    }
    CHECK(wait(NULL) > 0);
}

static void execs(void)
{
    if (fork() == 0) {
        napper(NULL);
        close(STDOUT_FILENO);
        execl("/proc/self/exe", "brief", "execs", "0", NULL);
    }
    CHECK(wait(NULL) > 0);
}

int main(int argc, char **argv)
{
    static const Scene scenes[] = {
        {"threads", threads},   {"crowd", crowd}, {"pool", pool},
        {"children", children}, {"execs", execs}, {0},
    };
    CHECK(argc == 3);
    sem_init(&has_computed, 0, 0);
    sums = mmap(NULL, sizeof *sums, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int count = atoi(argv[2]); count > 0; count--)
        CHECK(play(scenes, argv[1]) == 0);
    printf("%f %f\n", sums->blocked, sums->computed);
}
