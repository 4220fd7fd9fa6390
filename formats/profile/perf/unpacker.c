#include "formats/profile/perf/unpacker.h"

#include "config.h"

#ifndef HAVE_ZSTD

bool perf_unpack(UNUSED PerfUnpacker *unpacker, UNUSED const PerfRecord *compressed,
                 UNUSED TakePerfRecord *take, UNUSED void *context, Error *error)
{
    return FAIL(error, "it needs zstd, which this anyprof was built without; record without -z, "
                       "or unpack it with \"perf inject\"");
}

void perf_unpacker_free(UNUSED PerfUnpacker *unpacker)
{
}

#else

#include <inttypes.h>
#include <zstd.h>

enum { BUFFER_SIZE = 256 << 10 };

static bool take_whole_records(PerfUnpacker *unpacker, const Cursor *source, TakePerfRecord *take,
                               void *context, Error *error)
{
    Bytes rest = {unpacker->buffer, unpacker->waiting};
    while (rest.size >= PERF_RECORD_HEADER_SIZE) {
        PerfRecord record = perf_record_at(rest, source->big_endian, source->origin);
        if (record.size < PERF_RECORD_HEADER_SIZE)
            return perf_record_fail(&record, error);
        if (record.body.failed)
            break;
        if (!take(context, &record, (Bytes){rest.data, record.size}, error))
            return false;
        rest = (Bytes){rest.data + record.size, rest.size - record.size};
    }
    memmove(unpacker->buffer, rest.data, rest.size);
    unpacker->waiting = rest.size;
    return true;
}

bool perf_unpack(PerfUnpacker *unpacker, const PerfRecord *compressed, TakePerfRecord *take,
                 void *context, Error *error)
{
    Cursor body = compressed->body;
    Bytes packed =
        compressed->type == PERF_COMPRESSED2 ? cursor_bytes(&body, cursor_u64(&body)) : body.bytes;
    if (body.failed)
        return perf_record_fail(compressed, error);
    if (!unpacker->zstd) {
        if (!(unpacker->zstd = ZSTD_createDStream()))
            return FAIL(error, "there is no memory to unpack it");
        unpacker->buffer = reallocate(NULL, BUFFER_SIZE, 1);
    }
    unpacker->packed += packed.size;
    ZSTD_inBuffer in = {packed.data, packed.size, 0};
    for (bool is_full = false; in.pos < in.size || is_full;) {
        ZSTD_outBuffer out = {unpacker->buffer, BUFFER_SIZE, unpacker->waiting};
        size_t status = ZSTD_decompressStream(unpacker->zstd, &out, &in);
        if (ZSTD_isError(status))
            return FAIL(error, "its zstd data is damaged at offset %" PRIu64 " (%s); copy it again",
                        body.origin, ZSTD_getErrorName(status));
        is_full = out.pos == out.size;
        unpacker->unpacked += out.pos - unpacker->waiting;
        unpacker->waiting = out.pos;
        if (unpacker->unpacked > PERF_ZSTD_ALLOWANCE &&
            unpacker->unpacked / PERF_ZSTD_RATIO > unpacker->packed)
            return FAIL(error,
                        "it unpacks to over %d MiB and over %d times its size, which is the limit; "
                        "if it is not damaged, unpack it with \"perf inject\"",
                        PERF_ZSTD_ALLOWANCE >> 20, PERF_ZSTD_RATIO);
        if (!take_whole_records(unpacker, &body, take, context, error))
            return false;
    }
    return true;
}

void perf_unpacker_free(PerfUnpacker *unpacker)
{
    ZSTD_freeDStream(unpacker->zstd);
    free(unpacker->buffer);
}

#endif
