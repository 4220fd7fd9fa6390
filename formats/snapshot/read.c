#include "formats/snapshot/snapshot.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/numbers.h"
#include "base/text.h"
#include "base/text_file.h"
#include "formats/snapshot/json_stream.h"
#include "formats/snapshot/reader.h"
#include "formats/snapshot/version.h"

typedef struct Member {
    const char *key;
    bool is_array;
    void (*read)(Snapshot *snapshot, Fields *row);
    uint32_t first_version, last_version; /* That have it; the latter is 0 if it is still there. */
} Member;

static void read_version(Snapshot *snapshot, Fields *row)
{
    snapshot->version = value_index(row, NULL, row->object);
    if (!snapshot->version)
        fields_fail(row, NULL, "is not a version number");
}

static void read_unit(Snapshot *snapshot, Fields *row)
{
    snapshot->clock.unit = profile_text(snapshot->profile, value_text(row, NULL, row->object));
}

static void read_metric(Snapshot *snapshot, Fields *row)
{
    snapshot->clock.metric = profile_text(snapshot->profile, value_text(row, NULL, row->object));
}

static void read_selection(Snapshot *snapshot, Fields *row)
{
    if (row->object->type != JSON_NULL)
        snapshot->profile->selection =
            profile_text(snapshot->profile, value_text(row, NULL, row->object));
}

static void read_recording(Snapshot *snapshot, Fields *row)
{
    Profile *profile = snapshot->profile;
    snapshot->clock.letter = field_text(row, "unit_letter")[0];
    snapshot->clock.rate = field_real(row, "rate", LOWEST_RATE, HIGHEST_RATE);
    snapshot->clock.tick = field_index(row, "weight_per_tick");
    snapshot->has_time = field_flag(row, "has_time");
    profile->bin_width = field_real(row, "bin_width", 0, 0x1p64);
    profile->has_stacks = field_flag(row, "has_stacks");
    profile->lacks_stacks = field_flag(row, "lacks_stacks");
    profile->counts_calls = field_flag(row, "counts_calls");
    profile->has_call_costs = field_mark(row, "has_call_costs");
    profile->lacks_call_costs = field_mark(row, "lacks_call_costs");
    profile->may_hide_clones = field_mark(row, "may_hide_clones");
    if (field_exists(row, "default_metric"))
        profile->default_metric = kept_text_or_null(snapshot, "default_metric");
    if (field_exists(row, "start_date"))
        profile->start_date = field_count(row, "start_date");
}

static void read_diagnostic(Snapshot *snapshot, Fields *row)
{
    const char *code = field_text(row, "code"), *message = field_text(row, "message");
    bool is_note = text_equal(field_text(row, "severity"), severity_name(SEVERITY_NOTE));
    Diagnostic diagnostic =
        diagnostic_from_code(code, is_note ? SEVERITY_NOTE : SEVERITY_WARNING, message);
    if (field_exists(row, "gaps"))
        diagnostic.gaps = field_index(row, "gaps");
    if (field_flag(row, "is_lasting"))
        diagnostics_add(&snapshot->diagnostics, diagnostic);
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
    ARRAY_PUSH(&snapshot->profile->modules, module);
}

static const char *read_aliases(Snapshot *snapshot, Fields *row)
{
    CLEANUP(output_free) Output text = {0};
    size_t count;
    const JsonValue *aliases = field_array(row, "aliases", &count);
    for (size_t i = 0; i < count; i++)
        put_format(&text, "%s%s", i ? ALIAS_SEPARATOR : "",
                   value_text(row, "aliases", &aliases[i]));
    return count ? profile_text(snapshot->profile, output_text(&text)) : NULL;
}

static void read_function(Snapshot *snapshot, Fields *row)
{
    Function function = {
        .symbol = arena_string(&snapshot->profile->arena, field_text(row, "symbol")),
        .module = field_index(row, "module"),
        .address = field_address(row, "address"),
        .file = kept_text_or_null(snapshot, "file"),
        .line = field_index_or(row, "line", 0),
        .is_local = field_flag(row, "is_local"),
        .is_invented = field_flag(row, "is_invented"),
        .has_lost_time = field_mark(row, "self_is_lower_bound"),
        .is_only_caller = field_mark(row, "is_only_caller"),
        .lacks_mcount = field_mark(row, "lacks_mcount"),
        .has_unknown_calls = field_mark(row, "has_unknown_calls"),
        .aliases = field_exists(row, "aliases") ? read_aliases(snapshot, row) : NULL,
        .symbol_rank = field_index_or(row, "symbol_rank", 0),
        .namesake = field_exists(row, "namesake") ? field_index(row, "namesake") : 0,
    };
    ARRAY_PUSH(&snapshot->profile->functions, function);
    ARRAY_PUSH(&snapshot->stated,
               (StatedFigures){field_real_or_nan(row, "self"), field_real_or_nan(row, "calls")});
}

static void read_source(Snapshot *snapshot, Fields *row)
{
    SourceLine source = {
        .file = kept_text_or_null(snapshot, "file"),
        .line = field_index_or(row, "line", 0),
        .inlined = kept_text_or_null(snapshot, "inlined"),
        .caller = field_index_or(row, "caller", NO_INDEX),
    };
    ARRAY_PUSH(&snapshot->profile->sources, source);
}

