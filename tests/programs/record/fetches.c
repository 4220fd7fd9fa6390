/* A parallel loop of 0.1 seconds of work and 4.8 of waiting. */
#include <unistd.h>

#include "work.h"

KEEP void fetch(void)
{
    usleep(200000);
    burn(0.004);
}

int main(void)
{
#pragma omp parallel for num_threads(24)
    for (int i = 0; i < 24; i++)
        fetch();
    return 0;
}
