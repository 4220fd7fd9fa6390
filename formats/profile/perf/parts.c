#include "formats/profile/perf/parts.h"

#include "base/numbers.h"
#include "base/text.h"

typedef struct {
    Stream stream;
    PerfUnpacker unpacker;
    ARRAY(uint8_t) queue; /* Whole records, of which those before `at` are done with. */
    size_t at;
    uint64_t time; /* Of the next. */
} Part;

typedef struct {
    const PerfHeader *header;
    ARRAY(Part) list;
    bool is_cut;
} Parts;

static void parts_free(Parts *parts)
{
    FOR_EACH (part, &parts->list) {
        stream_close(&part->stream);
        perf_unpacker_free(&part->unpacker);
        ARRAY_FREE(&part->queue);
    }
    ARRAY_FREE(&parts->list);
}

static bool enqueue(void *context, const PerfRecord *record, Bytes bytes, Error *error)
{
    enum { LONGEST_QUEUE = 256 << 20 };
    Part *part = context;
    if (part->queue.count > LONGEST_QUEUE)
        return perf_record_fail(record, error);
    ARRAY_RESERVE(&part->queue, bytes.size);
    memcpy(part->queue.items + part->queue.count, bytes.data, bytes.size);
    part->queue.count += bytes.size;
    return true;
}

static Bytes queued(const Part *part)
{
    return (Bytes){part->queue.items + part->at, part->queue.count - part->at};
}

static PerfRecord next_record(const Parts *parts, const Part *part)
{
    return perf_record_at(queued(part), parts->header->target.big_endian, part->stream.offset);
}

/* Leaves the queue empty only at the end of the file. */
static bool advance(Parts *parts, Part *part, Error *error)
{
    while (part->at == part->queue.count) {
        part->at = part->queue.count = 0;
        PerfRecord record;
        Bytes bytes;
        if (!perf_record_take(&part->stream, parts->header->target.big_endian, &record, &bytes,
                              error))
            return false;
        if (record.body.failed) {
            parts->is_cut |= bytes.size > 0;
            return stream_check(&part->stream, error);
        }
        if (!perf_unpack_any(&part->unpacker, &record, bytes, enqueue, part, error))
            return false;
    }
    PerfRecord next = next_record(parts, part);
    part->time =
        next.type < PERF_ATTRIBUTES ? perf_record_context(&parts->header->events, &next).time : 0;
    return true;
}

static bool open_parts(Parts *parts, const char *path, Error *error)
{
    for (;;) {
        AUTO_FREE char *name = format_string("%s.%zu", path, parts->list.count);
        if (!path_is_file(name))
            return parts->list.count ||
                   FAIL(error, "it is only the index of a folder that perf record --threads wrote; "
                               "name that folder, with all its files");
        ARRAY_PUSH(&parts->list, (Part){0});
        Part *part = ARRAY_LAST(&parts->list);
        if (!stream_open(&part->stream, name, error) || !advance(parts, part, error))
            return false;
    }
}

static Part *earliest_part(const Parts *parts)
{
    Part *earliest = NULL;
    FOR_EACH (part, &parts->list)
        if (part->queue.count && (!earliest || part->time < earliest->time))
            earliest = part;
    return earliest;
}

bool perf_parts_read(const char *path, const PerfHeader *header, TakePerfRecord *take,
                     void *context, bool *is_cut, Error *error)
{
    CLEANUP(parts_free) Parts parts = {.header = header};
    if (!open_parts(&parts, path, error))
        return false;
    for (Part *part; (part = earliest_part(&parts));) {
        PerfRecord record = next_record(&parts, part);
        if (!take(context, &record, (Bytes){queued(part).data, record.size}, error))
            return false;
        part->at += record.size;
        if (!advance(&parts, part, error))
            return FAIL_WITHIN(error, "%s.%td", path, part - parts.list.items);
    }
    *is_cut = parts.is_cut;
    return true;
}
