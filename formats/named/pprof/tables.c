#include "formats/named/pprof/tables.h"

#include "base/numbers.h"
#include "base/text.h"
#include "model/lines.h"

enum { ID = 1 };
enum {
    MAPPING_START = 2,
    MAPPING_END,
    MAPPING_OFFSET,
    MAPPING_FILE,
    MAPPING_BUILD_ID,
    MAPPING_FIELDS
};
enum { LOCATION_MAPPING = 2, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER, LINE_FIELDS };
enum { FUNCTION_NAME = 2, FUNCTION_SYMBOL, FUNCTION_FILE, FUNCTION_LINE, FUNCTION_FIELDS };

static void note_lack_of_name(PprofTables *tables, Bytes location)
{
    Cursor cursor = open_message(location);
    uint64_t mapping = 0;
    for (Field field; next_field(&cursor, &field);) {
        if (field.number == LOCATION_LINE)
            return;
        mapping = field.number == LOCATION_MAPPING ? field.value : mapping;
    }
    id_table_set(&tables->nameless, mapping, 0);
}

void pprof_tables_add(PprofTables *tables, Field field)
{
    uint64_t values[ID + 1];
    if (field.number == PPROF_STRING) {
        ARRAY_PUSH(&tables->strings,
                   field.bytes.size ? arena_copy(&tables->arena, (const char *)field.bytes.data,
                                                 field.bytes.size)
                                    : "");
    } else if (field.number >= PPROF_MAPPING && field.number <= PPROF_FUNCTION &&
               take_scalars(field.bytes, values, LENGTH_OF(values))) {
        id_table_set(&tables->by_id[field.number - PPROF_MAPPING], values[ID],
                     (uint32_t)tables->rows.count);
        ARRAY_PUSH(&tables->rows, (PprofRow){.message = field.bytes});
        if (field.number == PPROF_MAPPING && !tables->first_mapping)
            tables->first_mapping = values[ID];
        if (field.number == PPROF_LOCATION)
            note_lack_of_name(tables, field.bytes);
    }
}

const char *pprof_string(const PprofTables *tables, uint64_t index)
{
    return index < tables->strings.count ? tables->strings.items[index] : "";
}

static const char *string_or_null(const PprofTables *tables, uint64_t index)
{
    return *pprof_string(tables, index) ? pprof_string(tables, index) : NULL;
}

static PprofRow *row_with(const PprofTables *tables, uint64_t field, uint64_t id)
{
    uint32_t index = id_table_get(&tables->by_id[field - PPROF_MAPPING], id);
    return index == NO_INDEX ? NULL : &tables->rows.items[index];
}

static Bytes bytes_of_hex(Arena *arena, const char *text)
{
    enum { LONGEST_ID = 128 };
    size_t length = strnlen(text, LONGEST_ID + 1);
    if (length > LONGEST_ID || strspn(text, "0123456789abcdefABCDEF") != length)
        return (Bytes){0};
    size_t size = length / 2;
    uint8_t *bytes = (uint8_t *)arena_string(arena, text);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
    return (Bytes){bytes, size};
}

/* The file is looked for only where the profile has no name of its own. */
static uint32_t module_of(PprofTables *tables, uint64_t id, uint32_t *opened)
{
    Profile *profile = tables->reading->profile;
    PprofRow *row = row_with(tables, PPROF_MAPPING, id);
    if (row && row->is_resolved) {
        *opened = row->count;
        return row->first;
    }
    uint64_t values[MAPPING_FIELDS] = {0};
    if (row)
        take_scalars(row->message, values, MAPPING_FIELDS);
    tables->lacks_parts |= values[MAPPING_FILE] >= tables->strings.count;
    const char *path = string_or_null(tables, values[MAPPING_FILE]);
    bool lacks_names = path && id_table_get(&tables->nameless, id) != NO_INDEX;
    uint32_t module = NO_INDEX;
    *opened = NO_INDEX;
    if (lacks_names) {
        Mapping mapping = {.path = path,
                           .build_id = bytes_of_hex(&tables->arena,
                                                    pprof_string(tables, values[MAPPING_BUILD_ID])),
                           .start = values[MAPPING_START],
                           .end = values[MAPPING_END],
                           .placement = PLACED_BY_FILE_OFFSET,
                           .anchor = values[MAPPING_OFFSET],
                           .is_program = id == tables->first_mapping};
        *opened = code_open(&tables->reading->code, &mapping, &module);
        if (*opened == NO_INDEX && *path != '[')
            diagnose(tables->reading->diagnostics, DIAG_MISSING_MODULE,
                     "%s is shown as one row, since the profile has no names for it; name the "
                     "program that ran, or give it with --library",
                     path);
    }
    if (*opened == NO_INDEX)
        module =
            profile_module(profile, (Module){.path = path ? path : UNKNOWN_PROGRAM,
                                             .is_program = !path || id == tables->first_mapping});
    if (row)
        *row = (PprofRow){row->message, true, module, *opened};
    return module;
}

