#include "formats/profile/perf/perf_data.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/profile/perf/naming.h"
#include "formats/profile/perf/parts.h"
#include "formats/profile/perf/records.h"
#include "formats/profile/perf/rounds.h"
#include "formats/profile/perf/unpacker.h"

typedef struct {
    Reading *reading;
    PerfHeader header;
    PerfRecords records;
    PerfRounds rounds;
    PerfUnpacker unpacker;
    uint64_t merged;
    bool has_features, is_cut_short, has_cut_part;
} Reader;

static void reader_free(Reader *reader)
{
    perf_unpacker_free(&reader->unpacker);
    perf_rounds_free(&reader->rounds);
    perf_records_free(&reader->records);
    perf_header_free(&reader->header);
}

static bool take_record(void *context, const PerfRecord *record, Bytes bytes, Error *error)
{
    Reader *reader = context;
    if (record->type == PERF_FINISHED_ROUND)
        return perf_rounds_end(&reader->rounds, error);
    if (record->type >= PERF_ATTRIBUTES) {
        bool is_taken = perf_header_take(&reader->header, record, error);
        reader->records.processes.target = reader->header.target;
        return is_taken;
    }
    uint64_t time = reader->header.events.list.count
                        ? perf_record_context(&reader->header.events, record).time
                        : 0;
    return perf_rounds_add(&reader->rounds, record, bytes, time, error);
}

/* What follows a record without being counted in its size. */
static uint64_t trailing_size(const PerfRecord *record)
{
    Cursor body = record->body;
    return record->type == PERF_TRACING_DATA     ? cursor_u32(&body)
           : record->type == PERF_HARDWARE_TRACE ? cursor_u64(&body)
                                                 : 0;
}

static bool read_records(Reader *reader, Error *error)
{
    Stream *stream = reader->reading->stream;
    bool big_endian = reader->header.target.big_endian;
    while (stream->offset < reader->header.data_end && stream_peek(stream, 1).size) {
        PerfRecord record;
        Bytes bytes;
        if (!perf_record_take(stream, big_endian, &record, &bytes, error))
            return false;
        if ((reader->is_cut_short = record.body.failed))
            break;
        uint64_t trailing = trailing_size(&record);
        if (!perf_unpack_any(&reader->unpacker, &record, bytes, take_record, reader, error))
            return false;
        reader->is_cut_short = !stream_skip(stream, trailing);
    }
    reader->is_cut_short |= !reader->header.is_piped && stream->offset < reader->header.data_end;
    return true;
}

/* These come in order, so the rounds need only mend what each processor's own buffer got wrong. */
static bool take_merged_record(void *context, const PerfRecord *record, Bytes bytes, Error *error)
{
    enum { RECORDS_IN_ROUND = 1024 };
    Reader *reader = context;
    return take_record(reader, record, bytes, error) &&
           (++reader->merged % RECORDS_IN_ROUND || perf_rounds_end(&reader->rounds, error));
}

static bool read_all_records(Reader *reader, Error *error)
{
    if (!read_records(reader, error))
        return false;
    if (perf_header_is_of_folder(&reader->header) &&
        !perf_parts_read(reader->reading->path, &reader->header, take_merged_record, reader,
                         &reader->has_cut_part, error))
        return false;
    for (int round = 0; round < 2; round++)
        if (!perf_rounds_end(&reader->rounds, error))
            return false;
    return true;
}

/* For where the end of the file, which names the machine, is cut off or still in a pipe. */
static Machine machine_with_registers(uint64_t mask)
{
    const uint64_t of_x86_64 = 0xff0fff, of_aarch64 = 0x1ffffffff,
                   vector_length = UINT64_C(1) << 46;
    if (mask == of_x86_64)
        return MACHINE_X86;
    return (mask & ~vector_length) == of_aarch64 ? MACHINE_AARCH64 : MACHINE_OTHER;
}

