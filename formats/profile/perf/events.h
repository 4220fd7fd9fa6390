/* The events that a perf.data was recorded with, and the layouts that they give its records; see
 * perf_event_open(2). */
#pragma once

#include "base/cursor.h"
#include "base/hash.h"
#include "base/stream.h"

typedef enum {
    PERF_MMAP = 1,
    PERF_LOST,
    PERF_COMM,
    PERF_FORK = 7,
    PERF_SAMPLE = 9,
    PERF_MMAP2,
    PERF_LOST_SAMPLES = 13,
    /* From here on they are perf's own, and not the kernel's. */
    PERF_ATTRIBUTES = 64,
    PERF_TRACING_DATA = 66,
    PERF_BUILD_ID,
    PERF_FINISHED_ROUND,
    PERF_HARDWARE_TRACE = 71,
    PERF_EVENT_UPDATE = 78,
    PERF_FEATURE = 80,
    PERF_COMPRESSED,
    PERF_COMPRESSED2 = 83,
} PerfRecordType;

enum { PERF_RECORD_HEADER_SIZE = 8, PERF_MOST_EVENTS = 4096 };

/* Whose code a record is about. */
typedef enum { PERF_MODE_KERNEL = 1, PERF_MODE_USER, PERF_MODE_OTHER, PERF_MODE_MASK = 7 } PerfMode;

typedef struct {
    uint32_t type;
    uint16_t flags, size;
    Cursor body; /* Its origin is in the file, or that of the compressed record that held it. */
} PerfRecord;

/* `bytes` may go on past the record. The body has failed if they end within it. */
PerfRecord perf_record_at(Bytes bytes, bool big_endian, uint64_t origin);
/* Takes the stream's next record, and all its bytes. The body has failed if the stream ends first.
 */
bool perf_record_take(Stream *stream, bool big_endian, PerfRecord *record, Bytes *bytes,
                      Error *error);
/* Sets the error for a record that does not hold what it should, and returns false. */
bool perf_record_fail(const PerfRecord *record, Error *error);

typedef struct {
    const char *name; /* Such as "cycles:u". */
    uint64_t fields, read_format, user_registers;
    uint64_t period; /* Of a sample that gives none; 0 if that is not fixed. */
    uint16_t deepest_chain;
    bool is_dummy;      /* It only carries the records that are not samples. */
    bool dates_all;     /* Those end with some of a sample's fields. */
    bool hides_callers; /* It has chains, but the user's callers are not in them. */
    bool has_branch_index, has_branch_counters;
} PerfEvent;

typedef struct {
    ARRAY(PerfEvent) list;
    PairMap by_id;
    Arena arena;
} PerfEvents;

/* `attributes` may be shorter or longer than those we know. */
bool perf_events_add(PerfEvents *events, Cursor attributes, Cursor ids, Error *error);
/* The event with this id, or NO_INDEX. */
uint32_t perf_event_with_id(const PerfEvents *events, uint64_t id);
bool perf_event_has_stacks(const PerfEvent *event);
bool perf_event_copies_stacks(const PerfEvent *event);
/* Whether its samples say how much each stands for. */
bool perf_event_has_periods(const PerfEvent *event);
void perf_events_free(PerfEvents *events);

typedef struct {
    uint32_t event; /* NO_INDEX if its id is of none. */
    uint32_t process_id, thread_id;
    uint64_t address, time, period;
    /* Running totals of the events of a group: a value, an id and perhaps more for each. */
    Cursor counters;
    size_t counter_size, counter_id_at;
    Cursor chain;            /* Empty if it hides the callers. */
    unsigned user_word_size; /* 0 without a copy of the user's registers. */
    Bytes user_registers, user_stack;
} PerfSample;

/* There must be an event. False if the record is too short. */
bool perf_sample_read(const PerfEvents *events, const PerfRecord *record, PerfSample *sample);
/* Reads only the thread and the time, of any of the kernel's records. They stay 0 unless every
 * record has them. */
PerfSample perf_record_context(const PerfEvents *events, const PerfRecord *record);
