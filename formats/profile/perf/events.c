#include "formats/profile/perf/events.h"

#include <inttypes.h>

#include "base/numbers.h"

enum {
    FIELD_ADDRESS = 1 << 0,
    FIELD_THREAD = 1 << 1,
    FIELD_TIME = 1 << 2,
    FIELD_DATA_ADDRESS = 1 << 3,
    FIELD_COUNTERS = 1 << 4,
    FIELD_CHAIN = 1 << 5,
    FIELD_ID = 1 << 6,
    FIELD_CPU = 1 << 7,
    FIELD_PERIOD = 1 << 8,
    FIELD_STREAM = 1 << 9,
    FIELD_RAW = 1 << 10,
    FIELD_BRANCHES = 1 << 11,
    FIELD_USER_REGISTERS = 1 << 12,
    FIELD_USER_STACK = 1 << 13,
    FIELD_IDENTIFIER = 1 << 16,
};

enum { READ_TIMES = 3, READ_ID = 1 << 2, READ_GROUP = 1 << 3, READ_LOST = 1 << 4 };
enum { FLAG_FREQUENCY = 10, FLAG_DATES_ALL = 18, FLAG_NO_USER_CHAIN = 22, FLAG_DEFERS_CHAIN = 38 };
enum { BRANCHES_ARE_CALLS = 1 << 11, BRANCHES_HAVE_INDEX = 1 << 17, BRANCHES_COUNTED = 1 << 19 };
enum { TYPE_HARDWARE, TYPE_SOFTWARE, SOFTWARE_DUMMY = 9 };
enum { FIRST_ATTRIBUTES_SIZE = 64, USUAL_DEEPEST_CHAIN = 127 };

PerfRecord perf_record_at(Bytes bytes, bool big_endian, uint64_t origin)
{
    Cursor cursor = cursor_over(bytes, big_endian, 8);
    PerfRecord record = {.type = cursor_u32(&cursor)};
    record.flags = cursor_u16(&cursor);
    record.size = cursor_u16(&cursor);
    Bytes body = cursor_bytes(&cursor, (uint64_t)record.size - PERF_RECORD_HEADER_SIZE);
    record.body = cursor_over(body, big_endian, 8);
    record.body.origin = origin;
    record.body.failed = cursor.failed;
    return record;
}

bool perf_record_take(Stream *stream, bool big_endian, PerfRecord *record, Bytes *bytes,
                      Error *error)
{
    uint64_t origin = stream->offset;
    *bytes = stream_peek(stream, PERF_RECORD_HEADER_SIZE);
    *record = perf_record_at(*bytes, big_endian, origin);
    if (bytes->size == PERF_RECORD_HEADER_SIZE && record->size < PERF_RECORD_HEADER_SIZE)
        return perf_record_fail(record, error);
    *bytes = stream_take(stream, LARGER(record->size, PERF_RECORD_HEADER_SIZE));
    *record = perf_record_at(*bytes, big_endian, origin);
    return true;
}

bool perf_record_fail(const PerfRecord *record, Error *error)
{
    return FAIL(error,
                "damaged at offset %" PRIu64 ": a record of type %" PRIu32
                " cannot have %u bytes; copy it again, or record again",
                record->body.origin, record->type, record->size);
}

/* For a file that is cut short before the names. */
static const char *usual_name(Arena *arena, uint32_t type, uint64_t config)
{
    static const char *const names[][9] = {
        [TYPE_HARDWARE] = {"cycles", "instructions", "cache-references", "cache-misses", "branches",
                           "branch-misses", "bus-cycles", "stalled-cycles-frontend",
                           "stalled-cycles-backend"},
        [TYPE_SOFTWARE] = {"cpu-clock", "task-clock", "page-faults", "context-switches",
                           "cpu-migrations", "minor-faults", "major-faults", "alignment-faults",
                           "emulation-faults"},
    };
    if (type < LENGTH_OF(names) && config < LENGTH_OF(*names))
        return names[type][config];
    return arena_format(arena, "event-%" PRIu32 "-0x%" PRIx64, type, config);
}

/* They are C bit fields, which start at the most significant end on a big-endian machine. */
static bool has_flag(const Cursor *attributes, uint64_t flags, unsigned flag)
{
    return flags >> (attributes->big_endian ? 63 - flag : flag) & 1;
}