/* Stacks are unwound as they come, and that needs the build ids from the end of the file. */
static void read_features_ahead(Reader *reader)
{
    CLEANUP(stream_close) Stream ahead = {0};
    bool unwinds = false;
    FOR_EACH (event, &reader->header.events.list) {
        unwinds |= perf_event_copies_stacks(event);
        if (perf_event_copies_stacks(event))
            reader->header.target.machine = machine_with_registers(event->user_registers);
    }
    reader->has_features = unwinds && !reader->header.is_piped &&
                           path_is_file(reader->reading->path) &&
                           stream_open(&ahead, reader->reading->path, &(Error){0}) &&
                           stream_skip(&ahead, reader->header.data_end) &&
                           perf_header_read_features(&reader->header, &ahead);
    reader->records.processes.target = reader->header.target;
}

static void explain_losses(const Reader *reader)
{
    const PerfRecords *records = &reader->records;
    Diagnostics *diagnostics = reader->reading->diagnostics;
    const char *path = reader->reading->path;
    uint64_t lost = LARGER(records->lost_records, records->lost_samples);
    if (reader->is_cut_short)
        diagnose(diagnostics, DIAG_TRUNCATED,
                 "%s: cut short at offset %" PRIu64
                 "; its whole records were read, so the report may be incomplete",
                 path, reader->reading->stream->offset);
    if (reader->has_cut_part)
        diagnose(diagnostics, DIAG_TRUNCATED,
                 "%s: a numbered file beside it is cut short; its whole records were read, so the "
                 "report may be incomplete",
                 path);
    if (lost)
        diagnose(diagnostics, DIAG_LOST_SAMPLES,
                 "%s: the kernel dropped %" PRIu64 " samples beside the %" PRIu64
                 " that are here; give perf record a lower -F or a larger -m",
                 path, lost, records->samples);
}

static void explain_stacks(const Reader *reader)
{
    const PerfRecords *records = &reader->records;
    Diagnostics *diagnostics = reader->reading->diagnostics;
    const char *path = reader->reading->path;
    if (records->hidden_chains)
        diagnose(diagnostics, DIAG_PARTIAL_STACKS,
                 "%s: its callers are not shown, since they are in branch records, deferred or of "
                 "the kernel alone; record with --call-graph fp or dwarf",
                 path);
    if (records->full_chains > records->samples / 20)
        diagnose(diagnostics, DIAG_PARTIAL_STACKS,
                 "%s: %" PRIu64 " of %" PRIu64
                 " stacks reach the kernel's limit of depth, so outer callers show too little; "
                 "raise kernel.perf_event_max_stack, or use 'anyprof record'",
                 path, records->full_chains, records->samples);
    if (records->processes.partly_unwound > records->processes.unwound / 20)
        diagnose(diagnostics, DIAG_PARTIAL_STACKS,
                 "%s: %" PRIu64 " of %" PRIu64
                 " stacks end early, so outer callers show too little; give the modules with "
                 "--sysroot, or record more of each stack with --call-graph dwarf,65528",
                 path, records->processes.partly_unwound, records->processes.unwound);
}

