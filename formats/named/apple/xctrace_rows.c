#include "formats/named/apple/xctrace_rows.h"

#include "base/numbers.h"
#include "base/text.h"
#include "formats/named/apple/scan.h"

TraceRow empty_row(void)
{
    return (TraceRow){NO_INDEX, NO_INDEX, NO_INDEX, NO_INDEX, .time_metric = METRIC_CPU};
}

const char *metric_of_state(const char *state)
{
    static const char *const runnable[] = {"Runnable", "Preempted", "Interrupted", NULL};
    if (text_equal(state, "Running"))
        return METRIC_CPU;
    return text_is_one_of(state, runnable) ? METRIC_RUNNABLE : METRIC_WAIT;
}

/* The label up to its last `part`; NULL if that leaves nothing. */
static const char *name_before(TraceTables *trace, char *label, const char *part)
{
    char *end = last_occurrence(label, part);
    if (end)
        *end = '\0';
    label = trimmed(label);
    return *label ? profile_text(trace->reading->profile, label) : NULL;
}

uint32_t trace_process(TraceTables *trace, char *label, uint32_t id)
{
    const char *name = name_before(trace, label, " (");
    uint32_t *known =
        pair_map_slot(&trace->process_numbered, (uint64_t)trace->run << 32 | id, (uintptr_t)name);
    if (*known == NO_INDEX) {
        *known = (uint32_t)trace->processes.count;
        ARRAY_PUSH(&trace->processes, (TraceProcess){name, id, trace->run, NO_INDEX});
    }
    return *known;
}

/* "NAME  0x1f3 (PROCESS, pid: 812)", or from Xcode 26 "NAME (0x1f3) (PROCESS, pid: 812)". */
uint32_t trace_thread(TraceTables *trace, char *label, uint64_t id)
{
    char *end = label;
    for (uint64_t printed; (end = strstr(end, "0x")); end++) {
        char *at = end;
        if (take_address(&at, &printed) && printed == id)
            break;
    }
    if (end)
        end[end > label && end[-1] == '(' ? -1 : 0] = '\0';
    TraceThread thread = {id, name_before(trace, label, end ? "\n" : " (")};
    ARRAY_PUSH(&trace->threads, thread);
    return (uint32_t)trace->threads.count - 1;
}

uint32_t trace_binary(TraceTables *trace, Binary binary, uint32_t process)
{
    Profile *profile = trace->reading->profile;
    binary.path = profile_text(profile, binary.path);
    binary.arch = profile_text(profile, binary.arch);
    /* Nothing marks the executable, but the process is named after it. */
    binary.is_program = process != NO_INDEX && text_compare(trace->processes.items[process].name,
                                                            path_base(binary.path)) == 0;
    ARRAY_PUSH(&trace->binaries, binary);
    return (uint32_t)trace->binaries.count - 1;
}

static Binary *binary_at(TraceTables *trace, uint32_t index)
{
    if (!trace->unknown.path)
        trace->unknown = unknown_binary();
    return index == NO_INDEX ? &trace->unknown : &trace->binaries.items[index];
}

uint32_t trace_frame(TraceTables *trace, uint32_t binary_index, NamedFrame frame)
{
    Reading *reading = trace->reading;
    Binary *binary = binary_at(trace, binary_index);
    binary_bind(binary, reading);
    TraceFrame added = {.address = frame.address,
                        .name = profile_text(reading->profile, frame.name)};
    /* xctrace adds 1 to the leaf's address, so that it can be treated like a return address. */
    if (binary->opened != NO_INDEX && frame.address)
        frame.address--;
    added.location = frame_location(reading, binary, frame);
    uint32_t function = function_at(reading->profile, added.location);
    added.is_in_file = reading->profile->functions.items[function].address != NO_ADDRESS;
    ARRAY_PUSH(&trace->frames, added);
    return (uint32_t)trace->frames.count - 1;
}

