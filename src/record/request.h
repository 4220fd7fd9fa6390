/* What "anyprof record" was asked to do. */
#pragma once

#include <sys/types.h>

#include "base/memory.h"

enum { DEFAULT_FREQUENCY = 1000 };

typedef struct {
    const char *folder;
    const char *recorder; /* As --with names it; NULL leaves the choice to us. */
    uint64_t frequency;
    double duration; /* In seconds; 0 for as long as the program runs. */
    pid_t process;   /* One that already runs, or 0. */
    char **command;  /* Ends with NULL. It is NULL itself if there is a `process`. */
    bool appends, overwrites, is_cpu_only, has_frequency;
} Request;
