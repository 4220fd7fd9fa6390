/* lives SCENE: the ways in which processes and threads begin and end. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "work.h"

void moncontrol(int mode);

static char *self;

KEEP void leaf(void)
{
    BARRIER();
}

KEEP void work(int calls, double seconds)
{
    while (calls--)
        leaf();
    burn(seconds);
}

KEEP void by_return(void)
{
    work(1000, 0.2);
}

KEEP void by_exit(void)
{
    by_return();
    _exit(7);
}

KEEP void by_abort(void)
{
    by_return();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    abort();
}

KEEP void by_kill(void)
{
    by_return();
    kill(getpid(), SIGKILL);
}

KEEP void forks(void)
{
    work(10, 0.1);
    if (fork() == 0) {
        work(200, 0.2);
        _exit(0);
    }
    wait(NULL);
    work(3000, 0);
}

/* The child ends before the recorder has seen an address in it. */
KEEP void forks_and_hides(void)
{
    work(10, 0.1);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(unsigned long){-1UL}, NULL, sizeof(unsigned long));
    if (fork() == 0) {
        burn(0.015);
        _exit(0);
    }
    wait(NULL);
}

KEEP void execs(void)
{
    work(10, 0.3);
    CHECK(chdir("/") == 0);
    execl(self, self, "return", NULL);
}

KEEP void pauses(void)
{
    work(1, 0.1);
    moncontrol(0);
    work(20, 0.4);
    moncontrol(1);
    work(300, 0.1);
}

static pthread_key_t key;

KEEP void key_destructor(void *value)
{
    leaf();
    pthread_setspecific(key, value);
}

KEEP void *brief_thread(void *value)
{
    pthread_setspecific(key, value);
    work(5, 0.0005);
    return NULL;
}

KEEP void brief_threads(void)
{
    pthread_key_create(&key, key_destructor);
    for (int i = 0; i < 1000; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, brief_thread, &key) == 0);
        pthread_join(thread, NULL);
    }
}

KEEP int survivor(void *first)
{
    thrd_join(*(thrd_t *)first, NULL);
    by_return();
    return 0;
}

KEEP void outlives_main(void)
{
    static thrd_t first, second;
    first = thrd_current();
    CHECK(thrd_create(&second, survivor, &first) == thrd_success);
    thrd_exit(0);
}

#define TEN(x) x x x x x x x x x x

/* Each call site is an arc of its own, so the file must grow. */
KEEP void many_sites(void)
{
    TEN(TEN(TEN(leaf(); leaf(); leaf();)))
    puts("done");
}

KEEP void closes_descriptors(void)
{
    for (int descriptor = 3; descriptor < 1024; descriptor++)
        close(descriptor);
    for (int descriptor = 3; descriptor < 10; descriptor++)
        CHECK(open("own", O_RDWR | O_CREAT, 0666) == descriptor);
    many_sites();
    work(0, 0.2);
}

KEEP void lists_descriptors(void)
{
    work(0, 0.05);
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        if (fcntl(descriptor, F_GETFD) >= 0)
            printf("%d\n", descriptor);
}

int main(int argc, char **argv)
{
    static const Scene scenes[] = {
        {"return", by_return},
        {"_exit", by_exit},
        {"abort", by_abort},
        {"kill", by_kill},
        {"fork", forks},
        {"unsampled-child", forks_and_hides},
        {"exec", execs},
        {"moncontrol", pauses},
        {"brief-threads", brief_threads},
        {"outlive-main", outlives_main},
        {"many-sites", many_sites},
        {"close-descriptors", closes_descriptors},
        {"list-descriptors", lists_descriptors},
        {0},
    };
    self = realpath(argv[0], NULL);
    return play(scenes, argv[argc - 1]);
}
