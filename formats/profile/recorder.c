/* What "anyprof record" writes, as anyprof-recording(5) describes it. */
#include <inttypes.h>

#include "base/numbers.h"
#include "formats/profile/reader.h"
#include "runtime/layout.h"

enum { ELF_X86_64 = 62, ELF_AARCH64 = 183, NANOSECONDS = 1000000000 };

typedef struct {
    uint32_t index; /* Among the recording's frames. */
    uint32_t depth;
} TreeFrame;

typedef struct {
    Recording *recording;
    RecorderHeader header;
    ARRAY(TreeFrame) tree;
    uint64_t time, ticks; /* Of the samples so far. */
} Reader;

/* With no bounds at all, its addresses would be looked up among the other modules. */
static const Mapping unknown_module = {.path = "[unknown]", .end = 1};

static void reader_free(Reader *reader)
{
    ARRAY_FREE(&reader->tree);
}

static bool read_header(Cursor *cursor, RecorderHeader *header, Error *error)
{
    cursor_skip(cursor, sizeof header->magic);
    header->version = cursor_u32(cursor);
    if (!cursor->failed && header->version != RECORDER_VERSION)
        return FAIL(error,
                    "version %" PRIu32 " is not known; read it with the anyprof that made it",
                    header->version);
    header->header_size = cursor_u32(cursor);
    header->size = cursor_u64(cursor);
    header->flags = cursor_u32(cursor);
    header->machine = cursor_u32(cursor);
    header->process_id = cursor_u32(cursor);
    header->rank = cursor_u32(cursor);
    header->frequency = cursor_u32(cursor);
    header->tick_frequency = cursor_u32(cursor);
    header->first_clock = cursor_u64(cursor);
    header->last_clock = cursor_u64(cursor);
    header->sampled_time = cursor_u64(cursor);
    header->paused_time = cursor_u64(cursor);
    header->partial_time = cursor_u64(cursor);
    Bytes host = cursor_bytes(cursor, sizeof header->host);
    if (!cursor_check(cursor, "its header", error))
        return false;
    for (size_t i = 0; i + 1 < host.size; i++)
        header->host[i] = (char)host.data[i];
    if (header->header_size < cursor->offset || header->header_size > header->size ||
        header->header_size % RECORDER_ALIGNMENT || header->size % RECORDER_ALIGNMENT)
        return FAIL_DAMAGED(error, offsetof(RecorderHeader, header_size),
                            "its sizes are impossible");
    if (!header->frequency || header->frequency > RECORDER_MAX_FREQUENCY || !header->tick_frequency)
        return FAIL_DAMAGED(error, offsetof(RecorderHeader, frequency), "its rate is impossible");
    if (header->header_size >= sizeof *header)
        header->children_time = cursor_u64(cursor);
    cursor_skip(cursor, header->header_size - cursor->offset);
    return cursor_check(cursor, "its header", error);
}

static void describe_process(Reader *reader)
{
    const RecorderHeader *header = &reader->header;
    Recording *recording = reader->recording;
    Machine machine = header->machine == ELF_X86_64    ? MACHINE_X86
                      : header->machine == ELF_AARCH64 ? MACHINE_AARCH64
                                                       : MACHINE_OTHER;
    recording->target = (Target){.word_size = 8, .machine = machine, .system = SYSTEM_LINUX};
    recording->version = header->version;
    recording->has_stacks = recording->counts_all_modules = true;
    recording->host = *header->host ? arena_string(&recording->arena, header->host) : NULL;
    recording->process_id = header->process_id;
    recording->has_rank = header->rank != RECORDER_NO_RANK;
    recording->rank = recording->has_rank ? header->rank : 0;
    /* A tick of the profile should stand for about one real sample, or it would look more exact
     * than it is. */
    uint32_t rate = header->frequency;
    if (header->flags & RECORDER_TICK_LIMITED)
        rate = SMALLER(rate, header->tick_frequency);
    recording->rate = rate;
    recording->requested_rate = header->frequency;
}

