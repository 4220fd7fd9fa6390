/* The records that "perf record -z" compresses. They form one zstd stream, which is cut into
 * records without regard to those inside it. */
#pragma once

#include "base/array.h"
#include "formats/profile/perf/events.h"

/* Past the allowance, they may unpack to at most this many times their size. Copies of one idle
 * stack come to over a thousand. */
enum { PERF_ZSTD_RATIO = 5000, PERF_ZSTD_ALLOWANCE = 128 << 20 };

/* Ready for use when zeroed. */
typedef struct {
    void *zstd;
    uint8_t *buffer;
    size_t waiting; /* The bytes of a record whose end has not come yet. */
    uint64_t packed, unpacked;
} PerfUnpacker;

typedef bool TakePerfRecord(void *context, const PerfRecord *record, Bytes bytes, Error *error);

/* Passes on each record that `compressed` completes. */
bool perf_unpack(PerfUnpacker *unpacker, const PerfRecord *compressed, TakePerfRecord *take,
                 void *context, Error *error);
void perf_unpacker_free(PerfUnpacker *unpacker);

/* Passes on a record that is not compressed as it is. */
static inline bool perf_unpack_any(PerfUnpacker *unpacker, const PerfRecord *record, Bytes bytes,
                                   TakePerfRecord *take, void *context, Error *error)
{
    return record->type == PERF_COMPRESSED || record->type == PERF_COMPRESSED2
               ? perf_unpack(unpacker, record, take, context, error)
               : take(context, record, bytes, error);
}
