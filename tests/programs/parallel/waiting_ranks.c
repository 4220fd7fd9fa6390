/* Rank 1 works for 0.6 s and the others for 0.15 s, after which they spin in MPI for it. Each
 * prints its rank and the CPU time that it spent in MPI's calls. */
#include <mpi.h>

#include "../record/work.h"

KEEP void relax(double seconds)
{
    burn(seconds);
}

int main(int argc, char **argv)
{
    int rank, sum;
    double start = thread_seconds();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double work_start = thread_seconds();
    relax(rank == 1 ? 0.6 : 0.15);
    double work_end = thread_seconds();
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    printf("%d %f\n", rank, work_start - start + thread_seconds() - work_end);
    return 0;
}
