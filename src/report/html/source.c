#include "report/html/source.h"

#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"
#include "names/short_names.h"
#include "report/html/data.h"
#include "report/source/text.h"

/* Sizes are in bytes. docs/html.md quotes these. */
enum { SOURCE_BUDGET = 4 << 20, LONGEST_LINE = 400, TAB_WIDTH = 8 };

typedef struct {
    IndexArray marked; /* The numbers of the lines that the page has figures for. */
    double ticks;
    const char *state;
    Output excerpts; /* As JSON, if it has any. */
} SourceFile;

static bool continues_character(uint8_t byte)
{
    return (byte & 0xc0) == 0x80;
}

static void data_line(Json *data, Bytes line)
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
    json_text(data, NULL, output_text(&text));
}

/* Only the functions around the marked lines go in: what lies between functions may be secret. */
static void data_excerpts(Json *data, const SourceText *text, const IndexArray *marked)
{
    json_open(data, NULL, '[');
    uint32_t next = 1;
    FOR_EACH (line, marked) {
        Definition function;
        if (!source_text_function(text, *line, &function) || function.last < next)
            continue;
        next = LARGER(next, function.first);
        json_open(data, NULL, '{');
        json_rounded(data, "first", next);
        json_open(data, "lines", '[');
        for (; next <= function.last; next++)
            data_line(data, text->lines.items[next - 1]);
        json_close(data, ']');
        json_close(data, '}');
    }
    json_close(data, ']');
}

static int compare_numbers(uint32_t a, uint32_t b, UNUSED const void *context)
{
    return COMPARE(a, b);
}

/* Returns how much of the budget it used. */
static size_t describe_file(SourceFile *source, Sources *sources, const char *path, size_t budget)
{
    static const char *const states[] = {[SOURCE_FOUND] = "embedded",
                                         [SOURCE_MISSING] = "missing",
                                         [SOURCE_CHANGED] = "changed",
                                         [SOURCE_UNPROVEN] = "unproven"};
    CLEANUP(source_text_close) SourceText text = {0};
    const char *state = sources->report ? "omitted" : "withheld";
    if (source->marked.count && sources->report)
        state = states[source_text_find(&text, sources, path)];
    if (text.lines.count) {
        sort_indexes(source->marked.items, source->marked.count, compare_numbers, NULL);
        data_excerpts(&(Json){.out = &source->excerpts}, &text, &source->marked);
    }
    if (source->excerpts.length > budget) {
        source->excerpts.length = 0;
        state = "omitted";
    }
    source->state = state;
    return source->excerpts.length;
}

static int compare_heat(uint32_t a, uint32_t b, const void *context)
{
    const SourceFile *sources = context;
    return COMPARE(sources[b].ticks, sources[a].ticks);
}

void data_source_files(Json *data, const Report *report, const StringSet *files,
                       const LineTimes *lines)
{
    const char *const *paths = files->strings.items;
    size_t count = files->strings.count, budget = SOURCE_BUDGET;
    AUTO_FREE SourceFile *sources = allocate(count, sizeof *sources);
    FOR_EACH (line, lines) {
        ARRAY_PUSH(&sources[line->file].marked, line->line);
        sources[line->file].ticks += line->own + line->inlined + line->callees;
    }
    CLEANUP(sources_close) Sources checked = {0};
    if (!report->options->omits_source)
        sources_open(&checked, report);
    AUTO_FREE uint32_t *order = sorted_order(count, compare_heat, sources);
    for (size_t i = 0; i < count; i++)
        budget -= describe_file(&sources[order[i]], &checked, paths[order[i]], budget);

    AUTO_FREE const char **names = shorten_paths(paths, count);
    json_open(data, "files", '[');
    for (size_t i = 0; i < count; i++) {
        json_open(data, NULL, '{');
        if (sources[i].excerpts.length)
            json_insert(data, "excerpts", &sources[i].excerpts);
        json_text(data, "state", sources[i].state);
        json_text(data, "path", paths[i]);
        json_text(data, "name", names[i]);
        json_mark(data, "isSystem", is_system_source(paths[i]));
        json_close(data, '}');
        output_free(&sources[i].excerpts);
        ARRAY_FREE(&sources[i].marked);
    }
    json_close(data, ']');
}
