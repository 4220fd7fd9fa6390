/* Two phases on TBB's pool. In `assemble`, the main thread and a worker each work for 0.4 s. In
 * `trickle`, tasks are so few and short that the worker mostly looks for them. */
#include <atomic>
#include <pthread.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>
#include <unistd.h>

#include "../record/work.h"

extern "C" KEEP void cell(double seconds)
{
    burn(seconds);
}

extern "C" KEEP void assemble()
{
    std::atomic<int> started{0};
    tbb::parallel_for(0, 2, [&](int) {
        if (gettid() != getpid())
            pthread_setname_np(pthread_self(), "worker");
        for (started++; started < 2;)
            usleep(1000);
        cell(0.4);
        BARRIER();
    });
    BARRIER();
}

extern "C" KEEP void trickle()
{
    tbb::task_group group;
    for (int i = 0; i < 1500; i++) {
        group.run([] {});
        usleep(200);
    }
    group.wait();
    BARRIER();
}

int main()
{
    tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 2);
    tbb::task_arena(2).execute([] {
        assemble();
        trickle();
    });
    return 0;
}
