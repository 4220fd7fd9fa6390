#include "formats/profile/perf/records.h"

#include "base/numbers.h"
#include "base/text.h"
#include "formats/profile/perf/naming.h"

/* In a call chain, values from here up say whose addresses follow. */
#define FIRST_CONTEXT ((uint64_t)-4095)
#define USER_CONTEXT ((uint64_t)-512)

enum { FLAG_IS_DATA = 1 << 13, FLAG_IS_EXEC = 1 << 13, FLAG_HAS_BUILD_ID = 1 << 14 };

static PerfTask take_task(Cursor *body)
{
    PerfTask task = {.process = cursor_u32(body)};
    task.thread = cursor_u32(body);
    return task;
}

static Bytes take_file_identity(const PerfRecord *record, Cursor *body)
{
    enum { ROOM = 24, LONGEST_ID = 20 };
    Bytes field = cursor_bytes(body, ROOM);
    cursor_skip(body, 8);
    bool has_id = field.size == ROOM && record->flags & FLAG_HAS_BUILD_ID;
    return has_id ? (Bytes){field.data + 4, SMALLER(field.data[0], LONGEST_ID)} : (Bytes){0};
}

static bool take_mapping(PerfRecords *records, const PerfRecord *record, Error *error)
{
    Cursor body = record->body;
    PerfTask task = take_task(&body);
    Mapping mapping = {.start = cursor_u64(&body), .placement = PLACED_BY_FILE_OFFSET};
    mapping.end = saturating_add(mapping.start, cursor_u64(&body));
    mapping.anchor = cursor_u64(&body);
    if (record->type == PERF_MMAP2)
        mapping.build_id = take_file_identity(record, &body);
    mapping.path = cursor_string(&body);
    if (body.failed)
        return perf_record_fail(record, error);
    mapping.is_kernel = text_starts_with(mapping.path, PERF_KERNEL);
    if (mapping.is_kernel) {
        mapping.path = PERF_KERNEL;
        mapping.placement = PLACED_BY_BASE;
        mapping.end = LARGER(mapping.end, 1);
    } else if ((record->flags & PERF_MODE_MASK) == PERF_MODE_KERNEL ||
               record->flags & FLAG_IS_DATA) {
        return true;
    }
    if (!mapping.build_id.size)
        mapping.build_id = perf_header_build_id(records->header, mapping.path);
    return perf_processes_map(&records->processes, task.process, mapping, error);
}

static bool take_name(PerfRecords *records, const PerfRecord *record, Error *error)
{
    Cursor body = record->body;
    PerfTask task = take_task(&body);
    const char *name = cursor_string(&body);
    if (body.failed)
        return perf_record_fail(record, error);
    perf_processes_name(&records->processes, task, name, record->flags & FLAG_IS_EXEC);
    return true;
}

/* perf makes up a fork for each process that ran before it began. That one has its own code. */
static void take_fork(PerfRecords *records, const PerfRecord *record)
{
    Cursor body = record->body;
    PerfTask processes = take_task(&body),
             threads = take_task(&body); /* The child's, then the parent's. */
    if (!body.failed && !(record->flags & FLAG_IS_EXEC))
        perf_processes_fork(&records->processes, (PerfTask){processes.thread, threads.thread},
                            (PerfTask){processes.process, threads.process});
}

static void take_chain(PerfRecords *records, const PerfRecord *record, PerfSample *sample,
                       PerfHit *hit)
{
    bool is_in_user = (record->flags & PERF_MODE_MASK) == PERF_MODE_USER;
    bool began_in_user = is_in_user;
    records->chain.count = 0;
    while (cursor_left(&sample->chain) >= 8) {
        uint64_t address = cursor_u64(&sample->chain);
        if (address >= FIRST_CONTEXT) {
            is_in_user = address == USER_CONTEXT;
        } else if (address && (is_in_user || hit->kernel_depth == records->chain.count)) {
            ARRAY_PUSH(&records->chain, address);
            hit->kernel_depth += !is_in_user;
        }
    }
    /* A precise event's own address is better than where the chain starts. */
    if (records->chain.count && sample->address && began_in_user == !hit->kernel_depth) {
        records->chain.items[0] = sample->address;
    } else if (!records->chain.count) {
        ARRAY_PUSH(&records->chain, sample->address);
        hit->kernel_depth = !began_in_user;
    }
    hit->addresses = records->chain.items;
    hit->depth = records->chain.count;
}

