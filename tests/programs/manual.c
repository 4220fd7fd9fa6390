/* The solver of the manual's examples: two phases, a library and a thread. */
#include "record/work.h"

#include <math.h>
#include <pthread.h>

static volatile double sink;

KEEP void assemble(void)
{
    burn(0.15);
    for (int i = 0; i < 500000; i++)
        sink += cbrt(i);
}

KEEP void *solve(void *unused)
{
    burn(0.15);
    return unused;
}

int main(void)
{
    pthread_t thread;
    assemble();
    CHECK(pthread_create(&thread, NULL, solve, NULL) == 0);
    return pthread_join(thread, NULL);
}
