/* Writes, through the library's writer, counts that a run would take hours to reach. */
#include <stdlib.h>

#include "runtime/gmon/gmon.h"

__attribute__((noinline, aligned(16))) uintptr_t leaf(void)
{
    return (uintptr_t)__builtin_return_address(0);
}

int main(void)
{
    GmonProgram program = anyprof_gmon_find_program();
    unsigned long *bins = calloc((program.high - program.low) / GMON_BIN_WIDTH, sizeof *bins);
    bins[((uintptr_t)leaf - program.low) / GMON_BIN_WIDTH] = 200000;
    GmonArc arc = {.site = leaf(), .function = (uintptr_t)leaf, .count = 10000000000};
    return !anyprof_gmon_write("large.out", &program, bins, &arc, 1);
}
