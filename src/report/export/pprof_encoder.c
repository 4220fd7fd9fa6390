#include "report/export/pprof_encoder.h"

#include "base/numbers.h"
#include "base/packing.h"
#include "config.h"
#include "names/short_names.h"
#include "report/export/parts.h"
#include "report/labels.h"

/* Field numbers, message by message. */
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION };
enum { PROFILE_FUNCTION = 5, PROFILE_STRING };
enum { PROFILE_PERIOD_TYPE = 11, PROFILE_PERIOD, PROFILE_COMMENT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { MAPPING_ID = 1, MAPPING_LIMIT = 3, MAPPING_FILE = 5, MAPPING_BUILD_ID };
enum { MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINE_FRAMES = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYMBOL, FUNCTION_FILE, FUNCTION_LINE };

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };
typedef enum { OF_LOCATION, OF_FUNCTION, OF_NAME } LocationKind;

static void put_number(Output *out, unsigned field, uint64_t value)
{
    put_uleb128(out, field << 3 | WIRE_NUMBER);
    put_uleb128(out, value);
}

static void put_delimited(Output *out, unsigned field, const char *bytes, size_t size)
{
    put_uleb128(out, field << 3 | WIRE_BYTES);
    put_uleb128(out, size);
    put_bytes(out, bytes, size);
}

/* Empties `part`, ready for the next. */
static void put_part(Output *out, unsigned field, Output *part)
{
    put_delimited(out, field, part->buffer, part->length);
    part->length = 0;
}

static void put_string(PprofEncoder *encoder, Output *out, unsigned field, const char *text)
{
    if (text)
        put_number(out, field,
                   string_set_add(&encoder->strings, text_printable(&encoder->arena, text)));
}

/* ValueType and Label both start with two strings. */
static void put_pair(PprofEncoder *encoder, Output *out, unsigned field, PprofLabel pair)
{
    put_string(encoder, &encoder->inner, 1, pair.key);
    put_string(encoder, &encoder->inner, 2, pair.value);
    put_part(out, field, &encoder->inner);
}

/* pprof joins functions by name, so all of them are shortened as one set. */
static void choose_names(PprofEncoder *encoder)
{
    const Profile *profile = encoder->report->profile;
    size_t function_count = profile->functions.count;
    AUTO_ARRAY StringArray wholes = {0};
    FOR_EACH (function, &profile->functions)
        ARRAY_PUSH(&wholes, function->is_used ? function->name : "");
    FOR_EACH (source, &profile->sources)
        ARRAY_PUSH(&wholes, source->name ? source->name : "");
    const char **names = shorten_names(&encoder->arena, wholes.items, wholes.count);
    AUTO_FREE const char **qualifiers = function_qualifiers(&encoder->arena, profile);
    for (size_t i = 0; i < function_count; i++)
        names[i] = qualified_name(&encoder->arena, names[i], qualifiers[i]);
    encoder->function_names = names;
    encoder->inlined_names = names + function_count;
}

/* Each claims to be fully symbolised, so that pprof does not look for the files. */
static void put_mappings(PprofEncoder *encoder)
{
    const Profile *profile = encoder->report->profile;
    for (size_t i = 0; i < profile->modules.count; i++) {
        put_number(&encoder->item, MAPPING_ID, i + 1);
        put_number(&encoder->item, MAPPING_LIMIT, UINT64_MAX);
        put_string(encoder, &encoder->item, MAPPING_FILE, profile->modules.items[i].path);
        put_string(encoder, &encoder->item, MAPPING_BUILD_ID, profile->modules.items[i].build_id);
        for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE_FRAMES; field++)
            put_number(&encoder->item, field, true);
        put_part(&encoder->message, PROFILE_MAPPING, &encoder->item);
    }
}

void pprof_start(PprofEncoder *encoder, const Report *report)
{
    const Profile *profile = report->profile;
    *encoder = (PprofEncoder){.report = report};
    string_set_add(&encoder->strings, "");
    choose_names(encoder);
    bool is_time = counts_seconds(profile);
    const char *unit = counts_events(profile) ? "count" : profile->metric.unit;
    PprofLabel type = {profile->metric.name, is_time ? "nanoseconds" : unit};
    put_pair(encoder, &encoder->message, PROFILE_SAMPLE_TYPE, type);
    put_pair(encoder, &encoder->message, PROFILE_PERIOD_TYPE, type);
    put_number(&encoder->message, PROFILE_PERIOD,
               round_carrying(&(Rounder){0}, (is_time ? 1e9 : 1) / profile->metric.rate));
    put_mappings(encoder);
    pprof_add_comment(encoder, "creator: " PACKAGE_STRING);
}

void pprof_add_comment(PprofEncoder *encoder, const char *text)
{
    put_string(encoder, &encoder->message, PROFILE_COMMENT, text);
}

