/* The kernel's perf events: samples of the CPU clock with registers and stack, and news of
 * processes and mappings, from all CPUs in the order of time. */
#pragma once

#include <poll.h>
#include <sys/types.h>

#include "base/array.h"
#include "base/cursor.h"

typedef enum {
    EVENT_SAMPLE,
    EVENT_MAPPING,
    EVENT_FORK,
    EVENT_EXIT,
    EVENT_EXEC,
    EVENT_RENAME,
    EVENT_LOSS,
} EventKind;

/* It points into the kernel's buffer, and so lasts only until the next is taken. */
typedef struct {
    EventKind kind;
    pid_t process, thread;
    uint64_t time; /* In nanoseconds, on the clock of seconds_now(). */

    pid_t parent_process, parent_thread; /* Of a fork. */
    const char *name;                    /* Of a thread, or a mapping's path. */
    uint64_t start, size, file_offset;
    Bytes build_id; /* Of the mapping's file, if the kernel tells it. */
    uint64_t count; /* Of lost events. */

    uint64_t register_mask; /* 0 for a sample with no 64-bit user code to show. */
    Bytes registers, stack;
} Event;

typedef enum {
    FOLLOW_FIRST_THREAD, /* From the process's next exec. */
    FOLLOW_COMMAND,      /* The same, and all that it starts. */
    FOLLOW_RUNNING,      /* All its threads from now, and all that they start. */
} Following;

typedef struct {
    int descriptor;
    void *memory;
    uint64_t head, tail;
} Ring;

typedef struct {
    bool sees_kernel; /* Otherwise no sample is taken while a thread is in the kernel. */
    /* The kernel tells of a loss only with a ring's next record, and none may follow. */
    bool was_full;

    /* Private. */
    bool gets_build_ids;
    ARRAY(Ring) rings;
    ARRAY(struct pollfd) descriptors;
    size_t ring_size;
    uint64_t horizon;
    uint8_t *whole; /* A record that wraps round its ring's end. */
} Events;

/* The error says what to change. Close them even after one. */
bool events_open(Events *events, pid_t process, Following following, uint64_t period, Error *error);
/* Sleeps until a buffer begins to fill, or at most so long. */
void events_wait(Events *events, int milliseconds);
/* Whether every thread that was followed has ended, in children too. */
bool events_have_ended(Events *events);
/* Makes all that has happened up to now available to events_next. */
void events_gather(Events *events);
bool events_next(Events *events, Event *event);
void events_stop(Events *events);
void events_close(Events *events);