typedef struct {
    const char *name, *file;
    uint32_t line, first_line;
    PprofRow *function; /* NULL if it is not there. */
} PprofLine;

static PprofLine read_line(PprofTables *tables, Bytes message)
{
    uint64_t line[LINE_FIELDS], function[FUNCTION_FIELDS] = {0};
    take_scalars(message, line, LINE_FIELDS);
    PprofRow *row = row_with(tables, PPROF_FUNCTION, line[LINE_FUNCTION]);
    if (row)
        take_scalars(row->message, function, FUNCTION_FIELDS);
    tables->lacks_parts |=
        (!row && line[LINE_FUNCTION]) ||
        LARGER(function[FUNCTION_NAME], function[FUNCTION_FILE]) >= tables->strings.count;
    const char *name = string_or_null(tables, function[FUNCTION_NAME]);
    return (PprofLine){name ? name : string_or_null(tables, function[FUNCTION_SYMBOL]),
                       string_or_null(tables, function[FUNCTION_FILE]), (uint32_t)line[LINE_NUMBER],
                       (uint32_t)function[FUNCTION_LINE], row};
}

static uint32_t function_of(Profile *profile, uint32_t module, const PprofLine *line)
{
    PprofRow *row = line->function ? line->function : &(PprofRow){0};
    if (!row->is_resolved || row->count != module)
        *row = (PprofRow){row->message, true,
                          named_function(profile, module, line->name, line->file, line->first_line),
                          module};
    return row->first;
}

static uint32_t location_with_inlining(Profile *profile, uint32_t module, const PprofLine *lines,
                                       size_t count)
{
    const PprofLine *outer = &lines[count - 1];
    uint32_t source = NO_INDEX;
    for (size_t i = count; i-- > 0 && (lines[i].file || count > 1);)
        source = profile_source(profile,
                                (SourceLine){.inlined = &lines[i] == outer ? NULL : lines[i].name,
                                             .file = lines[i].file,
                                             .line = lines[i].line,
                                             .caller = source});
    return profile_location(
        profile, (Location){NO_ADDRESS, function_of(profile, module, outer), source, NO_ADDRESS});
}

static void resolve(PprofTables *tables, Bytes message, bool is_caller)
{
    Profile *profile = tables->reading->profile;
    AUTO_ARRAY ARRAY(PprofLine) lines = {0};
    uint64_t values[LOCATION_LINE];
    take_scalars(message, values, LENGTH_OF(values));
    Cursor cursor = open_message(message);
    for (Field field; lines.count < DEEPEST_INLINING && next_field(&cursor, &field);)
        if (field.number == LOCATION_LINE)
            ARRAY_PUSH(&lines, read_line(tables, field.bytes));
    uint32_t opened, module = module_of(tables, values[LOCATION_MAPPING], &opened);
    if (!lines.count) {
        uint32_t location = code_locate(&tables->reading->code, opened,
                                        values[LOCATION_ADDRESS] - is_caller, false);
        ARRAY_PUSH(
            &tables->frames,
            location != NO_INDEX
                ? location
                : named_location(profile, named_function(profile, module, NULL, NULL, 0), NULL, 0));
    } else if (tables->keeps_inlining) {
        ARRAY_PUSH(&tables->frames,
                   location_with_inlining(profile, module, lines.items, lines.count));
    } else {
        FOR_EACH (line, &lines)
            ARRAY_PUSH(&tables->frames, location_with_inlining(profile, module, line, 1));
    }
}

static bool add_frames(PprofTables *tables, uint64_t location, bool is_caller, IndexArray *frames)
{
    PprofRow *row = row_with(tables, PPROF_LOCATION, location);
    if (!row)
        return false;
    if (!row->is_resolved) {
        row->is_resolved = true;
        row->first = (uint32_t)tables->frames.count;
        resolve(tables, row->message, is_caller);
        row->count = (uint32_t)tables->frames.count - row->first;
    }
    for (uint32_t i = 0; i < row->count; i++)
        ARRAY_PUSH(frames, tables->frames.items[row->first + i]);
    if (row->count == 1)
        id_table_set(&tables->plain, location, tables->frames.items[row->first]);
    return true;
}

bool pprof_frames(PprofTables *tables, const NumberArray *locations, IndexArray *frames)
{
    for (size_t i = 0; i < locations->count && frames->count <= DEEPEST_STACK; i++) {
        uint64_t id = locations->items[i];
        uint32_t plain = id_table_get(&tables->plain, id);
        if (plain != NO_INDEX)
            ARRAY_PUSH(frames, plain);
        else if (!add_frames(tables, id, i > 0, frames))
            return false;
    }
    return true;
}

void pprof_tables_free(PprofTables *tables)
{
    ARRAY_FREE(&tables->strings);
    ARRAY_FREE(&tables->rows);
    for (size_t i = 0; i < LENGTH_OF(tables->by_id); i++)
        id_table_free(&tables->by_id[i]);
    id_table_free(&tables->nameless);
    id_table_free(&tables->plain);
    ARRAY_FREE(&tables->frames);
    arena_free(&tables->arena);
}