/* Fields that an older writer lacks are read as 0. */
static PerfEvent read_attributes(Cursor *cursor, Arena *arena)
{
    uint32_t type = cursor_u32(cursor);
    cursor_skip(cursor, 4);
    uint64_t config = cursor_u64(cursor);
    PerfEvent event = {.name = usual_name(arena, type, config),
                       .is_dummy = type == TYPE_SOFTWARE && config == SOFTWARE_DUMMY};
    event.period = cursor_u64(cursor);
    event.fields = cursor_u64(cursor);
    event.read_format = cursor_u64(cursor);
    uint64_t flags = cursor_u64(cursor);
    if (has_flag(cursor, flags, FLAG_FREQUENCY))
        event.period = 0;
    event.dates_all = has_flag(cursor, flags, FLAG_DATES_ALL);
    cursor_skip(cursor, 24);
    uint64_t branches = cursor_u64(cursor);
    event.hides_callers = event.fields & FIELD_CHAIN && !perf_event_copies_stacks(&event) &&
                          (has_flag(cursor, flags, FLAG_NO_USER_CHAIN) ||
                           has_flag(cursor, flags, FLAG_DEFERS_CHAIN) ||
                           (event.fields & FIELD_BRANCHES && branches & BRANCHES_ARE_CALLS));
    event.has_branch_index = branches & BRANCHES_HAVE_INDEX;
    event.has_branch_counters = branches & BRANCHES_COUNTED;
    event.user_registers = cursor_u64(cursor);
    cursor_skip(cursor, 20);
    event.deepest_chain = cursor_u16(cursor);
    if (!event.deepest_chain)
        event.deepest_chain = USUAL_DEEPEST_CHAIN;
    return event;
}

bool perf_events_add(PerfEvents *events, Cursor attributes, Cursor ids, Error *error)
{
    if (cursor_left(&attributes) < FIRST_ATTRIBUTES_SIZE || ids.failed)
        return FAIL(error, "the description of an event is damaged; copy it again");
    if (events->list.count == PERF_MOST_EVENTS)
        return FAIL(error, "it has over %d events, which is the limit", PERF_MOST_EVENTS);
    while (cursor_left(&ids) >= 8)
        *pair_map_slot(&events->by_id, cursor_u64(&ids), 0) = (uint32_t)events->list.count;
    ARRAY_PUSH(&events->list, read_attributes(&attributes, &events->arena));
    return true;
}

uint32_t perf_event_with_id(const PerfEvents *events, uint64_t id)
{
    /* The records that perf makes up have no id. */
    return events->list.count == 1 || !id ? 0 : pair_map_get(&events->by_id, id, 0);
}

bool perf_event_has_stacks(const PerfEvent *event)
{
    return event->fields & FIELD_CHAIN && !event->hides_callers;
}

bool perf_event_copies_stacks(const PerfEvent *event)
{
    return event->fields & FIELD_USER_REGISTERS && event->fields & FIELD_USER_STACK;
}

static bool has_counters(const PerfEvent *event)
{
    return event->fields & FIELD_COUNTERS && event->read_format & READ_ID;
}

bool perf_event_has_periods(const PerfEvent *event)
{
    return event->fields & FIELD_PERIOD || event->period || has_counters(event);
}

void perf_events_free(PerfEvents *events)
{
    ARRAY_FREE(&events->list);
    pair_map_free(&events->by_id);
    arena_free(&events->arena);
}

/* The size of those of the `wanted` fields that are present, all of which are one word. */
static size_t size_of(uint64_t fields, uint64_t wanted)
{
    size_t size = 0;
    for (fields &= wanted; fields; fields &= fields - 1)
        size += 8;
    return size;
}

static uint64_t word_at(Cursor body, uint64_t offset)
{
    cursor_skip(&body, offset);
    return cursor_u64(&body);
}

/* perf sees to it that all events keep the id in the same place. */
static uint32_t event_of(const PerfEvents *events, const PerfRecord *record)
{
    uint64_t fields = events->list.items->fields, end = record->body.bytes.size;
    if (events->list.count == 1 || !(fields & (FIELD_ID | FIELD_IDENTIFIER)))
        return 0;
    uint64_t offset;
    if (fields & FIELD_IDENTIFIER)
        offset = record->type == PERF_SAMPLE ? 0 : end - 8;
    else if (record->type == PERF_SAMPLE)
        offset = size_of(fields, FIELD_ADDRESS | FIELD_THREAD | FIELD_TIME | FIELD_DATA_ADDRESS);
    else
        offset = end - size_of(fields, FIELD_ID | FIELD_STREAM | FIELD_CPU);
    return perf_event_with_id(events, word_at(record->body, offset));
}

