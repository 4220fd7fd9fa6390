/* naps ROUNDS: two functions sleep equally often, and for less than a millisecond. It prints how
 * long each was blocked, which is the time that was neither on a CPU nor in the run queue. */
#include <fcntl.h>
#include <unistd.h>

#include "work.h"

KEEP void short_nap(void)
{
    usleep(100);
    BARRIER();
}

KEEP void long_nap(void)
{
    usleep(700);
    BARRIER();
}

static double blocked_seconds(int statistics)
{
    char line[96] = "";
    double run_delay = 0;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    CHECK(pread(statistics, line, sizeof line - 1, 0) > 0 && sscanf(line, "%*f %lf", &run_delay));
    return (double)now.tv_sec + ((double)now.tv_nsec - run_delay) / 1e9 - thread_seconds();
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    int statistics = open("/proc/thread-self/schedstat", O_RDONLY);
    double totals[2] = {0}, before = blocked_seconds(statistics);
    for (int i = 0; i < 2 * atoi(argv[1]); i++) {
        (i % 2 ? long_nap : short_nap)();
        double after = blocked_seconds(statistics);
        totals[i % 2] += after - before;
        before = after;
    }
    printf("short_nap %f\nlong_nap %f\n", totals[0], totals[1]);
    return 0;
}