/* One sample of a group's leader stands for what each member has counted since the last. */
static bool hit_for_group(PerfRecords *records, PerfSample *sample, PerfHit hit, Error *error)
{
    while (cursor_left(&sample->counters) >= sample->counter_size) {
        Cursor counter = cursor_take(&sample->counters, sample->counter_size);
        uint64_t total = cursor_u64(&counter);
        cursor_seek(&counter, sample->counter_id_at);
        uint64_t id = cursor_u64(&counter);
        uint32_t event = perf_event_with_id(&records->header->events, id);
        if (event == NO_INDEX)
            continue;
        uint32_t *place = pair_map_slot(&records->counter_places, id, 0);
        if (*place == NO_INDEX) {
            *place = (uint32_t)records->counters.count;
            ARRAY_PUSH(&records->counters, 0);
        }
        hit.clock = event + 1;
        hit.weight = total - SMALLER(total, records->counters.items[*place]);
        records->counters.items[*place] = total;
        if (hit.weight && !perf_processes_hit(&records->processes, &hit, error))
            return false;
    }
    return true;
}

static bool take_sample(PerfRecords *records, const PerfRecord *record, Error *error)
{
    const PerfHeader *header = records->header;
    PerfSample sample;
    if (!header->events.list.count || !perf_sample_read(&header->events, record, &sample))
        return perf_record_fail(record, error);
    if (sample.event == NO_INDEX || header->events.list.items[sample.event].is_dummy)
        return true;
    const PerfEvent *event = &header->events.list.items[sample.event];
    records->samples++;
    UserState user = {header->target, event->user_registers, sample.user_registers,
                      sample.user_stack};
    user.target.word_size = sample.user_word_size;
    PerfHit hit = {.task = {sample.process_id, sample.thread_id},
                   .clock = sample.event + 1,
                   .time = sample.time,
                   .weight = perf_event_has_periods(event) ? sample.period : 1,
                   .user = sample.user_word_size && perf_event_copies_stacks(event) ? &user : NULL};
    take_chain(records, record, &sample, &hit);
    records->full_chains += !hit.user && hit.depth >= event->deepest_chain;
    records->hidden_chains += event->hides_callers;
    if (sample.counter_size && sample.counter_id_at && cursor_left(&sample.counters))
        return hit_for_group(records, &sample, hit, error);
    return perf_processes_hit(&records->processes, &hit, error);
}

bool perf_records_take(void *context, const PerfRecord *record, Error *error)
{
    PerfRecords *records = context;
    Cursor body = record->body;
    switch (record->type) {
    case PERF_SAMPLE:
        return take_sample(records, record, error);
    case PERF_MMAP:
    case PERF_MMAP2:
        return take_mapping(records, record, error);
    case PERF_COMM:
        return take_name(records, record, error);
    case PERF_FORK:
        take_fork(records, record);
        return true;
    case PERF_LOST:
        cursor_skip(&body, 8);
        records->lost_records = saturating_add(records->lost_records, cursor_u64(&body));
        return true;
    case PERF_LOST_SAMPLES:
        records->lost_samples = saturating_add(records->lost_samples, cursor_u64(&body));
        return true;
    default:
        return true;
    }
}

void perf_records_free(PerfRecords *records)
{
    perf_processes_free(&records->processes);
    pair_map_free(&records->counter_places);
    ARRAY_FREE(&records->counters);
    ARRAY_FREE(&records->chain);
}