static bool read_module(Reader *reader, Cursor *cursor, RecordHead head, Error *error)
{
    size_t start = cursor->offset - sizeof head;
    if (head.link <= sizeof(ModuleRecord) || head.link % RECORDER_ALIGNMENT)
        return FAIL_DAMAGED(error, start, "a module's record has %" PRIu32 " bytes", head.link);
    Cursor body = cursor_take(cursor, head.link - sizeof head);
    if (cursor->failed)
        return true;
    Mapping mapping = {.placement = PLACED_BY_SLIDE,
                       .is_program = head.flags & MODULE_IS_PROGRAM,
                       .is_profiler = head.flags & MODULE_IS_RECORDER};
    mapping.start = cursor_u64(&body);
    mapping.end = cursor_u64(&body);
    mapping.anchor = cursor_u64(&body);
    Bytes build_id = cursor_bytes(&body, cursor_u64(&body));
    mapping.path = cursor_string(&body);
    if (!body.failed && !*mapping.path) /* The process was killed as it wrote this. */
        return add_mapping(reader->recording, unknown_module, error);
    if (body.failed || mapping.start >= mapping.end)
        return FAIL_DAMAGED(error, start, "a module's record is malformed");
    if (build_id.size) {
        char *copy =
            arena_copy(&reader->recording->arena, (const char *)build_id.data, build_id.size);
        mapping.build_id = (Bytes){(const uint8_t *)copy, build_id.size};
    }
    return add_mapping(reader->recording, mapping, error);
}

/* Rounds the running total and not each sample, so that the errors do not add up. Where it rounds
 * up is spread evenly over processes, or many alike would all err the same way. */
static uint64_t ticks_for(Reader *reader, uint64_t time)
{
    enum { STEPS = 1024, GOLDEN_STEP = 633 };
    uint64_t before = reader->ticks, phase = reader->header.process_id * GOLDEN_STEP % STEPS;
    reader->time = saturating_add(reader->time, time);
    uint64_t steps =
        multiply_divide(reader->time, STEPS * (uint64_t)reader->recording->rate, NANOSECONDS);
    reader->ticks = (steps + phase) / STEPS;
    return reader->ticks - before;
}

static bool read_frame(Reader *reader, Cursor *cursor, RecordHead head, Error *error)
{
    size_t start = cursor->offset - sizeof head;
    Recording *recording = reader->recording;
    uint64_t address = cursor_u64(cursor);
    uint64_t time = head.kind == RECORD_SAMPLE ? cursor_u64(cursor) : 0;
    if (cursor->failed)
        return true;
    if (head.link > reader->tree.count || head.module > recording->mappings.count)
        return FAIL_DAMAGED(error, start, "a frame refers to a record that is not there");
    TreeFrame caller = head.link ? reader->tree.items[head.link - 1] : (TreeFrame){NO_INDEX, 0};
    TreeFrame frame = {(uint32_t)recording->frames.count, caller.depth + 1};
    if (frame.depth > RECORDER_MAX_DEPTH || frame.index == NO_INDEX)
        return FAIL_DAMAGED(error, start, "it has more frames than a recording can");
    ARRAY_PUSH(&recording->frames, (Frame){address, head.module, caller.index, false});
    if (head.kind == RECORD_FRAME) {
        ARRAY_PUSH(&reader->tree, frame);
        return true;
    }
    uint64_t ticks = ticks_for(reader, time);
    if (reader->time == UINT64_MAX)
        return FAIL_DAMAGED(error, start, "its samples add up to centuries");
    if (ticks)
        ARRAY_PUSH(&recording->traces, (Trace){.ticks = ticks, .leaf = frame.index});
    recording->histogram_records++;
    return true;
}

static void read_arc(Reader *reader, Cursor *cursor, RecordHead head)
{
    Arc arc = {.from_mapping = head.link, .to_mapping = head.module};
    arc.from = cursor_u64(cursor);
    arc.to = cursor_u64(cursor);
    arc.count = cursor_u64(cursor);
    if (arc.count) {
        ARRAY_PUSH(&reader->recording->arcs, arc);
        reader->recording->arc_records++;
    }
}

/* Leaves the cursor failed if the record is cut short. */
static bool read_record(Reader *reader, Cursor *cursor, Error *error)
{
    size_t start = cursor->offset;
    RecordHead head = {0};
    head.kind = cursor_u8(cursor);
    head.flags = cursor_u8(cursor);
    head.module = cursor_u16(cursor);
    head.link = cursor_u32(cursor);
    if (cursor->failed)
        return true;
    switch (head.kind) {
    case RECORD_MODULE:
        return read_module(reader, cursor, head, error);
    case RECORD_FRAME:
    case RECORD_SAMPLE:
        return read_frame(reader, cursor, head, error);
    case RECORD_ARC:
        read_arc(reader, cursor, head);
        return true;
    default:
        return (head.kind == RECORD_PADDING && !head.flags && !head.module && !head.link) ||
               FAIL_DAMAGED(error, start, "a record is of no known kind");
    }
}

