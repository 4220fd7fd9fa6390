/* names_read. Every table is a count and its rows, and a row takes at least a byte for each field,
 * so memory follows the size of the unpacked file. */
#include <inttypes.h>

#include "base/numbers.h"
#include "base/search.h"
#include "base/stream.h"
#include "base/text.h"
#include "formats/kept/layout.h"
#include "formats/kept/names.h"
#include "model/extents.h"

enum { MOST_SECTIONS = 1024 };

typedef struct {
    LineFrame frame;
    uint32_t caller; /* 1 + its index, or 0. */
    uint32_t depth;
} Position;

typedef struct {
    CodeRange code;
    uint32_t position;
} LineRun;

typedef struct {
    LineSource interface;
    ARRAY(Position) positions;
    ARRAY(LineRun) runs;
} KeptLines;

typedef struct {
    Cursor cursor;
    StringArray strings;
    bool is_malformed;
} Reader;

static void find(LineSource *interface, uint64_t address, LineQuery query, LineSpan *span)
{
    const KeptLines *lines = (const KeptLines *)interface;
    size_t ended = COUNT_LEADING(i, lines->runs.count, lines->runs.items[i].code.high <= address);
    const LineRun *run = ended < lines->runs.count ? &lines->runs.items[ended] : NULL;
    span->depth = 0;
    span->end = !run ? UINT64_MAX : run->code.low > address ? run->code.low : run->code.high;
    if (!run || run->code.low > address)
        return;
    for (uint32_t at = run->position; at; at = lines->positions.items[at - 1].caller)
        span->frames[span->depth++] = lines->positions.items[at - 1].frame;
    if (query != FIND_INLINING && span->depth) {
        span->frames->inlined = NULL;
        span->depth = span->frames->file || span->frames->line;
    }
}

static void close_lines(LineSource *interface)
{
    KeptLines *lines = (KeptLines *)interface;
    ARRAY_FREE(&lines->positions);
    ARRAY_FREE(&lines->runs);
    free(lines);
}

static uint64_t number(Reader *reader)
{
    return cursor_uleb128(&reader->cursor);
}

static uint64_t number_up_to(Reader *reader, uint64_t largest)
{
    uint64_t value = number(reader);
    reader->is_malformed |= value > largest;
    return value > largest ? 0 : value;
}

static size_t row_count(Reader *reader, unsigned fields)
{
    uint64_t count = number(reader);
    return !reader->is_malformed && cursor_expect(&reader->cursor, count, fields) ? (size_t)count
                                                                                  : 0;
}

static const char *string(Reader *reader)
{
    uint64_t index = number_up_to(reader, reader->strings.count);
    return index ? reader->strings.items[index - 1] : NULL;
}

static const char *required_string(Reader *reader)
{
    const char *text = string(reader);
    reader->is_malformed |= !text;
    return text ? text : "";
}

/* A distance from `*from`, which moves to its end, and a size. */
static CodeRange next_range(Reader *reader, uint64_t *from)
{
    uint64_t low = *from + number_up_to(reader, UINT64_MAX - *from);
    *from = low + number_up_to(reader, UINT64_MAX - low);
    reader->is_malformed |= *from == low;
    return (CodeRange){low, *from};
}

static void read_module(Reader *reader, Names *names)
{
    static const Machine machines[] = {STORED_MACHINES};
    Image *image = &names->image;
    NamesFacts *facts = &names->facts;
    uint64_t flags = number(reader);
    facts->has_all_symbols = flags & NAMES_ALL_SYMBOLS;
    facts->is_contested = flags & NAMES_CONTESTED;
    image->kind = flags & NAMES_LIBRARY ? IMAGE_LIBRARY : IMAGE_EXECUTABLE;
    image->is_relocatable = flags & NAMES_RELOCATABLE;
    image->is_stripped = flags & NAMES_STRIPPED;
    image->links_profiler = flags & NAMES_LINKS_PROFILER;
    image->has_start_hook = flags & NAMES_START_HOOK;
    image->calls_mcount = flags & NAMES_CALLS_MCOUNT;
    image->format = required_string(reader);
    image->arch = required_string(reader);
    image->target = (Target){.big_endian = flags & NAMES_BIG_ENDIAN, .system = SYSTEM_LINUX};
    image->target.machine = machines[number_up_to(reader, LENGTH_OF(machines) - 1)];
    image->target.word_size = (unsigned)number_up_to(reader, 8);
    reader->is_malformed |= image->target.word_size != 4 && image->target.word_size != 8;
    image->build_id = cursor_bytes(&reader->cursor, number(reader));
    facts->checksum = (uint32_t)number_up_to(reader, UINT32_MAX);
    facts->symbol_count = number(reader);
}

