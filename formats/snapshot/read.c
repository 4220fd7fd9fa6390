#include "formats/snapshot/snapshot.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "base/text_file.h"
#include "formats/snapshot/json_fields.h"
#include "formats/snapshot/json_stream.h"
#include "model/snapshot_version.h"

typedef struct Section Section;

/* The sections may come in any order, so rows are kept as they are and checked at the end. */
typedef struct {
    Profile profile;
    Diagnostics diagnostics;
    uint32_t version;
    Fields fields;
    const Section *section; /* The one being read; NULL for one that is ignored. */
    unsigned sections_seen;
    ARRAY(StatedFigures) stated; /* By function. */
} Snapshot;

struct Section {
    const char *key;
    bool is_array;
    void (*read)(Snapshot *snapshot, Fields *row);
};

static const char *kept_text(Snapshot *snapshot, const char *key)
{
    return profile_text(&snapshot->profile, field_text(&snapshot->fields, key));
}

static const char *kept_text_or_null(Snapshot *snapshot, const char *key)
{
    return profile_text(&snapshot->profile, field_text_or_null(&snapshot->fields, key));
}

static void read_version(Snapshot *snapshot, Fields *row)
{
    snapshot->version = value_index(row, NULL, row->object);
    if (!snapshot->version)
        fields_fail(row, NULL, "is not a version number");
}

static void read_unit(Snapshot *snapshot, Fields *row)
{
    snapshot->profile.unit = profile_text(&snapshot->profile, value_text(row, NULL, row->object));
}

static void read_recording(Snapshot *snapshot, Fields *row)
{
    Profile *profile = &snapshot->profile;
    profile->unit_letter = field_text(row, "unit_letter")[0];
    profile->rate = field_real(row, "rate", LOWEST_RATE, HIGHEST_RATE);
    profile->bin_width = field_real(row, "bin_width", 0, 0x1p64);
    profile->has_time = field_flag(row, "has_time");
    profile->has_stacks = field_flag(row, "has_stacks");
    profile->lacks_stacks = field_flag(row, "lacks_stacks");
    profile->counts_calls = field_flag(row, "counts_calls");
    if (field_count(row, "weight_per_tick") != TICK)
        fields_fail(row, "weight_per_tick", "is not that of this version");
}

static void read_diagnostic(Snapshot *snapshot, Fields *row)
{
    const char *code = field_text(row, "code"), *message = field_text(row, "message");
    bool is_note = text_equal(field_text(row, "severity"), severity_name(SEVERITY_NOTE));
    if (field_flag(row, "is_lasting"))
        diagnostics_add(
            &snapshot->diagnostics,
            diagnostic_from_code(code, is_note ? SEVERITY_NOTE : SEVERITY_WARNING, message));
}

static void read_module(Snapshot *snapshot, Fields *row)
{
    Module module = {
        .path = kept_text(snapshot, "path"),
        .format = kept_text_or_null(snapshot, "format"),
        .arch = kept_text_or_null(snapshot, "arch"),
        .build_id = kept_text_or_null(snapshot, "build_id"),
        .is_program = field_flag(row, "is_program"),
        .is_profiler = field_flag(row, "is_profiler"),
        .counts_calls = field_flag(row, "counts_calls"),
        .symbol_count = field_index(row, "symbol_count"),
        .plain_symbol_count = field_index(row, "plain_symbol_count"),
    };
    ARRAY_PUSH(&snapshot->profile.modules, module);
}

static void read_function(Snapshot *snapshot, Fields *row)
{
    Function function = {
        .symbol = arena_string(&snapshot->profile.arena, field_text(row, "symbol")),
        .module = field_index(row, "module"),
        .address = field_address(row, "address"),
        .file = kept_text_or_null(snapshot, "file"),
        .line = field_index_or(row, "line", 0),
        .is_local = field_flag(row, "is_local"),
        .is_invented = field_flag(row, "is_invented"),
        .symbol_rank = field_index_or(row, "symbol_rank", 0),
        .namesake = field_exists(row, "namesake") ? field_index(row, "namesake") : 0,
    };
    ARRAY_PUSH(&snapshot->profile.functions, function);
    ARRAY_PUSH(&snapshot->stated,
               (StatedFigures){field_real_or_nan(row, "self"), field_real_or_nan(row, "calls")});
}