/* Adds one link of an inlined chain to the location in `item`. */
static void put_line(PprofEncoder *encoder, Subject function, uint32_t line)
{
    uint32_t *id =
        pair_map_slot(&encoder->functions, (uintptr_t)function.name, (uintptr_t)function.file);
    Output *inner = &encoder->inner;
    if (*id == NO_INDEX) {
        *id = (uint32_t)encoder->functions.entries.count;
        put_number(inner, FUNCTION_ID, *id);
        put_string(encoder, inner, FUNCTION_NAME, function.name);
        /* Where the two are equal, pprof cuts whatever is in brackets out of the name. */
        if (function.symbol &&
            !(text_equal(function.symbol, function.name) && strpbrk(function.name, "<([")))
            put_string(encoder, inner, FUNCTION_SYMBOL, function.symbol);
        put_string(encoder, inner, FUNCTION_FILE, function.file);
        put_number(inner, FUNCTION_LINE, function.line);
        put_part(&encoder->message, PROFILE_FUNCTION, inner);
    }
    put_number(inner, LINE_FUNCTION, *id);
    put_number(inner, LINE_NUMBER, line);
    put_part(&encoder->item, LOCATION_LINE, inner);
}

/* Returns whether the location is new, in which case `item` now holds its start. */
static bool start_location(PprofEncoder *encoder, LocationKind kind, uint64_t key, uint32_t *id)
{
    uint32_t *known = pair_map_slot(&encoder->locations, kind, key);
    bool is_new = *known == NO_INDEX;
    if (is_new) {
        *known = (uint32_t)encoder->locations.entries.count;
        put_number(&encoder->item, LOCATION_ID, *known);
    }
    *id = *known;
    return is_new;
}

static void finish_code_location(PprofEncoder *encoder, const Location *location)
{
    const Profile *profile = encoder->report->profile;
    const ReportOptions *options = encoder->report->options;
    const Function *function = &profile->functions.items[location->function];
    put_number(&encoder->item, LOCATION_MAPPING, function->module + 1);
    if (location->address != NO_ADDRESS)
        put_number(&encoder->item, LOCATION_ADDRESS, location->address);
    SourceLine outermost = {.file = function->file, .line = function->line};
    InlinedLine choice = options->has_inlined_line ? options->inlined_line : INLINED_INNERMOST;
    for (uint32_t at = choose_inlined_line(profile, location->source, choice); at != NO_INDEX;
         at = profile->sources.items[at].caller) {
        const SourceLine *line = &profile->sources.items[at];
        if (line->inlined)
            put_line(encoder,
                     (Subject){.symbol = line->inlined,
                               .name = encoder->inlined_names[at],
                               .file = line->file},
                     line->line);
        else if (line->file)
            outermost = *line;
    }
    put_line(encoder,
             (Subject){.symbol = function->symbol,
                       .name = encoder->function_names[location->function],
                       .file = outermost.file,
                       .line = function->line},
             outermost.line);
    put_part(&encoder->message, PROFILE_LOCATION, &encoder->item);
}

uint32_t pprof_location(PprofEncoder *encoder, uint32_t location)
{
    uint32_t id;
    if (start_location(encoder, OF_LOCATION, location, &id))
        finish_code_location(encoder, &encoder->report->profile->locations.items[location]);
    return id;
}

uint32_t pprof_function_location(PprofEncoder *encoder, uint32_t function)
{
    uint32_t id;
    uint64_t address = encoder->report->profile->functions.items[function].address;
    if (start_location(encoder, OF_FUNCTION, function, &id))
        finish_code_location(encoder, &(Location){address, function, NO_INDEX, address});
    return id;
}

uint32_t pprof_invented_location(PprofEncoder *encoder, const char *name)
{
    uint32_t id;
    if (start_location(encoder, OF_NAME, (uintptr_t)name, &id)) {
        put_line(encoder, (Subject){.name = name}, 0);
        put_part(&encoder->message, PROFILE_LOCATION, &encoder->item);
    }
    return id;
}

void pprof_add_sample(PprofEncoder *encoder, const IndexArray *stack, uint64_t value,
                      const PprofLabel *labels, size_t label_count)
{
    FOR_EACH (id, stack)
        put_uleb128(&encoder->inner, *id);
    put_part(&encoder->item, SAMPLE_LOCATIONS, &encoder->inner);
    put_number(&encoder->item, SAMPLE_VALUE, value);
    for (size_t i = 0; i < label_count; i++)
        put_pair(encoder, &encoder->item, SAMPLE_LABEL, labels[i]);
    put_part(&encoder->message, PROFILE_SAMPLE, &encoder->item);
}

bool pprof_finish(PprofEncoder *encoder, Output *out, Error *error)
{
    FOR_EACH (text, &encoder->strings.strings)
        put_delimited(&encoder->message, PROFILE_STRING, *text, strlen(*text));
    if (encoder->message.length > INT32_MAX)
        return FAIL(error, "the profile is beyond the 2 GB that pprof can read; use --focus");
    return put_gzip(out, &encoder->message, error);
}

void pprof_encoder_free(PprofEncoder *encoder)
{
    output_free(&encoder->message);
    output_free(&encoder->item);
    output_free(&encoder->inner);
    string_set_free(&encoder->strings);
    arena_free(&encoder->arena);
    free((void *)encoder->function_names);
    pair_map_free(&encoder->functions);
    pair_map_free(&encoder->locations);
}
