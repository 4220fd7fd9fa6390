#include "formats/debug/stabs.h"

#include "base/text.h"
#include "formats/debug/inflate.h"
#include "formats/debug/line_table.h"
#include "formats/object/reader.h"

enum { LONGEST_FOLDER = 4096 }; /* It is copied for each file. */

typedef struct {
    LineSource interface;
    LineTable lines;
    StringSet files;
} StabsSource;

typedef struct {
    StabsSource *source;
    bool lines_are_relative; /* To their function, as they are outside Mach-O. */
    const char *folder;
    uint32_t file;
    uint64_t function;
    RangeMap extents; /* Stabs often do not say where a function ends, so symbols do. */
    uint32_t extent;
    uint64_t extent_end;
    Arena arena;
} StabsReader;

static void add_line(StabsReader *reader, uint64_t address, uint32_t line)
{
    uint64_t end = UINT64_MAX;
    uint32_t extent = range_map_find(&reader->extents, address, &end);
    if (extent != reader->extent)
        line_table_end_sequence(&reader->source->lines, reader->extent_end);
    reader->extent = extent;
    reader->extent_end = end;
    if (extent != NO_INDEX && reader->file != NO_INDEX)
        line_table_add(&reader->source->lines, address, reader->file, line);
}

static void enter_file(StabsReader *reader, const char *name)
{
    CLEANUP(arena_free) Arena scratch = {0};
    reader->file =
        string_set_add(&reader->source->files, recorded_path_join(&scratch, reader->folder, name));
}

static void read_stab(StabsReader *reader, const Stab *stab)
{
    if (stab->type == STAB_LINE) {
        uint64_t base = reader->lines_are_relative ? reader->function : 0;
        add_line(reader, base + stab->value, stab->description);
    } else if (stab->type == STAB_FUNCTION && *stab->text) {
        reader->function = stab->value;
    } else if (stab->type == STAB_SOURCE && !*stab->text) {
        reader->folder = NULL;
        reader->file = NO_INDEX;
        reader->function = 0;
    } else if (stab->type == STAB_SOURCE && !*path_base(stab->text)) {
        reader->folder = strlen(stab->text) <= LONGEST_FOLDER ? stab->text : NULL;
    } else if (stab->type == STAB_SOURCE || stab->type == STAB_INCLUDED_SOURCE) {
        enter_file(reader, stab->text);
    }
}

/* Each unit opens with a header, which gives the size of its part of the strings. */
static bool read_stab_section(StabsReader *reader, const Image *image, Error *error)
{
    const Section *names = image_section_named(image, ".stabstr");
    Bytes entries, strings;
    if (!names)
        return FAIL(error, ".stabstr is missing");
    if (!section_contents(image_section_named(image, ".stab"), &reader->arena, &entries, error) ||
        !section_contents(names, &reader->arena, &strings, error))
        return false;
    Cursor cursor = cursor_over(entries, image->target.big_endian, 4);
    /* A stab holds 32 bits of an address, and 64-bit Windows programs lie above that. */
    uint64_t high_bits = image_base(image) >> 32 << 32;
    NameBudget budget = name_budget_for(image);
    for (uint64_t unit_strings = 0, next_strings = 0; cursor_left(&cursor) >= 12;) {
        uint32_t name = cursor_u32(&cursor);
        Stab stab = {.type = cursor_u8(&cursor)};
        cursor_skip(&cursor, 1);
        stab.description = cursor_u16(&cursor);
        stab.value = cursor_u32(&cursor) | (stab.type == STAB_FUNCTION ? high_bits : 0);
        if (stab.type == STAB_UNIT_HEADER) {
            unit_strings = next_strings;
            next_strings += stab.value;
            continue;
        }
        stab.text = name ? bytes_string_at(strings, unit_strings + name) : "";
        if (!stab.text)
            return FAIL(error, "a name lies outside .stabstr");
        if (!name_budget_spend(&budget, strlen(stab.text), error))
            return false;
        read_stab(reader, &stab);
    }
    return true;
}

static void find(LineSource *interface, uint64_t address, LineQuery query, LineSpan *span)
{
    (void)query;
    const StabsSource *source = (StabsSource *)interface;
    line_span_clear(span);
    const LineRow *row = line_table_find(&source->lines, address, &span->end);
    if (row)
        span->frames[span->depth++] =
            (LineFrame){.file = source->files.strings.items[row->file], .line = row->line};
}

static void close_source(LineSource *interface)
{
    StabsSource *source = (StabsSource *)interface;
    line_table_free(&source->lines);
    string_set_free(&source->files);
    free(source);
}

bool stabs_are_in(const Image *image)
{
    FOR_EACH (stab, &image->stabs)
        if (stab->type == STAB_LINE)
            return true;
    return image_section_named(image, ".stab") != NULL;
}

LineSource *stabs_open(const Image *image, const DebugContext *context)
{
    StabsSource *source = allocate(1, sizeof *source);
    source->interface = (LineSource){.find = find, .close = close_source};
    StabsReader reader = {.source = source, .file = NO_INDEX, .extent = NO_INDEX};
    map_function_extents(image, &reader.extents);
    FOR_EACH (stab, &image->stabs)
        read_stab(&reader, stab);
    Error error;
    reader.lines_are_relative = true;
    if (image_section_named(image, ".stab") && !read_stab_section(&reader, image, &error))
        debug_warn_damaged(context, image, error.message);
    line_table_end_sequence(&source->lines, reader.extent_end);
    line_table_finish(&source->lines);
    ARRAY_FREE(&reader.extents);
    arena_free(&reader.arena);
    return &source->interface;
}