static void read_figures(Process *process, Fields *row)
{
    size_t count, weight_count, call_count;
    json_object *functions = field_array(row, "functions", &count);
    json_object *weights = field_array(row, "weights", &weight_count);
    json_object *calls = field_array(row, "calls", &call_count);
    if (weight_count != count || call_count != count)
        fields_fail(row, NULL, "has functions, weights and calls of different lengths");
    ARRAY_RESERVE(&process->figures, count);
    for (size_t i = 0; i < count && !row->failed; i++) {
        Figure figure = {
            .function = value_index(row, "functions", json_object_array_get_idx(functions, i)),
            .ticks = value_count(row, "weights", json_object_array_get_idx(weights, i)),
            .calls = value_count(row, "calls", json_object_array_get_idx(calls, i)),
        };
        ARRAY_PUSH(&process->figures, figure);
    }
}

static void read_process(Snapshot *snapshot, Fields *row)
{
    Process process = {
        .name = kept_text(snapshot, "name"),
        .host = kept_text_or_null(snapshot, "host"),
        .rank = field_index_or(row, "rank", NO_INDEX),
        .ticks = field_count(row, "weight"),
    };
    process.rate = field_real(row, "rate", process.ticks ? LOWEST_RATE : 0, HIGHEST_RATE);
    read_figures(&process, row);
    ARRAY_PUSH(&snapshot->profile.processes, process);
}

static void read_source(Snapshot *snapshot, Fields *row)
{
    SourceLine source = {
        .file = kept_text_or_null(snapshot, "file"),
        .line = field_index_or(row, "line", 0),
        .inlined = kept_text_or_null(snapshot, "inlined"),
        .caller = field_index_or(row, "caller", NO_INDEX),
    };
    ARRAY_PUSH(&snapshot->profile.sources, source);
}

static void read_location(Snapshot *snapshot, Fields *row)
{
    Location location = {
        .function = field_index(row, "function"),
        .address = field_address(row, "address"),
        .source = field_index_or(row, "source", NO_INDEX),
        .line_start = field_address(row, "line_start"),
    };
    ARRAY_PUSH(&snapshot->profile.locations, location);
}

static void read_stack(Snapshot *snapshot, Fields *row)
{
    Stack stack = {
        .location = field_index(row, "location"),
        .caller = field_index_or(row, "caller", NO_INDEX),
    };
    ARRAY_PUSH(&snapshot->profile.stacks, stack);
}

static void read_sample(Snapshot *snapshot, Fields *row)
{
    Sample sample = {
        .location = field_index(row, "location"),
        .stack = field_index_or(row, "stack", NO_INDEX),
        .rate = field_real(row, "rate", LOWEST_RATE, HIGHEST_RATE),
        .ticks = field_count(row, "weight"),
    };
    ARRAY_PUSH(&snapshot->profile.samples, sample);
}

static void read_call_site(Snapshot *snapshot, Fields *row)
{
    Call call = {
        .site = field_index(row, "location"),
        .callee = field_index(row, "callee"),
        .count = field_count(row, "count"),
    };
    ARRAY_PUSH(&snapshot->profile.calls, call);
}

static void read_block(Snapshot *snapshot, Fields *row)
{
    Block block = {.location = field_index(row, "location"), .count = field_count(row, "count")};
    ARRAY_PUSH(&snapshot->profile.blocks, block);
}

static const Section sections[] = {
    {"anyprof", false, read_version},     {"unit", false, read_unit},
    {"recording", false, read_recording}, {"diagnostics", true, read_diagnostic},
    {"modules", true, read_module},       {"functions", true, read_function},
    {"processes", true, read_process},    {"sources", true, read_source},
    {"locations", true, read_location},   {"stacks", true, read_stack},
    {"samples", true, read_sample},       {"call_sites", true, read_call_site},
    {"blocks", true, read_block},
};

