/* What "anyprof record" writes, as anyprof-recording(5) describes it. */
#include <inttypes.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/profile/reader.h"
#include "formats/profile/recorder_limits.h"
#include "runtime/layout.h"

enum { ELF_X86_64 = 62, ELF_AARCH64 = 183, MICROSECONDS = 1000000, NANOSECONDS = 1000000000 };
enum { SLICE_MILLISECONDS = RECORDER_SLICE_UNIT / 1000000, LONGEST_SLICE = 1 << 24 };

typedef struct {
    uint64_t time, ticks;
} RunningTotal;

typedef struct {
    uint32_t index; /* Among the recording's frames. */
    uint32_t depth;
} TreeFrame;

typedef struct {
    Recording *recording;
    RecorderHeader header;
    ARRAY(TreeFrame) tree;
    uint64_t time;                /* The CPU time of the samples so far. */
    ARRAY(RunningTotal) totals;   /* By thread. */
    uint32_t clocks[SPENT_KINDS]; /* As in Trace. */
    ARRAY(uint8_t) marks;         /* The flags of each of the recording's frames. */
} Reader;

/* With no bounds at all, its addresses would be looked up among the other modules. */
static const Mapping unknown_module = {.path = "[unknown]", .end = 1, .has_no_file = true};

static void reader_free(Reader *reader)
{
    ARRAY_FREE(&reader->tree);
    ARRAY_FREE(&reader->totals);
    ARRAY_FREE(&reader->marks);
}

static bool read_later_header(Cursor *cursor, RecorderHeader *header, Error *error)
{
    header->identity = cursor_u64(cursor);
    header->start_date = cursor_u64(cursor);
    header->elapsed = cursor_u64(cursor);
    header->watcher_time = cursor_u64(cursor);
    header->rank_count = cursor_u32(cursor);
    header->longest_slice = cursor_u32(cursor);
    header->thinning = cursor_u32(cursor);
    header->lost_samples = cursor_u32(cursor);
    Bytes command = cursor_bytes(cursor, sizeof header->command);
    for (size_t i = 0; i + 1 < command.size; i++)
        header->command[i] = (char)command.data[i];
    return (header->header_size >= sizeof *header && header->longest_slice <= LONGEST_SLICE) ||
           FAIL_DAMAGED(error, offsetof(RecorderHeader, header_size), "its sizes are impossible");
}

static bool read_header(Cursor *cursor, RecorderHeader *header, Error *error)
{
    cursor_skip(cursor, sizeof header->magic);
    header->version = cursor_u32(cursor);
    if (!cursor->failed && (!header->version || header->version > RECORDER_VERSION))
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
    if (header->header_size >= offsetof(RecorderHeader, identity))
        header->children_time = cursor_u64(cursor);
    if (header->version > 1 && !read_later_header(cursor, header, error))
        return false;
    cursor_skip(cursor, header->header_size - cursor->offset);
    return cursor_check(cursor, "its header", error);
}

static bool has_waiting(const RecorderHeader *header)
{
    return header->flags & RECORDER_WATCHED && !(header->flags & RECORDER_UNWATCHED);
}

/* Where stacks were thinned out, CPU time no longer comes at one rate either. */
static void add_clocks(Reader *reader)
{
    static const char *const metrics[] = {METRIC_CPU, METRIC_WAIT, METRIC_RUNNABLE};
    Recording *recording = reader->recording;
    bool is_even = !reader->header.thinning && !(reader->header.flags & RECORDER_UNEVEN);
    for (Spent spent = 0; spent < SPENT_KINDS; spent++) {
        if (spent == SPENT_ON_CPU ? is_even : !has_waiting(&reader->header))
            continue;
        ARRAY_PUSH(&recording->other_clocks,
                   (Clock){metrics[spent], UNIT_SECONDS, SAMPLED_UNEVENLY, MICROSECONDS, 1, 0, 0});
        reader->clocks[spent] = (uint32_t)recording->other_clocks.count;
    }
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
    recording->identity = header->identity;
    recording->start_date = header->start_date;
    recording->elapsed = header->elapsed;
    recording->rank_count = header->rank_count;
    recording->command = *header->command ? arena_string(&recording->arena, header->command) : NULL;
    recording->time_step =
        header->version > 1 ? LARGER(header->longest_slice, 1) * SLICE_MILLISECONDS : 0;
    add_clocks(reader);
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
    mapping.has_no_file = text_equal(mapping.path, "[anonymous]");
    if (build_id.size) {
        char *copy =
            arena_copy(&reader->recording->arena, (const char *)build_id.data, build_id.size);
        mapping.build_id = (Bytes){(const uint8_t *)copy, build_id.size};
    }
    return add_mapping(reader->recording, mapping, error);
}

/* Rounds the running total and not each sample, so that the errors do not add up. Where it rounds
 * up is spread evenly over processes, or many alike would all err the same way. */
