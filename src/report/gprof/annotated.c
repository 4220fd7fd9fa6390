/* Annotated source: each file with its call and block counts in the margin. */
#include "report/gprof/text.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"
#include "report/source/text.h"

enum { MARGIN = 16, ARROW = 4 };

/* The counts of one source line, or of one file. */
typedef struct {
    const ExecutionCount *items;
    size_t count;
} CountRun;

typedef struct {
    CountRun counts;
    uint32_t number;
    uint64_t calls;
    bool starts_function, has_run;
} Line;

typedef ARRAY(Line) Lines;

/* main has no caller to count it, but its time or its own calls show that it ran. */
static bool shows_life(const Graph *graph, const ExecutionCount *item)
{
    if (item->count || item->is_block)
        return item->count;
    const Node *node = &graph->nodes.items[item->node];
    bool is_function = node->source == NO_INDEX;
    for (uint32_t at = item->node; at < graph->first_cycle; at++) {
        if (graph->nodes.items[at].function != node->function || (at > item->node && !is_function))
            break;
        IndexList outgoing = graph_outgoing(graph, at);
        for (size_t i = 0; i < outgoing.count; i++)
            if (graph->edges.items[outgoing.items[i]].count)
                return true;
        if (graph->nodes.items[at].weight)
            return true;
    }
    return false;
}

static Lines gather_lines(const Graph *graph, CountRun file)
{
    Lines lines = {0};
    FOR_EACH (item, &file) {
        if (!item->subject.line)
            continue;
        if (!lines.count || ARRAY_LAST(&lines)->number != item->subject.line)
            ARRAY_PUSH(&lines, (Line){.counts = {item, 0}, .number = item->subject.line});
        Line *line = ARRAY_LAST(&lines);
        line->counts.count++;
        line->calls += item->is_block ? 0 : item->count;
        line->starts_function |= graph->nodes.items[item->node].source == NO_INDEX;
        line->has_run |= shows_life(graph, item);
    }
    return lines;
}

typedef struct {
    Output text;
    uint64_t last, largest; /* `last` lives on from line to line, for --all-lines. */
} Margin;

static void add_to_margin(Margin *margin, uint64_t count)
{
    if (!margin->text.length || count != margin->last)
        put_format(&margin->text, "%s%" PRIu64, margin->text.length ? "," : "", count);
    margin->last = count;
    margin->largest = LARGER(margin->largest, count);
}

static void put_margin(const ReportOptions *options, const Line *line, Margin *margin, Output *out)
{
    margin->text.length = 0;
    margin->largest = 0;
    if (line && line->starts_function)
        add_to_margin(margin, line->calls);
    for (size_t i = 0; line && i < line->counts.count; i++)
        if (line->counts.items[i].is_block)
            add_to_margin(margin, line->counts.items[i].count);
    if (line && !margin->text.length && options->annotates_all_lines)
        add_to_margin(margin, margin->last);
    if (!margin->text.length)
        put_repeated(out, ' ', MARGIN);
    else
        put_format(out, "%*s -> ", MARGIN - ARROW,
                   margin->largest < options->least_count ? "#####" : output_text(&margin->text));
}

static void put_listing(const ReportOptions *options, const SourceText *source, const Lines *lines,
                        Output *out)
{
    Margin margin = {0};
    size_t next = 0;
    for (size_t number = 1; number <= source->lines.count; number++) {
        bool has_code = next < lines->count && lines->items[next].number == number;
        put_margin(options, has_code ? &lines->items[next++] : NULL, &margin, out);
        put_source_line(out, source->lines.items[number - 1]);
        if (number < source->lines.count || !source->ends_unfinished)
            put_char(out, '\n');
    }
    output_free(&margin.text);
}

static int compare_calls_downwards(const void *a, const void *b, UNUSED const void *context)
{
    return COMPARE(((const Line *)b)->calls, ((const Line *)a)->calls);
}

