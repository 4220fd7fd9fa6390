/* Two phases that share one parallel region, in which each of three threads does equal work. */
#include "work.h"

KEEP void work(double seconds)
{
    burn(seconds);
}

KEEP void in_parallel(double seconds)
{
#pragma omp parallel num_threads(3)
    {
        work(seconds);
        BARRIER();
    }
}

KEEP void diffusion(void)
{
    in_parallel(0.1);
    BARRIER();
}

KEEP void reaction(void)
{
    in_parallel(0.25);
    BARRIER();
}

int main(void)
{
    diffusion();
    reaction();
    return 0;
}