static void begin_section(void *context, const char *key, bool is_array)
{
    Snapshot *snapshot = context;
    snapshot->section = NULL;
    for (unsigned i = 0; i < LENGTH_OF(sections); i++) {
        if (!text_equal(key, sections[i].key))
            continue;
        snapshot->section = &sections[i];
        snapshot->fields.section = sections[i].key;
        snapshot->fields.position = NO_INDEX;
        if (snapshot->sections_seen >> i & 1)
            fields_fail(&snapshot->fields, NULL, "appears twice");
        if (is_array != sections[i].is_array)
            fields_fail(&snapshot->fields, NULL, is_array ? "is an array" : "is not an array");
        snapshot->sections_seen |= 1U << i;
        snapshot->fields.position = is_array ? 0 : NO_INDEX;
    }
}

/* The version is read even after a fault, which a newer version would explain. */
static void read_value(void *context, json_object *value)
{
    Snapshot *snapshot = context;
    const Section *section = snapshot->section;
    if (!section || (snapshot->fields.failed && section->read != read_version))
        return;
    snapshot->fields.object = value;
    section->read(snapshot, &snapshot->fields);
    snapshot->fields.position++;
}

static bool is_whole(Snapshot *snapshot, Error *error)
{
    if (snapshot->fields.failed)
        return FAIL(error, "%s", snapshot->fields.error.message);
    for (unsigned i = 0; i < LENGTH_OF(sections); i++)
        if (!(snapshot->sections_seen >> i & 1))
            return FAIL(error, "it has no \"%s\"", sections[i].key);
    return snapshot_check(&snapshot->profile, snapshot->stated.items, error);
}

static bool parse_snapshot(Snapshot *snapshot, Bytes bytes, Error *error)
{
    CLEANUP(text_file_close) TextFile text = {0};
    JsonVisitor visitor = {.context = snapshot, .begin = begin_section, .value = read_value};
    if (!text_file_open(&text, bytes, error) || !json_stream_walk(text.bytes, &visitor, error))
        return false;
    if (snapshot->version > SNAPSHOT_VERSION)
        return FAIL(error,
                    "its version is %" PRIu32 " and this anyprof reads up to %d; "
                    "use a newer anyprof",
                    snapshot->version, SNAPSHOT_VERSION);
    Error fault;
    return is_whole(snapshot, &fault) ||
           FAIL(error, "%s; use the file as --format=json wrote it", fault.message);
}

static void snapshot_free(Snapshot *snapshot)
{
    profile_free(&snapshot->profile);
    ARRAY_FREE(&snapshot->stated);
    diagnostics_free(&snapshot->diagnostics);
}

static bool read_snapshot(Bytes bytes, UNUSED const char *name, Profile *profile,
                          Diagnostics *diagnostics, Error *error)
{
    CLEANUP(snapshot_free) Snapshot snapshot = {0};
    if (!parse_snapshot(&snapshot, bytes, error))
        return FAIL_WITHIN(error, "cannot be read as an anyprof snapshot");
    if (!profile_merge(profile, &snapshot.profile, error))
        return false;
    diagnostics_append(diagnostics, &snapshot.diagnostics, NULL);
    return true;
}

/* By its "anyprof" key, wherever a tool has moved that. */
static bool recognise_snapshot(Bytes bytes)
{
    static const char key[] = "\"anyprof\"";
    CLEANUP(text_file_close) TextFile saved = {0};
    text_file_open(&saved, bytes, &(Error){0});
    Bytes text = saved.bytes;
    for (size_t at = 0; (at = text_file_find(text, at, key)) < text.size;) {
        at += strlen(key);
        while (at < text.size && isspace(text.data[at]))
            at++;
        if (at < text.size && text.data[at] == ':')
            return true;
    }
    return false;
}

const SavedFormat snapshot_format = {
    .description = "an anyprof snapshot",
    .is_exact = true,
    .recognise = recognise_snapshot,
    .read = read_snapshot,
};
