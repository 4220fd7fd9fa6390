/* libanyprof-gmon: linked into a program that was compiled with -finstrument-functions, it counts
 * calls, samples the program counter and writes gmon.out. It needs only POSIX, and runs on systems
 * whose C library has no mcount. Its names share the program's name space, hence their prefix. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

#include "runtime/gmon/layout.h"

enum { GMON_RATE = 100, GMON_BIN_WIDTH = 4, GMON_LONGEST_BUILD_ID = 64 };

typedef struct {
    uintptr_t low, high; /* Its code, at run time, widened to whole bins. */
    uintptr_t slide;     /* Run-time addresses less link addresses. */
    uint8_t build_id[GMON_LONGEST_BUILD_ID], build_id_size;
    const char *path; /* Set only for a file of calls alone. */
} GmonProgram;

/* Calls that one thread made from one place to one function. */
typedef struct GmonArc {
    uintptr_t site; /* The return address of the function that called the hook. */
    uintptr_t hook; /* The hook's own return address. */
    volatile uint64_t count;
    struct GmonArc *next;
    uintptr_t function;
    unsigned long order; /* Of first use, from 1. */
} GmonArc;

/* How the preloaded recorder takes a call. */
typedef void GmonRecorder(void *function, void *site, void *hook);

static inline bool gmon_is_in_program(const GmonProgram *program, uintptr_t address)
{
    return address - program->low < program->high - program->low;
}

/* Zeroed memory, or NULL. Not from malloc, which may itself be instrumented or interrupted. */
static inline void *gmon_allocate(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

/* process.c. Does its work once, and returns the recorder if that is to count instead. */
GmonRecorder *anyprof_gmon_start(void);

/* program.c */
GmonProgram anyprof_gmon_find_program(void);
/* Absolute, or empty if it is unknown. */
const char *anyprof_gmon_find_path(void);

/* counts.c */
void anyprof_gmon_start_counts(void);
void anyprof_gmon_forget_counts(void);
/* A copy of every thread's arcs, to be freed; NULL if memory ran out, now or earlier. */
GmonArc *anyprof_gmon_copy_arcs(size_t *count);

/* callers.c. Moves `site` to the true caller, and leaves each pair with `function` once. */
size_t anyprof_gmon_settle_arcs(const GmonProgram *program, GmonArc *arcs, size_t count,
                                bool began_in_a_call);

/* clock.c */
void anyprof_gmon_start_clock(const GmonProgram *program);
/* Returns the ticks of each bin, or NULL if the program has taken the clock or there is none. */
const unsigned long *anyprof_gmon_stop_clock(void);

/* write.c. `bins` may be NULL. On failure it sets errno and leaves no file. */
bool anyprof_gmon_write(const char *path, const GmonProgram *program, const unsigned long *bins,
                        const GmonArc *arcs, size_t arc_count);
