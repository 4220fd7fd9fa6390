/* server THREADS SECONDS: threads that compute briefly and then wait, each time at another stack.
 * Every sample needs a record of its own, so the recording is large for the CPU time that it takes.
 */
#include <pthread.h>
#include <unistd.h>

#include "work.h"

static time_t end;

KEEP void serve(int depth, unsigned *seed)
{
    if (!depth) {
        spin(rand_r(seed) % 400000);
        usleep(10000 + rand_r(seed) % 50000);
    } else if (rand_r(seed) & 64) {
        serve(depth - 1, seed);
        __asm__ volatile("nop");
    } else {
        serve(depth - 1, seed);
        __asm__ volatile("nop; nop");
    }
}

KEEP void *worker(void *number)
{
    unsigned seed = (unsigned)(size_t)number;
    while (time(NULL) < end)
        serve(30, &seed);
    return NULL;
}

int main(int argc, char **argv)
{
    static pthread_t threads[1000];
    CHECK(argc == 3);
    size_t count = (size_t)atoi(argv[1]);
    end = time(NULL) + 1 + atoi(argv[2]);
    for (size_t i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, worker, (void *)i) == 0);
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
