/* Puts records in order of time. perf empties the buffer of each processor in turn, and then marks
 * the end of a round; so no record is older than the newest of two rounds before it. */
#pragma once

#include "formats/profile/perf/events.h"

/* A round ends here even without a mark, which old files lack. Two are held at a time. */
enum { PERF_LARGEST_ROUND = 64 << 20 };

typedef struct {
    uint64_t time, origin;
    uint32_t at, round;
} HeldRecord;

/* Fill in the first three; the rest starts zeroed. */
typedef struct {
    bool (*deliver)(void *context, const PerfRecord *record, Error *error);
    void *context;
    bool big_endian;

    ARRAY(HeldRecord) held;
    ARRAY(uint8_t) bytes[2];
    uint32_t round;
    uint64_t newest, newest_before;
} PerfRounds;

/* Keeps a copy of the whole record in `bytes`. One with no time is delivered at once. */
bool perf_rounds_add(PerfRounds *rounds, const PerfRecord *record, Bytes bytes, uint64_t time,
                     Error *error);
/* Delivers what nothing can precede any more. Two calls in a row deliver everything. */
bool perf_rounds_end(PerfRounds *rounds, Error *error);
void perf_rounds_free(PerfRounds *rounds);
