/* Who ran, what measured them, and what each did. */
#include "formats/snapshot/reader.h"

#include <math.h>

#include "base/text.h"
#include "formats/snapshot/version.h"

typedef struct {
    Fields *row;
    const char *key;
    const JsonValue *array; /* NULL if it is left out. */
} Column;

/* The first column of a row sets `length`, which starts as SIZE_MAX. */
static Column column(Fields *row, const char *key, size_t *length)
{
    size_t own;
    const JsonValue *array = field_array(row, key, &own);
    if (*length != SIZE_MAX && own != *length)
        fields_fail(row, NULL, "has columns of different lengths");
    *length = own;
    return (Column){row, key, array};
}

static Column optional_column(Fields *row, const char *key, size_t *length)
{
    return field_exists(row, key) ? column(row, key, length) : (Column){row, key, NULL};
}

static uint32_t index_in(Column column, size_t at)
{
    return value_index(column.row, column.key, &column.array[at]);
}

static uint32_t index_in_or(Column column, size_t at, uint32_t if_null)
{
    return column.array && column.array[at].type != JSON_NULL ? index_in(column, at) : if_null;
}

static uint64_t count_in(Column column, size_t at)
{
    return value_count(column.row, column.key, &column.array[at]);
}

/* A count stops at its largest value, which no index has. */
static uint32_t sample_count_in(Column column, size_t at)
{
    uint64_t count = column.array && column.array[at].type != JSON_NULL ? count_in(column, at) : 0;
    if (count > UINT32_MAX)
        fields_fail(column.row, column.key, "is out of range");
    return (uint32_t)count;
}

void read_clock(Snapshot *snapshot, Fields *row)
{
    static const char *const samplings[] = SAMPLING_NAMES;
    /* These stay as they are printed, which is how users type them. */
    Clock clock = {.metric = profile_text(snapshot->profile, field_text(row, "metric")),
                   .unit = profile_text(snapshot->profile, field_text(row, "unit")),
                   .letter = field_text(row, "unit_letter")[0],
                   .rate = field_real(row, "rate", LOWEST_RATE, HIGHEST_RATE),
                   .tick = field_index(row, "weight_per_tick")};
    const char *sampling = field_text(row, "sampling");
    while (clock.sampling < COUNTED_EXACTLY && !text_equal(sampling, samplings[clock.sampling]))
        clock.sampling++;
    if (!text_equal(sampling, samplings[clock.sampling]) || !clock.tick)
        fields_fail(row, NULL, "has an unknown sampling, or no weight_per_tick");
    ARRAY_PUSH(&snapshot->profile->clocks, clock);
}

static void read_figures(Process *process, Fields *row)
{
    size_t count = SIZE_MAX;
    Column functions = column(row, "functions", &count), weights = column(row, "weights", &count),
           calls = column(row, "calls", &count);
    for (size_t i = 0; i < count && !row->failed; i++)
        ARRAY_PUSH(&process->figures,
                   (Figure){index_in(functions, i), count_in(weights, i), count_in(calls, i)});
}

static void read_process_facts(Snapshot *snapshot, Fields *row, Process *process)
{
    double elapsed = field_real_or_nan(row, "elapsed");
    uint64_t identity = field_address(row, "identity");
    process->command = kept_text_or_null(snapshot, "command");
    process->file = kept_text(snapshot, "file");
    process->selection = kept_text_or_null(snapshot, "selection");
    process->rank_count = field_index_or(row, "rank_count", 0);
    process->id = field_index_or(row, "pid", 0);
    process->start_date = field_count(row, "start_date");
    process->elapsed = elapsed > 0 && elapsed < 1e10 ? (uint64_t)round(elapsed * 1e9) : 0;
    process->time_step = field_index(row, "time_step");
    process->identity = identity == NO_ADDRESS ? 0 : identity;
    process->piece = field_exists(row, "piece") ? field_count(row, "piece") : 0;
    process->is_pooled = field_mark(row, "is_pooled");
    process->lacks_figures = field_mark(row, "lacks_figures");
    size_t count = SIZE_MAX;
    Column clocks = column(row, "clocks", &count);
    for (size_t i = 0; i < count && !row->failed; i++)
        ARRAY_PUSH(&process->clocks, index_in(clocks, i));
}

void read_process(Snapshot *snapshot, Fields *row)
{
    uint32_t rank = field_index_or(row, "rank", NO_INDEX);
    Process process = {.file = kept_text(snapshot, "name"),
                       .host = kept_text_or_null(snapshot, "host"),
                       .has_rank = rank != NO_INDEX,
                       .rank = rank == NO_INDEX ? 0 : rank};
    uint64_t weight = field_count(row, "weight");
    ARRAY_PUSH(
        &snapshot->stated_processes,
        (StatedProcess){field_real(row, "rate", weight ? LOWEST_RATE : 0, HIGHEST_RATE), weight});
    bool has_facts = field_exists(row, "clocks");
    if (has_facts)
        read_process_facts(snapshot, row, &process);
    if (!has_facts || process.is_pooled)
        read_figures(&process, row);
    ARRAY_PUSH(&snapshot->profile->processes, process);
}

void read_track(Snapshot *snapshot, Fields *row)
{
    Track track = {.process = field_index(row, "process"),
                   .is_thread = field_flag(row, "is_thread"),
                   .id = isnan(field_real_or_nan(row, "id")) ? 0 : field_count(row, "id"),
                   .name = kept_text_or_null(snapshot, "name"),
                   .number = field_index(row, "number")};
    ARRAY_PUSH(&snapshot->profile->tracks, track);
}

void read_series(Snapshot *snapshot, Fields *row)
{
    uint32_t track = field_index_or(row, "track", NO_INDEX), clock = field_index(row, "clock");
    size_t count = SIZE_MAX;
    Column locations = column(row, "locations", &count), weights = column(row, "weights", &count);
    Column stacks = optional_column(row, "stacks", &count),
           times = optional_column(row, "times", &count);
    Column counts = optional_column(row, "counts", &count);
    for (size_t i = 0; i < count && !row->failed; i++)
        ARRAY_PUSH(&snapshot->profile->samples,
                   (Sample){index_in(locations, i), index_in_or(stacks, i, NO_INDEX), track, clock,
                            index_in_or(times, i, NO_TIME), sample_count_in(counts, i),
                            count_in(weights, i)});
}

void read_track_calls(Snapshot *snapshot, Fields *row)
{
    uint32_t track = field_index(row, "track");
    size_t count = SIZE_MAX;
    Column calls = column(row, "call_sites", &count), counts = column(row, "counts", &count);
    for (size_t i = 0; i < count && !row->failed; i++)
        ARRAY_PUSH(&snapshot->profile->track_calls,
                   (TrackCall){index_in(calls, i), track, count_in(counts, i)});
}

void read_call_costs(Snapshot *snapshot, Fields *row)
{
    uint32_t track = field_index_or(row, "track", NO_INDEX), clock = field_index(row, "clock");
    size_t count = SIZE_MAX;
    Column calls = column(row, "call_sites", &count), weights = column(row, "weights", &count);
    for (size_t i = 0; i < count && !row->failed; i++)
        ARRAY_PUSH(&snapshot->profile->call_costs,
                   (CallCost){index_in(calls, i), track, clock, count_in(weights, i)});
}
