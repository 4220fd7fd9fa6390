/* Rank 1 works for as many seconds as the argument says and the others for 0.15, after which they
 * wait in MPI for it. Rank 0 does 0.1 s of that in a callback. Each prints its rank and the CPU
 * time that its main thread spent in MPI. */
#include <mpi.h>

#include "../record/work.h"

KEEP void relax(double seconds)
{
    burn(seconds);
}

KEEP int tidy_up(MPI_Comm communicator, int key, void *value, void *state)
{
    (void)communicator, (void)key, (void)state;
    burn(*(double *)value);
    return MPI_SUCCESS;
}

int main(int argc, char **argv)
{
    int rank, key, sum;
    double start = thread_seconds();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double work = rank == 1 ? atof(argv[1]) : 0.15, in_callback = rank ? 0 : 0.1;
    relax(work - in_callback);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, tidy_up, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, &in_callback);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    printf("%d %f\n", rank, thread_seconds() - start - work);
    return 0;
}
