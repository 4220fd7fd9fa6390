/* The samples in the file. One counts a thread's time at a stack within a slice of the run. Slices
 * grow with the run, and stacks are taken less often as the file grows, so its size follows the
 * logarithm of the run's length while its totals stay exact. */
#pragma once

#include "runtime/layout.h"
#include "runtime/system.h"

/* A thread gets its record with its first sample. */
typedef struct {
    uint32_t id;
    uint16_t number;
    ThreadRecord *record;
} ThreadEntry;

/* The latest samples of one writer, to add to. */
typedef struct {
    SampleRecord *recent[128];
} SampleCache;

/* The same for threads that are not told apart. */
typedef struct {
    SampleRecord *recent[SPENT_KINDS];
} SharedSamples;

typedef struct {
    Spent spent;
    uint32_t frame;
    uint64_t time;
    uint32_t count;
    uint64_t when; /* As store_now() gives it. */
} Portion;

/* Inside the recorder, without the lock. NULL if the file is full. */
SampleRecord *samples_add(ThreadEntry *thread, SampleCache *cache, Portion portion);
/* For the end of a thread. Once there are many, one that has no record yet gets none, and its time
 * joins that of the others like it. */
SampleRecord *samples_add_last(ThreadEntry *thread, SharedSamples *shared, Portion portion);
/* Starts a record that is one stretch of time, for its writer to lengthen. */
SampleRecord *samples_add_span(ThreadEntry *thread, Portion portion);
/* Notes that the run has reached this time. */
void samples_note_time(uint64_t when);
/* Any thread may do this for any other. */
void samples_refresh_name(const ThreadEntry *thread);
void samples_reset(void);
