/* One OpenMP thread works for 0.15 s and then spins until the other has worked for 0.6 s. */
#define _GNU_SOURCE
#include <omp.h>
#include <pthread.h>

#include "../record/work.h"

KEEP void relax(double seconds)
{
    burn(seconds);
}

int main(void)
{
#pragma omp parallel num_threads(2)
    {
        int is_heavy = omp_get_thread_num();
        pthread_setname_np(pthread_self(), is_heavy ? "heavy" : "light");
        relax(is_heavy ? 0.6 : 0.15);
        double start = thread_seconds();
#pragma omp barrier
        if (!is_heavy)
            printf("%f\n", thread_seconds() - start);
    }
    return 0;
}