static void read_layout(Reader *reader, Image *image)
{
    for (size_t left = number_up_to(reader, MOST_SECTIONS); left; left--) {
        Section section = {.name = required_string(reader), .is_code = true};
        section.address = number(reader);
        section.size = number_up_to(reader, UINT64_MAX - section.address);
        ARRAY_PUSH(&image->sections, section);
    }
    for (size_t left = number_up_to(reader, MOST_SECTIONS); left; left--) {
        Segment segment = {.address = number(reader)};
        segment.size = number_up_to(reader, UINT64_MAX - segment.address);
        segment.file_offset = number(reader);
        segment.file_size = number_up_to(reader, UINT64_MAX - segment.file_offset);
        ARRAY_PUSH(&image->segments, segment);
    }
}

static void read_symbols(Reader *reader, Image *image)
{
    uint64_t address = 0;
    for (size_t left = row_count(reader, 4); left; left--) {
        address += number_up_to(reader, UINT64_MAX - address);
        Symbol symbol = {.address = address, .size = number_up_to(reader, UINT64_MAX - address)};
        symbol.name = string(reader);
        uint64_t flags = number(reader);
        symbol.is_local = flags & SYMBOL_LOCAL;
        symbol.is_function = flags & SYMBOL_FUNCTION;
        symbol.is_stub = flags & SYMBOL_STUB;
        symbol.lacks_mcount = flags & SYMBOL_NO_MCOUNT;
        reader->is_malformed |= symbol.name && !*symbol.name;
        ARRAY_PUSH(&image->symbols, symbol);
    }
}

static void read_positions(Reader *reader, KeptLines *lines)
{
    for (size_t left = row_count(reader, 4); left; left--) {
        Position position = {.frame.inlined = string(reader)};
        position.frame.file = string(reader);
        position.frame.line = (uint32_t)number_up_to(reader, UINT32_MAX);
        position.caller = (uint32_t)number_up_to(reader, lines->positions.count);
        if (position.caller)
            position.depth = lines->positions.items[position.caller - 1].depth + 1;
        /* Only the outermost frame is the function itself. */
        reader->is_malformed |=
            position.depth >= DEEPEST_INLINING || (position.frame.inlined && !position.caller);
        ARRAY_PUSH(&lines->positions, position);
    }
}

static void read_lines(Reader *reader, Names *names)
{
    KeptLines *lines = allocate(1, sizeof *lines);
    lines->interface = (LineSource){.find = find, .close = close_lines};
    names->image.lines = &lines->interface;
    read_positions(reader, lines);
    names->has_lines = lines->positions.count;
    uint64_t end = 0;
    for (size_t left = row_count(reader, 3); left; left--) {
        LineRun run = {.code = next_range(reader, &end)};
        run.position = (uint32_t)number_up_to(reader, lines->positions.count);
        ARRAY_PUSH(&lines->runs, run);
    }
}

static bool parse(Names *names, Error *error)
{
    Reader reader = {.cursor = cursor_over(names->file.bytes, false, 8)};
    if (!bytes_start_with(names->file.bytes, NAMES_MAGIC, strlen(NAMES_MAGIC)))
        return FAIL(error, "it is not a file of names");
    cursor_skip(&reader.cursor, strlen(NAMES_MAGIC));
    uint64_t version = number(&reader), end = 0;
    if (!reader.cursor.failed && version != NAMES_VERSION)
        return FAIL(error,
                    "version %" PRIu64 " is not known; read it with the anyprof that made it",
                    version);
    for (size_t left = row_count(&reader, 1); left; left--)
        ARRAY_PUSH(&reader.strings, cursor_string(&reader.cursor));
    read_module(&reader, names);
    read_layout(&reader, &names->image);
    for (size_t left = row_count(&reader, 2); left; left--)
        ARRAY_PUSH(&names->facts.ranges, next_range(&reader, &end));
    read_symbols(&reader, &names->image);
    read_lines(&reader, names);
    ARRAY_FREE(&reader.strings);
    return cursor_check(&reader.cursor, "its tables", error) &&
           (!reader.is_malformed || FAIL(error, "damaged: a table holds an impossible value"));
}

bool names_read(Names *names, const char *path, const char *module_path, Error *error)
{
    *names = (Names){0};
    CLEANUP(stream_close) Stream stream = {0};
    if (!path_is_file(path))
        return FAIL(error, "%s is not there", path);
    if (!stream_open(&stream, path, error))
        return false;
    if (!stream_load(&stream, &names->file, error) || !parse(names, error))
        return FAIL_WITHIN(error, "%s", path);
    names->image.path = arena_string(&names->image.arena, module_path);
    image_find_extents(&names->image);
    return true;
}
