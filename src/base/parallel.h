/* Work shared among threads, with results that do not depend on how many there are.
 * ANYPROF_THREADS overrides the number, which is otherwise the processors' up to a limit. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"

typedef struct {
    size_t count;
    void *context;
    /* Runs on any thread, and leaves the result of item `index` in `slot`. */
    void (*produce)(void *context, size_t index, void *slot);
    /* Runs on the calling thread, in order of index. Returning false ends the work early. */
    bool (*consume)(void *context, size_t index, void *slot);
    /* Slots start zeroed and are reused for later items; this frees each at the end. Optional. */
    void (*release)(void *slot);
    size_t slot_size;
} Pipeline;

/* Only a few items per thread are in flight at once, which bounds memory. False if `consume`
 * was. */
bool pipeline_run(const Pipeline *pipeline);

/* Work whose items can be done in any order. */
typedef struct {
    size_t count, batch_size;
    void *context;
    /* Runs on any thread, for the items from `start` up to `end`. */
    void (*work)(void *context, size_t start, size_t end, Arena *arena);
    Arena *arena; /* Takes over what the threads allocated, once they have finished. */
} Chores;

typedef struct Crew Crew;

/* The other threads begin, while this one is free for other work. */
Crew *crew_start(const Chores *chores);
/* Helps with what is left, waits for the rest, and frees the crew. */
void crew_finish(Crew *crew);
/* The same, but batches that have not begun are dropped. */
void crew_cancel(Crew *crew);
