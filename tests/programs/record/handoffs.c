/* handoffs WAITS: two threads on one CPU take turns, and each turn ends in a wait. Prints
 * its CPU seconds. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>

#include "work.h"

static sem_t turns[2];
static int rounds;

KEEP void *player(void *number)
{
    size_t own = (size_t)number;
    for (int i = 0; i < rounds; i++) {
        while (sem_wait(&turns[own]) != 0)
            continue; /* Other profilers interrupt it. */
        sem_post(&turns[!own]);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    rounds = atoi(argv[1]) / 2;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    /* A batch thread does not take the CPU from the one that woke it, so that one must block. */
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    CHECK(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}) == 0);
    sem_init(&turns[0], 0, 1);
    sem_init(&turns[1], 0, 0);
    pthread_t other;
    CHECK(pthread_create(&other, NULL, player, (void *)1) == 0);
    player(NULL);
    CHECK(pthread_join(other, NULL) == 0);
    print_cpu_seconds();
    return 0;
}