/* An inlined function would be listed at its caller's address. Recursion has one name. */
static bool is_inlined_in(const TraceFrame *frame, const TraceFrame *caller)
{
    return frame->is_in_file && frame->address == caller->address && frame->name != caller->name;
}

void trace_stack(TraceTables *trace, const IndexArray *frames, TraceRow *row)
{
    const TraceFrame *caller = NULL;
    row->stack = NO_INDEX;
    for (size_t i = frames->count; i-- > 0;) {
        const TraceFrame *frame = &trace->frames.items[frames->items[i]];
        if (caller && !is_inlined_in(frame, caller))
            row->stack =
                profile_stack(trace->reading->profile, (Stack){caller->location, row->stack});
        caller = frame;
    }
    row->location = caller ? caller->location : NO_INDEX;
}

static uint32_t process_in_profile(TraceTables *trace, uint32_t index)
{
    TraceProcess *process = &trace->processes.items[index];
    if (process->index == NO_INDEX)
        process->index = profile_add_process(
            trace->reading->profile,
            (Process){.command = process->name, .id = process->id, .time_step = 1});
    return process->index;
}

static Clock clock_of(const TraceRow *row)
{
    if (row->kind == WEIGHT_TIME)
        return (Clock){row->time_metric, UNIT_SECONDS, SAMPLED_UNEVENLY, 1e9, .tick = 1};
    /* The export does not say which event the counter was set to. */
    const char *name = row->kind == WEIGHT_CYCLES ? "cycles" : "events";
    return (Clock){name, name, SAMPLED_UNEVENLY, 1, .tick = 1};
}

/* Two instruments that sampled one process both saw all of its time. */
static bool repeats_a_table(TraceTables *trace, const TraceRow *row)
{
    uint32_t *first = pair_map_slot(&trace->first_table, row->process, row->kind);
    *first = *first == NO_INDEX ? trace->table : *first;
    return *first != trace->table;
}

void trace_add_row(TraceTables *trace, TraceRow row)
{
    Profile *profile = trace->reading->profile;
    if (row.process == NO_INDEX)
        row.process = trace_process(trace, (char[]){""}, 0);
    if (repeats_a_table(trace, &row))
        return;
    Track track = {.process = process_in_profile(trace, row.process)};
    if (row.thread != NO_INDEX) {
        const TraceThread *thread = &trace->threads.items[row.thread];
        track = (Track){track.process, true, thread->id, thread->name, 0};
    }
    if (row.location == NO_INDEX)
        row.location = invented_location(trace->reading, binary_at(trace, NO_INDEX), "<no stack>");
    profile_add_sample(profile,
                       (Sample){.location = row.location,
                                .stack = row.stack,
                                .track = profile_track(profile, track),
                                .clock = profile_clock(profile, track.process, clock_of(&row)),
                                .weight = row.weight,
                                .count = 1,
                                .time = (uint32_t)SMALLER(row.time / 1000000, NO_TIME - 1)});
}

void trace_finish(TraceTables *trace)
{
    Reading *reading = trace->reading;
    reading->profile->has_stacks = true;
    if (trace->has_unnamed_callers)
        diagnose(reading->diagnostics, DIAG_UNNAMED_CALLERS,
                 "%s names only the innermost frames, as exports before Xcode 14.3 do, so time in "
                 "callees is not credited to named callers; export the trace with a later Xcode",
                 reading->path);
    FOR_EACH (binary, &trace->binaries)
        if (reading->profile->processes.count == 1)
            advise_on_unnamed_frames(reading, binary, reading->diagnostics);
}

void trace_free(TraceTables *trace)
{
    ARRAY_FREE(&trace->processes);
    ARRAY_FREE(&trace->threads);
    ARRAY_FREE(&trace->binaries);
    ARRAY_FREE(&trace->frames);
    pair_map_free(&trace->process_numbered);
    pair_map_free(&trace->first_table);
}