/* Points what has no module at one that says so, lest it be taken for the executable's. An arc
 * may come before its modules, and so have lost them where the file is cut short. */
static bool settle_modules(Recording *recording, bool is_cut_short, Error *error)
{
    uint32_t known = (uint32_t)recording->mappings.count, unknown = known + 1;
    bool has_unknown = false;
    FOR_EACH (arc, &recording->arcs) {
        uint32_t *ends[] = {&arc->from_mapping, &arc->to_mapping};
        for (size_t i = 0; i < LENGTH_OF(ends); i++) {
            if (*ends[i] > known && !is_cut_short)
                return FAIL(error, "damaged: an arc refers to a module that is not there");
            if (!*ends[i] || *ends[i] > known)
                *ends[i] = unknown, has_unknown = true;
        }
    }
    FOR_EACH (frame, &recording->frames) {
        if (!frame->mapping)
            frame->mapping = unknown, has_unknown = true;
    }
    return !has_unknown || add_mapping(recording, unknown_module, error);
}

static CpuTime cpu_time_of(const Reader *reader)
{
    const RecorderHeader *header = &reader->header;
    double clock = (double)header->last_clock - (double)header->first_clock;
    double paused = (double)header->paused_time / NANOSECONDS;
    double sampled = (double)reader->time / NANOSECONDS;
    /* The clock is read only now and then, so that of a killed process is behind. */
    double used = LARGER(clock / NANOSECONDS - paused, sampled);
    double children = (double)header->children_time / NANOSECONDS;
    return (CpuTime){used, sampled, children > 0 ? used + paused + children : 0, paused};
}

static void explain_limits(const Reader *reader)
{
    const RecorderHeader *header = &reader->header;
    Diagnostics *diagnostics = &reader->recording->diagnostics;
    if (header->flags & RECORDER_INCOMPLETE) {
        diagnose(
            diagnostics, DIAG_INCOMPLETE_RECORDING,
            "recording stopped when this file could not grow, so times and counts are too low; "
            "make room and record again");
        return;
    }
    if (header->flags & RECORDER_REPLACED)
        diagnose(
            diagnostics, DIAG_NOT_RECORDED,
            "the command became another program, whose time is missing; to be recorded, that must "
            "inherit the environment and be neither static nor set-id");
    double sampled = reader->recording->cpu.sampled, used = reader->recording->cpu.used;
    double slack = cpu_time_slack(sampled, reader->recording->rate);
    if (used - sampled > slack)
        diagnose(diagnostics, DIAG_UNSAMPLED_TIME,
                 "%.2f of the process's %.2f seconds of CPU time are in no sample; see LIMITS in "
                 "anyprof-record(1)",
                 used - sampled, used);
    if ((double)header->partial_time / NANOSECONDS > slack)
        diagnose(
            diagnostics, DIAG_PARTIAL_STACKS,
            "the stacks of %.2f of %.2f seconds end early, so outer callers show too little time; "
            "build with -fasynchronous-unwind-tables",
            (double)header->partial_time / NANOSECONDS, sampled);
}

static bool recorder_read(Bytes bytes, const Target *hint, Recording *recording, Error *error)
{
    (void)hint;
    CLEANUP(reader_free) Reader reader = {.recording = recording};
    Cursor cursor = cursor_over(bytes, false, 8);
    if (!read_header(&cursor, &reader.header, error))
        return false;
    describe_process(&reader);
    bool is_cut_short = reader.header.size > bytes.size;
    if (!is_cut_short)
        cursor.bytes.size = (size_t)reader.header.size;
    size_t start = cursor.offset;
    while (cursor_left(&cursor)) {
        start = cursor.offset;
        if (!read_record(&reader, &cursor, error))
            return false;
    }
    if (cursor.failed && !is_cut_short)
        return FAIL_DAMAGED(error, start, "a record runs past the end");
    recording->counts_calls = recording->arcs.count || reader.header.flags & RECORDER_INSTRUMENTED;
    if (!settle_modules(recording, is_cut_short, error))
        return false;
    recording->cpu = cpu_time_of(&reader);
    if (is_cut_short)
        return accept_truncation(recording, cursor.failed ? start : cursor.offset, "a record",
                                 error);
    explain_limits(&reader);
    return true;
}

static bool recorder_recognise(Bytes bytes)
{
    return bytes_start_with(bytes, RECORDER_MAGIC, strlen(RECORDER_MAGIC));
}

const ProfileFormat recorder_format = {"anyprof", "an anyprof recording", recorder_recognise,
                                       recorder_read};
