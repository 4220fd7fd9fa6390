/* Phases that share one parallel region, where the opening thread says little of whose work it is.
 */
#include <omp.h>

#include "work.h"

KEEP void work(double seconds)
{
    burn(seconds);
}

KEEP void in_parallel(int first_thread, double seconds)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() >= first_thread) {
        work(seconds);
        BARRIER();
    }
}

KEEP void even(void)
{
    in_parallel(0, 0.1);
    BARRIER();
}

/* The opening thread only waits. */
KEEP void lopsided(void)
{
    in_parallel(1, 0.3);
    BARRIER();
}

KEEP void from_worker(void)
{
    in_parallel(0, 0.2);
    BARRIER();
}

/* A worker of the outer region opens the inner one. */
KEEP void nested(void)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
        from_worker();
        BARRIER();
    }
    BARRIER();
}

int main(void)
{
    omp_set_max_active_levels(2);
    even();
    lopsided();
    nested();
    return 0;
}
