/* Spends a third of its time in light() and two thirds in heavy(). They take turns, so that a
 * profiler which attaches late sees the same shares. */
#include <time.h>

static volatile unsigned sink;

__attribute__((always_inline, no_instrument_function)) static inline void spin(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 60; clock() < end;)
        for (unsigned i = 0; i < 200000; i++)
            sink += i;
}

__attribute__((noinline)) void light(void)
{
    spin();
    sink = 1; /* Or the linker may fold the two into one. */
}

__attribute__((noinline)) void heavy(void)
{
    spin();
    sink = 2;
}

int main(void)
{
    for (int i = 0; i < 100; i++) {
        light();
        heavy();
        heavy();
    }
}
