/* varied THREADS SECONDS: hardly two samples have the same stack. Prints its peak kilobytes. */
#include <pthread.h>

#include "work.h"

static double seconds_each;

KEEP void descend(int depth, unsigned *seed)
{
    if (!depth) {
        spin(20000);
    } else if (rand_r(seed) & 64) {
        descend(depth - 1, seed);
        __asm__ volatile("nop");
    } else {
        descend(depth - 1, seed);
        __asm__ volatile("nop; nop");
    }
}

KEEP void *wander(void *number)
{
    unsigned seed = (unsigned)(size_t)number;
    while (thread_seconds() < seconds_each)
        descend(400, &seed);
    return NULL;
}

/* getrusage would count the programs that this process was before. */
static long peak_kilobytes(void)
{
    char line[256] = "";
    long peak = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (sscanf(line, "VmHWM: %ld", &peak) != 1)
        CHECK(status && fgets(line, sizeof line, status));
    fclose(status);
    return peak;
}

int main(int argc, char **argv)
{
    static pthread_t threads[1000];
    CHECK(argc == 3);
    size_t count = (size_t)atoi(argv[1]);
    seconds_each = atof(argv[2]) / (double)count;
    for (size_t i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, wander, (void *)i) == 0);
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%ld\n", peak_kilobytes());
    return 0;
}