static void read_context(Cursor *body, uint64_t fields, PerfSample *sample)
{
    if (fields & FIELD_THREAD) {
        sample->process_id = cursor_u32(body);
        sample->thread_id = cursor_u32(body);
    }
    sample->time = fields & FIELD_TIME ? cursor_u64(body) : 0;
}

static Cursor take_items(Cursor *body, uint64_t count, size_t size)
{
    body->failed |= count > UINT16_MAX;
    return cursor_take(body, count * size);
}

static void read_counters(Cursor *body, const PerfEvent *event, PerfSample *sample)
{
    uint64_t format = event->read_format, count = 1;
    size_t times = size_of(format, READ_TIMES);
    if (format & READ_GROUP) {
        count = cursor_u64(body);
        cursor_skip(body, times);
        times = 0;
    }
    sample->counter_id_at = 8 + times;
    sample->counter_size = sample->counter_id_at + size_of(format, READ_ID | READ_LOST);
    Cursor counters = take_items(body, count, sample->counter_size);
    if (has_counters(event))
        sample->counters = counters;
}

static void skip_branches(Cursor *body, const PerfEvent *event)
{
    enum { BRANCH_SIZE = 24 };
    uint64_t count = cursor_u64(body);
    cursor_skip(body, event->has_branch_index ? 8 : 0);
    take_items(body, count, BRANCH_SIZE);
    take_items(body, count, event->has_branch_counters ? 8 : 0);
}

static void read_user_state(Cursor *body, const PerfEvent *event, PerfSample *sample)
{
    enum { ABI_MASK = 3, ABI_32 = 1 };
    uint64_t abi = cursor_u64(body);
    if (!abi)
        return;
    sample->user_word_size = (abi & ABI_MASK) == ABI_32 ? 4 : 8;
    sample->user_registers = cursor_bytes(body, size_of(event->user_registers, UINT64_MAX));
    Bytes stack = cursor_bytes(body, cursor_u64(body));
    if (stack.size)
        body->failed |= !bytes_slice(stack, 0, cursor_u64(body), &sample->user_stack);
}

bool perf_sample_read(const PerfEvents *events, const PerfRecord *record, PerfSample *sample)
{
    *sample = (PerfSample){.event = event_of(events, record)};
    if (sample->event == NO_INDEX)
        return true;
    const PerfEvent *event = &events->list.items[sample->event];
    uint64_t fields = event->fields;
    Cursor body = record->body;
    cursor_skip(&body, size_of(fields, FIELD_IDENTIFIER));
    sample->address = fields & FIELD_ADDRESS ? cursor_u64(&body) : 0;
    read_context(&body, fields, sample);
    cursor_skip(&body, size_of(fields, FIELD_DATA_ADDRESS | FIELD_ID | FIELD_STREAM | FIELD_CPU));
    sample->period = fields & FIELD_PERIOD ? cursor_u64(&body) : event->period ? event->period : 1;
    if (fields & FIELD_COUNTERS)
        read_counters(&body, event, sample);
    if (fields & FIELD_CHAIN)
        sample->chain = take_items(&body, cursor_u64(&body), 8);
    if (event->hides_callers)
        sample->chain = (Cursor){0};
    if (fields & FIELD_RAW)
        cursor_skip(&body, cursor_u32(&body));
    if (fields & FIELD_BRANCHES)
        skip_branches(&body, event);
    if (perf_event_copies_stacks(event))
        read_user_state(&body, event, sample);
    return !body.failed;
}

PerfSample perf_record_context(const PerfEvents *events, const PerfRecord *record)
{
    enum { BEFORE = FIELD_IDENTIFIER | FIELD_ADDRESS };
    enum { LAST = FIELD_THREAD | FIELD_TIME | FIELD_ID | FIELD_STREAM | FIELD_CPU };
    PerfSample context = {0};
    uint32_t event = events->list.items->dates_all ? event_of(events, record) : NO_INDEX;
    if (event == NO_INDEX)
        return context;
    uint64_t fields = events->list.items[event].fields;
    Cursor body = record->body;
    cursor_skip(&body, record->type == PERF_SAMPLE
                           ? size_of(fields, BEFORE)
                           : body.bytes.size - size_of(fields, LAST | FIELD_IDENTIFIER));
    read_context(&body, fields, &context);
    return context;
}