static uint64_t ticks_for(Reader *reader, uint32_t thread, uint64_t time)
{
    enum { STEPS = 1024, GOLDEN_STEP = 633 };
    while (reader->totals.count <= thread)
        ARRAY_PUSH(&reader->totals, (RunningTotal){0});
    RunningTotal *total = &reader->totals.items[thread];
    uint64_t before = total->ticks,
             phase = (reader->header.process_id + thread) * GOLDEN_STEP % STEPS;
    total->time = saturating_add(total->time, time);
    uint64_t steps =
        multiply_divide(total->time, STEPS * (uint64_t)reader->recording->rate, NANOSECONDS);
    total->ticks = (steps + phase) / STEPS;
    return total->ticks - before;
}

static bool read_frame(Reader *reader, Cursor *cursor, RecordHead head, Error *error)
{
    size_t start = cursor->offset - sizeof head;
    Recording *recording = reader->recording;
    uint64_t address = cursor_u64(cursor);
    uint64_t time = head.kind == RECORD_PLAIN_SAMPLE ? cursor_u64(cursor) : 0;
    if (cursor->failed)
        return true;
    if (head.link > reader->tree.count || head.module > recording->mappings.count)
        return FAIL_DAMAGED(error, start, "a frame refers to a record that is not there");
    TreeFrame caller = head.link ? reader->tree.items[head.link - 1] : (TreeFrame){NO_INDEX, 0};
    TreeFrame frame = {(uint32_t)recording->frames.count, caller.depth + 1};
    if (frame.depth > RECORDER_MAX_DEPTH + 1 || frame.index == NO_INDEX)
        return FAIL_DAMAGED(error, start, "it has more frames than a recording can");
    ARRAY_PUSH(&recording->frames, (Frame){address, head.module, caller.index, false, false});
    ARRAY_PUSH(&reader->marks, reader->header.version > 1 ? head.flags : 0);
    if (head.kind == RECORD_FRAME) {
        ARRAY_PUSH(&reader->tree, frame);
        return true;
    }
    uint64_t ticks = reader->clocks[SPENT_ON_CPU] ? 0 : ticks_for(reader, 0, time);
    reader->time = saturating_add(reader->time, time);
    if (reader->time == UINT64_MAX)
        return FAIL_DAMAGED(error, start, "its samples add up to centuries");
    if (ticks)
        ARRAY_PUSH(&recording->traces, (Trace){.ticks = ticks, .leaf = frame.index});
    recording->histogram_records++;
    return true;
}

static bool read_thread(Reader *reader, Cursor *cursor, RecordHead head, Error *error)
{
    Recording *recording = reader->recording;
    Bytes name = cursor_bytes(cursor, sizeof((ThreadRecord *)NULL)->name);
    if (recording->threads.count == RECORDER_MAX_THREADS)
        return FAIL_DAMAGED(error, cursor->offset, "it has more threads than a recording can");
    const char *text =
        name.size ? arena_copy(&recording->arena, (const char *)name.data, name.size) : "";
    ARRAY_PUSH(&recording->threads, (RecordedThread){head.link, !head.link ? "further threads"
                                                                : *text    ? text
                                                                           : NULL});
    return true;
}

static bool read_sample(Reader *reader, Cursor *cursor, RecordHead head, Error *error)
{
    size_t start = cursor->offset - sizeof head;
    Recording *recording = reader->recording;
    uint64_t time = cursor_u64(cursor);
    uint32_t count = cursor_u32(cursor);
    uint64_t when = (uint64_t)cursor_u32(cursor) * SLICE_MILLISECONDS;
    unsigned spent = head.flags & ~SAMPLE_IS_SPAN;
    if (cursor->failed)
        return true;
    if (!head.link || head.link > reader->tree.count || !head.module ||
        head.module > recording->threads.count || spent >= SPENT_KINDS || !recording->time_step)
        return FAIL_DAMAGED(error, start, "a sample refers to a record that is not there");
    reader->time = saturating_add(reader->time, spent == SPENT_ON_CPU ? time : 0);
    if (reader->time == UINT64_MAX)
        return FAIL_DAMAGED(error, start, "its samples add up to centuries");
    Trace trace = {.leaf = reader->tree.items[head.link - 1].index,
                   .thread = head.module,
                   .clock = reader->clocks[spent],
                   .time = (uint32_t)SMALLER(when, UINT32_MAX / 2),
                   .is_span = head.flags & SAMPLE_IS_SPAN && spent != SPENT_ON_CPU};
    if (trace.clock)
        trace.ticks = time / 1000 + (time % 1000 >= 500), trace.count = count;
    else if (spent == SPENT_ON_CPU)
        trace.ticks = ticks_for(reader, head.module, time);
    if (trace.ticks)
        ARRAY_PUSH(&recording->traces, trace);
    recording->histogram_records++;
    return true;
}

/* Gives the frames with no address a module of their own, which is one row. */
static bool settle_marks(const Reader *reader, uint8_t flag, const char *path, Error *error)
{
    Recording *recording = reader->recording;
    bool is_used = false;
    for (size_t i = 0; i < reader->marks.count; i++) {
        if (reader->marks.items[i] & flag) {
            recording->frames.items[i].mapping = (uint32_t)recording->mappings.count + 1;
            is_used = true;
        }
    }
    return !is_used || add_mapping(recording, (Mapping){.path = path, .end = 1}, error);
}