static void read_location(Snapshot *snapshot, Fields *row)
{
    Location location = {
        .function = field_index(row, "function"),
        .address = field_address(row, "address"),
        .source = field_index_or(row, "source", NO_INDEX),
        .line_start = field_address(row, "line_start"),
    };
    ARRAY_PUSH(&snapshot->profile->locations, location);
}

static void read_stack(Snapshot *snapshot, Fields *row)
{
    Stack stack = {
        .location = field_index(row, "location"),
        .caller = field_index_or(row, "caller", NO_INDEX),
    };
    ARRAY_PUSH(&snapshot->profile->stacks, stack);
}

static void read_call_site(Snapshot *snapshot, Fields *row)
{
    Call call = {
        .site = field_index(row, "location"),
        .callee = field_index(row, "callee"),
        .count = field_count(row, "count"),
    };
    ARRAY_PUSH(&snapshot->profile->calls, call);
}

static void read_block(Snapshot *snapshot, Fields *row)
{
    Block block = {.location = field_index(row, "location"), .count = field_count(row, "count")};
    ARRAY_PUSH(&snapshot->profile->blocks, block);
}

static const Member sections[] = {
    {"anyprof", false, read_version, 1, 0},
    {"unit", false, read_unit, 1, 0},
    {"metric", false, read_metric, 2, 0},
    {"selection", false, read_selection, 2, 0},
    {"recording", false, read_recording, 1, 0},
    {"diagnostics", true, read_diagnostic, 1, 0},
    {"modules", true, read_module, 1, 0},
    {"functions", true, read_function, 1, 0},
    {"processes", true, read_process, 1, 0},
    {"sources", true, read_source, 1, 0},
    {"locations", true, read_location, 1, 0},
    {"stacks", true, read_stack, 1, 0},
    {"samples", true, read_sample_of_version_1, 1, 1},
    {"call_sites", true, read_call_site, 1, 0},
    {"blocks", true, read_block, 1, 0},
    {"clocks", true, read_clock, 2, 0},
    {"tracks", true, read_track, 2, 0},
    {"series", true, read_series, 2, 0},
    {"track_calls", true, read_track_calls, 2, 0},
    {"call_costs", true, read_call_costs, 2, 0},
};

static void begin_section(void *context, const char *key, bool is_array)
{
    Snapshot *snapshot = context;
    snapshot->section = NULL;
    for (unsigned i = 0; i < LENGTH_OF(sections); i++) {
        if (!text_equal(key, sections[i].key) || (sections[i].last_version && !is_array))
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
static void read_value(void *context, const JsonValue *value)
{
    Snapshot *snapshot = context;
    const Member *section = snapshot->section;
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
    for (unsigned i = 0; i < LENGTH_OF(sections); i++) {
        const Member *section = &sections[i];
        uint32_t version = LARGER(snapshot->version, 1);
        bool is_due = version >= section->first_version &&
                      (!section->last_version || version <= section->last_version);
        if (is_due && !(snapshot->sections_seen >> i & 1))
            return FAIL(error, "it has no \"%s\"", section->key);
    }
    return (snapshot->version > 1 || migrate_from_version_1(snapshot, error)) &&
           snapshot_check(snapshot, error);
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
    ARRAY_FREE(&snapshot->stated);
    ARRAY_FREE(&snapshot->stated_processes);
    ARRAY_FREE(&snapshot->sample_rates);
    diagnostics_free(&snapshot->diagnostics);
}

static bool read_snapshot(Reading *reading, Error *error)
{
    CLEANUP(snapshot_free) Snapshot snapshot = {.profile = reading->profile};
    CLEANUP(file_close) File file = {0};
    reading->profile->pools = (Pooling){0};
    if (!stream_load(reading->stream, &file, error) ||
        !parse_snapshot(&snapshot, file.bytes, error))
        return false;
    FOR_EACH (process, &reading->profile->processes)
        if (!process->is_pooled || process->lacks_figures)
            ARRAY_FREE(&process->figures);
    diagnostics_append(reading->diagnostics, &snapshot.diagnostics, NULL);
    return true;
}

/* Returns where the string that opens at `at` closes. */
static size_t string_end(Bytes text, size_t at)
{
    while (++at < text.size && text.data[at] != '"')
        at += text.data[at] == '\\';
    return at;
}

/* By the "anyprof" key of the outermost object, wherever a tool has moved that. */
static bool recognise_snapshot(Bytes text)
{
    static const char key[] = "\"anyprof\"";
    size_t depth = 0;
    bool follows_key = false;
    for (size_t at = 0; at < text.size; at++) {
        uint8_t byte = text.data[at];
        if (isspace(byte))
            continue;
        if (follows_key && byte == ':')
            return true;
        if (!depth && byte != '{') { /* A log may come first, for the reader to complain of. */
            const uint8_t *end = memchr(text.data + at, '\n', text.size - at);
            at = end ? (size_t)(end - text.data) : text.size;
            continue;
        }
        follows_key = depth == 1 &&
                      bytes_start_with((Bytes){text.data + at, text.size - at}, key, strlen(key));
        depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
        at = byte == '"' ? string_end(text, at) : at;
    }
    return false;
}

const StreamFormat snapshot_format = {
    .description = "an anyprof snapshot",
    .standing = STANDING_SNAPSHOT,
    .may_start_late = true,
    .recognise = recognise_snapshot,
    .read = read_snapshot,
};
