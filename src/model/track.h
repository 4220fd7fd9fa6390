/* Who ran: processes, and the threads in them. */
#pragma once

#include "base/array.h"

/* One function's part in a process. `calls` leaves out its calls to itself. */
typedef struct {
    uint32_t function;
    uint64_t weight, calls;
} Figure;

/* Each text is NULL, and each number is 0, where the input does not give it. */
typedef struct {
    const char *command, *host;
    const char *file; /* The input that it first came from, which names it if it has no command. */
    const char *name; /* Such as "solver (rank 2)"; set by profile_finish. */
    const char *selection; /* The options that left a part of it out. */
    bool has_rank;
    uint32_t rank, rank_count, id;
    /* In nanoseconds since 1970. Its samples' times count from here, or else from the start of the
     * whole run. */
    uint64_t start_date;
    uint64_t elapsed;   /* In nanoseconds. */
    uint32_t time_step; /* The precision of its samples' times, in milliseconds; 0 with none. */
    uint64_t identity;  /* The same wherever this process is stored, and in no other. */
    uint64_t piece;     /* Which of the files that share it this is; 0 for a whole one. */
    IndexArray clocks;  /* All that measured it, even with no sample. */

    /* A snapshot of version 1 adds its processes' samples up, and keeps only these for each. */
    bool is_pooled;
    bool lacks_figures;    /* A selection by stacks has made them void. */
    ARRAY(Figure) figures; /* By function, in the weights of its first clock. */
} Process;

/* A thread, or all of a process whose threads are not told apart. */
typedef struct {
    uint32_t process;
    bool is_thread;
    uint64_t id;      /* 0 if unknown. */
    const char *name; /* As last set; NULL if unknown. */
    uint32_t number;  /* Tells apart threads that have the same id, or lack one and share a name. */
} Track;