/* A process may be killed, or its file read, before it has listed its program. */
static bool settle_program(const Reader *reader, Error *error)
{
    Mapping program = unknown_module;
    program.is_program = true;
    return reader->header.version == 1 || reader->header.size > reader->header.header_size ||
           add_mapping(reader->recording, program, error);
}

static void name_by_program(Recording *recording)
{
    FOR_EACH (mapping, &recording->mappings)
        if (mapping->is_program && !recording->command)
            recording->command = path_base(mapping->path);
}

static void read_arc(Reader *reader, Cursor *cursor, RecordHead head)
{
    Arc arc = {.from_mapping = SMALLER(head.link, UINT16_MAX), .to_mapping = head.module};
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
    case RECORD_PLAIN_SAMPLE:
        return read_frame(reader, cursor, head, error);
    case RECORD_THREAD:
        return read_thread(reader, cursor, head, error);
    case RECORD_SAMPLE:
        return read_sample(reader, cursor, head, error);
    case RECORD_ARC:
        read_arc(reader, cursor, head);
        return true;
    default:
        return (head.kind == RECORD_PADDING && !head.flags && !head.module && !head.link) ||
               FAIL_DAMAGED(error, start, "a record is of no known kind");
    }
}

/* An arc may come before its modules, and so have lost them where the file is cut short. */
static bool settle_arcs(Recording *recording, bool is_cut_short, Error *error)
{
    FOR_EACH (arc, &recording->arcs) {
        uint16_t *ends[] = {&arc->from_mapping, &arc->to_mapping};
        for (size_t i = 0; i < LENGTH_OF(ends); i++) {
            if (*ends[i] > recording->mappings.count && !is_cut_short)
                return FAIL(error, "damaged: an arc refers to a module that is not there");
            *ends[i] = *ends[i] > recording->mappings.count ? 0 : *ends[i];
        }
    }
    return true;
}

/* Points what has no module at one that says so, lest it be taken for the executable's. */
static bool settle_modules(Recording *recording, Error *error)
{
    uint32_t unknown = (uint32_t)recording->mappings.count + 1;
    bool has_unknown = false;
    FOR_EACH (arc, &recording->arcs) {
        has_unknown |= !arc->from_mapping || !arc->to_mapping;
        arc->from_mapping = arc->from_mapping ? arc->from_mapping : unknown;
        arc->to_mapping = arc->to_mapping ? arc->to_mapping : unknown;
    }
    FOR_EACH (frame, &recording->frames) {
        has_unknown |= !frame->mapping;
        frame->mapping = frame->mapping ? frame->mapping : unknown;
    }
    return !has_unknown || add_mapping(recording, unknown_module, error);
}

static CpuTime cpu_time_of(const Reader *reader)
{
    const RecorderHeader *header = &reader->header;
    double clock = (double)header->last_clock - (double)header->first_clock;
    double paused = ((double)header->paused_time + (double)header->watcher_time) / NANOSECONDS;
    double sampled = (double)reader->time / NANOSECONDS;
    /* The clock is read only now and then, so that of a killed process is behind. */
    double used = LARGER(clock / NANOSECONDS - paused, sampled);
    double children = (double)header->children_time / NANOSECONDS;
    return (CpuTime){used,
                     sampled,
                     children > 0 ? used + paused + children : 0,
                     paused,
                     header->flags & RECORDER_LOST_CHILD,
                     header->flags & RECORDER_KNOWS_CHILDREN};
}

/* A gap stands where the recorder had no more room for callers. */
static bool has_gaps(const Reader *reader)
{
    FOR_EACH (mark, &reader->marks)
        if (*mark == FRAME_IS_UNSAMPLED)
            return true;
    return false;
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
    if (!settle_program(&reader, error) || !settle_arcs(recording, is_cut_short, error) ||
        !settle_marks(&reader, FRAME_IS_START_UP, "[exec and dynamic linking]", error) ||
        !settle_marks(&reader, FRAME_IS_UNSAMPLED, "[not sampled]", error) ||
        !settle_modules(recording, error))
        return false;
    name_by_program(recording);
    recording->cpu = cpu_time_of(&reader);
    if (!is_cut_short)
        recorder_explain_limits(&reader.header, has_gaps(&reader), recording);
    if (reader.clocks[SPENT_ON_CPU])
        recording->rate = recording->requested_rate = 0;
    return !is_cut_short ||
           accept_truncation(recording, cursor.failed ? start : cursor.offset, "a record", error);
}

static bool recorder_recognise(Bytes bytes)
{
    return bytes_start_with(bytes, RECORDER_MAGIC, strlen(RECORDER_MAGIC));
}

const ProfileFormat recorder_format = {"anyprof", "an anyprof recording", recorder_recognise,
                                       recorder_read};
