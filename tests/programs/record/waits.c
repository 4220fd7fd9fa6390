/* waits SCENE: time off the CPU. It prints what its own clock shows for each part. */
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;

UNCOUNTED double wall_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

KEEP void computes(void)
{
    burn(0.2);
}

KEEP void sleeps(void)
{
    CHECK(usleep(600000) == 0);
}

KEEP void *holder(void *unused)
{
    pthread_setname_np(pthread_self(), "holder");
    pthread_mutex_lock(&mutex);
    pthread_barrier_wait(&barrier);
    CHECK(poll(NULL, 0, 400) == 0);
    pthread_mutex_unlock(&mutex);
    return unused;
}

KEEP void locks(void)
{
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, holder, NULL);
    pthread_barrier_wait(&barrier);
    pthread_mutex_lock(&mutex);
    CHECK(pthread_join(thread, NULL) == 0);
}

KEEP void reads(void)
{
    int ends[2];
    char byte;
    CHECK(pipe(ends) == 0);
    if (fork() == 0) {
        usleep(300000);
        _exit(write(ends[1], "", 1) != 1);
    }
    CHECK(read(ends[0], &byte, 1) == 1 && wait(NULL) > 0);
}

static void timed(const char *name, void (*part)(void))
{
    double start = wall_seconds();
    part();
    printf("%s %f\n", name, wall_seconds() - start);
    fflush(stdout);
}

KEEP void each_kind(void)
{
    timed("computes", computes);
    timed("sleeps", sleeps);
    timed("locks", locks);
    timed("reads", reads);
}

KEEP void computes_later(void)
{
    burn(0.3);
}

KEEP void two_phases(void)
{
    timed("computes", computes);
    timed("sleeps", sleeps);
    timed("computes_later", computes_later);
}

KEEP void *named_worker(void *name)
{
    pthread_setname_np(pthread_self(), name);
    burn(strcmp(name, "light") == 0 ? 0.15 : 0.45);
    return NULL;
}

KEEP void two_threads(void)
{
    pthread_t light, heavy;
    pthread_create(&light, NULL, named_worker, "light");
    pthread_create(&heavy, NULL, named_worker, "heavy");
    pthread_join(light, NULL);
    CHECK(pthread_join(heavy, NULL) == 0);
}

/* Computes only between its first line of input and the second. */
KEEP void on_request(void)
{
    for (int line = 0; line < 2; line++) {
        printf("%d\n", (int)getpid());
        fflush(stdout);
        CHECK(getchar() == '\n');
        if (line == 0)
            computes();
    }
}

KEEP void until_told(void)
{
    puts("running");
    fflush(stdout);
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) == 0)
        computes();
}

KEEP void naps_before(void)
{
    CHECK(usleep(200000) == 0);
}

KEEP void naps_after(void)
{
    CHECK(usleep(300000) == 0);
}

/* Either way, the process may no longer see where its threads are blocked. */
KEEP void drops_rights(void)
{
    timed("naps_before", naps_before);
    CHECK(prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0 && setuid(getuid() ? getuid() : 65534) == 0);
    timed("naps_after", naps_after);
}

/* After this, no thread can be started. */
KEEP void leaves_process_ids(void)
{
    timed("naps_before", naps_before);
    if (unshare(CLONE_NEWUSER | CLONE_NEWPID) != 0)
        puts("refused 0");
    timed("naps_after", naps_after);
}

KEEP void leaves_and_dies(void)
{
    leaves_process_ids();
    raise(SIGKILL);
}

KEEP void has_large_frame(void)
{
    volatile char room[80000];
    room[0] = 0;
    computes();
    room[1] = room[0];
}

/* Its child lasts until the input ends. */
KEEP void leaves_a_child(void)
{
    computes();
    if (fork() == 0)
        _exit(getchar() != EOF);
}

int main(int argc, char **argv)
{
    static const Scene scenes[] = {
        {"each-kind", each_kind},
        {"two-phases", two_phases},
        {"two-threads", two_threads},
        {"on-request", on_request},
        {"until-told", until_told},
        {"large-frame", has_large_frame},
        {"leave-child", leaves_a_child},
        {"drop-rights", drops_rights},
        {"unshare", leaves_process_ids},
        {"unshare-kill", leaves_and_dies},
        {0},
    };
    return play(scenes, argv[argc - 1]);
}