static void put_summary(const ReportOptions *options, Lines *lines, Output *out)
{
    ARRAY_SORT(lines, compare_calls_downwards, NULL);
    if (options->table_length)
        put_format(out, "\n\nTop %u Lines:\n\n     Line      Count\n\n", options->table_length);
    uint64_t total = 0;
    size_t executed = 0;
    FOR_EACH (line, lines) {
        if (line->calls && (size_t)(line - lines->items) < options->table_length)
            put_format(out, "%9" PRIu32 " %10" PRIu64 "\n", line->number, line->calls);
        total += line->calls;
        executed += line->has_run;
    }
    double count = (double)LARGER(lines->count, 1);
    put_format(out,
               "\nExecution Summary:\n\n%9zu   Executable lines in this file\n"
               "%9zu   Lines executed\n%9.2f   Percent of the file executed\n"
               "\n%9" PRIu64 "   Total number of line executions\n"
               "%9.2f   Average executions per line\n",
               lines->count, executed, 100 * (double)executed / count, total,
               (double)total / count);
}

typedef struct {
    const GprofText *text;
    Sources *sources;
    size_t files_written;
    StringSet separate_names;
} Listing;

/* Two sources may share a base name, and the second must not replace the first. */
static const char *separate_name(Listing *listing, const char *path, Arena *arena)
{
    const char *name = arena_format(arena, "%s-ann", path_base(path));
    for (unsigned copy = 2; string_set_find(&listing->separate_names, name) != NO_INDEX; copy++)
        name = arena_format(arena, "%s-%u-ann", path_base(path), copy);
    return string_set_intern(&listing->separate_names, name);
}

static bool annotate_file(Listing *listing, CountRun file, Output *out, Error *error)
{
    const GprofText *text = listing->text;
    const char *path = file.items->subject.file;
    AUTO_ARRAY Lines lines = gather_lines(text->graph, file);
    CLEANUP(source_text_close) SourceText source = {0};
    if (!lines.count || !source_text_open(&source, listing->sources, path))
        return true;
    CLEANUP(arena_free) Arena scratch = {0};
    CLEANUP(output_free) Output separate = {0};
    if (text->options->separates_files) {
        if (!output_to_file(&separate, separate_name(listing, path, &scratch), error))
            return false;
        out = &separate;
    } else {
        put_format(out, "%s*** File %s:\n", listing->files_written++ ? "\n\f\n" : "",
                   text_printable(&scratch, path));
    }
    put_listing(text->options, &source, &lines, out);
    put_summary(text->options, &lines, out);
    return !text->options->separates_files || output_finish(&separate, error);
}

static uint32_t first_node_of(const CountRun *file)
{
    uint32_t first = NO_INDEX;
    FOR_EACH (item, file)
        first = SMALLER(first, item->node);
    return first;
}

typedef struct {
    CountRun counts;
    uint32_t first_node;
} AnnotatedFile;

/* GNU gprof starts with the file that it met last. */
static int compare_files(const void *a, const void *b, UNUSED const void *context)
{
    return COMPARE(((const AnnotatedFile *)b)->first_node, ((const AnnotatedFile *)a)->first_node);
}

bool write_annotated_source(const GprofText *text, Output *out, Error *error)
{
    AUTO_ARRAY ExecutionCounts counts = collect_counts(text, &text->options->symspecs.annotated);
    AUTO_ARRAY ARRAY(AnnotatedFile) files = {0};
    for (size_t start = 0, end = 0; start < counts.count; start = end) {
        const char *path = counts.items[start].subject.file;
        bool is_wanted = text->options->shows_unused;
        for (; end < counts.count && counts.items[end].subject.file == path; end++)
            is_wanted |= counts.items[end].count > 0;
        CountRun run = {counts.items + start, end - start};
        if (path && is_wanted)
            ARRAY_PUSH(&files, (AnnotatedFile){run, first_node_of(&run)});
    }
    ARRAY_SORT(&files, compare_files, NULL);
    CLEANUP(sources_close) Sources sources;
    sources_open(&sources, text->report);
    Listing listing = {.text = text, .sources = &sources};
    bool is_written = true;
    FOR_EACH (file, &files)
        is_written = is_written && annotate_file(&listing, file->counts, out, error);
    string_set_free(&listing.separate_names);
    return is_written;
}