/* The first event that has samples comes first, as the default metric. */
static uint32_t *list_clocks(Reader *reader, Recording *model)
{
    const PerfEvents *events = &reader->header.events;
    size_t count = events->list.count, first = count;
    AUTO_FREE PerfEventName *names = allocate(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = (PerfEventName){events->list.items[i].name,
                                   perf_event_has_periods(&events->list.items[i])};
    FOR_EACH (process, &reader->records.processes.list)
        FOR_EACH (trace, &(*process)->recording.traces)
            first = SMALLER(first, trace->clock - 1);
    AUTO_FREE Clock *clocks = perf_clocks(names, count, &model->arena);
    uint32_t *numbers = allocate(count, sizeof *numbers);
    for (size_t turn = 0; turn < count; turn++) {
        size_t i = (first + turn) % count;
        if (events->list.items[i].is_dummy)
            continue;
        ARRAY_PUSH(&model->other_clocks, clocks[i]);
        numbers[i] = (uint32_t)model->other_clocks.count;
    }
    return numbers;
}

/* Only if every event that has samples has stacks, as any of them may be the one to report. */
static bool has_stacks(const Reader *reader)
{
    const PerfEvent *with = NULL, *without = NULL;
    FOR_EACH (process, &reader->records.processes.list) {
        FOR_EACH (trace, &(*process)->recording.traces) {
            const PerfEvent *event = &reader->header.events.list.items[trace->clock - 1];
            if (!event->is_dummy)
                *(perf_event_has_stacks(event) ? &with : &without) = event;
        }
    }
    if (with && without)
        perf_warn_of_bare_event(reader->reading->diagnostics, reader->reading->path, without->name);
    return with && !without;
}

static void complete(const Reader *reader, Recording *recording, const Recording *model,
                     const uint32_t *clocks)
{
    FOR_EACH (clock, &model->other_clocks)
        ARRAY_PUSH(&recording->other_clocks, *clock);
    FOR_EACH (trace, &recording->traces) {
        trace->ticks = clocks[trace->clock - 1] ? trace->ticks : 0;
        trace->clock = LARGER(clocks[trace->clock - 1], 1);
    }
    FOR_EACH (mapping, &recording->mappings)
        if (!mapping->build_id.size)
            mapping->build_id = perf_header_build_id(&reader->header, mapping->path);
    recording->has_stacks = model->has_stacks;
    recording->host = reader->header.host;
    recording->is_one_of_many = true;
}

static bool hand_over(Reader *reader, Error *error)
{
    PerfProcesses *all = &reader->records.processes;
    const RecordingSink *sink = &reader->reading->recordings;
    perf_rounds_free(&reader->rounds);
    perf_processes_end(all);
    CLEANUP(recording_free) Recording model = {0};
    AUTO_FREE uint32_t *clocks = list_clocks(reader, &model);
    model.has_stacks = has_stacks(reader);
    all->target = reader->header.target;
    for (size_t i = 0; i < all->list.count; i++) {
        Recording *recording = perf_process_recording(all, all->list.items[i]);
        if (!recording)
            continue;
        complete(reader, recording, &model, clocks);
        recording->identity =
            identity_add(identity_add(identity_add_text(all->first_time, recording->host), i),
                         identity_add(recording->process_id, reader->records.samples));
        if (!sink->add(sink->context, recording, error))
            return false;
        recording_free(recording);
    }
    if (!reader->records.samples)
        FOR_EACH (clock, &model.other_clocks)
            profile_clock(reader->reading->profile, NO_INDEX, *clock);
    return true;
}

static bool read_perf_data(Reading *reading, Error *error)
{
    CLEANUP(reader_free) Reader reader = {.reading = reading, .rounds.deliver = perf_records_take};
    reading->stream->allows_cut = true;
    reader.rounds.context = &reader.records;
    reader.records = (PerfRecords){.header = &reader.header,
                                   .processes = {.finder = reading->modules,
                                                 .keeps_times = !reading->profile->pools.times,
                                                 .slices.wanted = reading->wanted}};
    if (!perf_header_read(&reader.header, reading->stream, error))
        return false;
    reader.rounds.big_endian = reader.header.target.big_endian;
    read_features_ahead(&reader);
    if (!read_all_records(&reader, error))
        return false;
    if (!reader.header.is_piped && !reader.has_features && !reader.is_cut_short)
        reader.is_cut_short = !perf_header_read_features(&reader.header, reading->stream);
    reader.is_cut_short |= stream_is_cut(reading->stream);
    if (reader.is_cut_short && !reader.records.samples)
        return FAIL(error,
                    "cut short at offset %" PRIu64 ", before any whole sample; copy it again",
                    reading->stream->offset);
    explain_losses(&reader);
    explain_stacks(&reader);
    return hand_over(&reader, error);
}

const StreamFormat perf_data_format = {.description = "a perf.data",
                                       .standing = STANDING_RECORDING,
                                       .recognise = perf_header_recognise,
                                       .read = read_perf_data};
