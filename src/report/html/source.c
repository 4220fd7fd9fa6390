#include "report/html/source.h"

#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"
#include "names/short_names.h"
#include "report/html/data.h"

/* Sizes are in bytes. Of a larger file or a system header, only the context of known lines goes
 * in. docs/html.md quotes these. */
enum {
    SOURCE_BUDGET = 4 << 20,
    LARGEST_WHOLE_FILE = 128 << 10,
    LONGEST_LINE = 400,
    CONTEXT_LINES = 20,
    TAB_WIDTH = 8,
};

typedef struct {
    IndexArray marked; /* The numbers of the lines that the page has figures for. */
    double ticks;
    Output text; /* The file's "state" and "excerpts". */
} SourceFile;

/* Takes the next line from `rest`. Compilers end a line at LF, CRLF or CR. */
static Bytes take_line(Bytes *rest)
{
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '\n' && rest->data[size] != '\r')
        size++;
    Bytes line = {rest->data, size};
    size += size + 1 < rest->size && memcmp(rest->data + size, "\r\n", 2) == 0;
    size += size < rest->size;
    *rest = (Bytes){rest->data + size, rest->size - size};
    return line;
}

static bool continues_character(uint8_t byte)
{
    return (byte & 0xc0) == 0x80;
}

static void data_line(Output *data, Bytes line)
{
    CLEANUP(output_free) Output text = {0};
    size_t at = 0;
    for (size_t column = 0; at < SMALLER(line.size, LONGEST_LINE + 3); at++) {
        uint8_t byte = line.data[at];
        if (at >= LONGEST_LINE && !continues_character(byte))
            break;
        size_t width = byte == '\t' ? TAB_WIDTH - column % TAB_WIDTH : !continues_character(byte);
        if (byte == '\t')
            put_repeated(&text, ' ', width);
        else if (byte)
            put_char(&text, (char)byte);
        else
            put_text(&text, "\\x00");
        column += width;
    }
    put_text(&text, at < line.size ? "\u2026" : "");
    data_text(data, NULL, output_text(&text));
}

/* Whether a marked line is near. `next` keeps the place between calls with rising numbers. */
static bool is_context(const IndexArray *marked, size_t *next, uint64_t number)
{
    while (*next < marked->count && (uint64_t)marked->items[*next] + CONTEXT_LINES < number)
        ++*next;
    return *next < marked->count && marked->items[*next] <= number + CONTEXT_LINES;
}

static void data_excerpts(Output *data, Bytes rest, const IndexArray *marked, bool is_whole)
{
    if (bytes_start_with(rest, "\xef\xbb\xbf", 3))
        rest = (Bytes){rest.data + 3, rest.size - 3};
    data_open(data, "excerpts", '[');
    uint64_t number = 0;
    bool is_open = false;
    for (size_t next = 0; rest.size;) {
        Bytes line = take_line(&rest);
        number++;
        bool is_kept = is_whole || is_context(marked, &next, number);
        if (is_kept && !is_open) {
            data_open(data, NULL, '{');
            data_number(data, "first", (double)number);
            data_open(data, "lines", '[');
        }
        if (is_kept)
            data_line(data, line);
        else if (is_open)
            put_text(data, "]}");
        is_open = is_kept;
    }
    put_text(data, is_open ? "]}]" : "]");
    data_number(data, "lineCount", (double)number);
}

static int compare_numbers(uint32_t a, uint32_t b, UNUSED const void *context)
{
    return COMPARE(a, b);
}

/* Returns how much of the budget it used. */
static size_t describe_file(SourceFile *source, const SourceFinder *finder, const char *path,
                            size_t budget)
{
    CLEANUP(file_close) File file = {0};
    const char *state = "omitted";
    if (source->marked.count)
        state = finder->open(finder->context, path, &file) ? "embedded" : "missing";
    if (text_equal(state, "embedded")) {
        sort_indexes(source->marked.items, source->marked.count, compare_numbers, NULL);
        bool is_whole = file.bytes.size <= LARGEST_WHOLE_FILE && file.bytes.size <= budget / 4 &&
                        !is_system_source(path);
        data_excerpts(&source->text, file.bytes, &source->marked, is_whole);
    }
    if (source->text.length > budget) {
        source->text.length = 0;
        state = "omitted";
    }
    size_t used = source->text.length;
    data_text(&source->text, "state", state);
    return used;
}

static int compare_heat(uint32_t a, uint32_t b, const void *context)
{
    const SourceFile *sources = context;
    return COMPARE(sources[b].ticks, sources[a].ticks);
}

void data_source_files(Output *data, const SourceFinder *finder, const StringSet *files,
                       const LineTimes *lines)
{
    const char *const *paths = files->strings.items;
    size_t count = files->strings.count, budget = SOURCE_BUDGET;
    AUTO_FREE SourceFile *sources = allocate(count, sizeof *sources);
    FOR_EACH (line, lines) {
        ARRAY_PUSH(&sources[line->file].marked, line->line);
        sources[line->file].ticks += line->own + line->inlined + line->callees;
    }
    AUTO_FREE uint32_t *order = sorted_order(count, compare_heat, sources);
    for (size_t i = 0; i < count; i++)
        budget -= describe_file(&sources[order[i]], finder, paths[order[i]], budget);

    AUTO_FREE const char **names = shorten_paths(paths, count);
    data_open(data, "files", '[');
    for (size_t i = 0; i < count; i++) {
        data_open(data, NULL, '{');
        output_drain(data, &sources[i].text);
        data_text(data, "path", paths[i]);
        data_text(data, "name", names[i]);
        data_flag(data, "isSystem", is_system_source(paths[i]));
        put_char(data, '}');
        output_free(&sources[i].text);
        ARRAY_FREE(&sources[i].marked);
    }
    put_char(data, ']');
}
