#include "report/gprof/text.h"

#include <inttypes.h>
#include <math.h>

#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"

enum { ROWS_PER_BATCH = 256, NODES_PER_BATCH = 4096 };

const char *gprof_file_name(const ReportOptions *options, const char *path)
{
    return options->prints_paths ? path : path_base(path);
}

const char *printed_name(const GprofText *text, const Node *node, Arena *arena)
{
    Subject subject = node_subject(text->graph, node);
    const ReportOptions *options = text->options;
    const char *name =
        options->is_traditional ? text_printable(arena, subject.symbol) : subject.name;
    if (!subject.file || !(options->by_line || options->prints_file_names))
        return name;
    const char *file = text_printable(arena, gprof_file_name(options, subject.file));
    if (options->by_line && node->address != NO_ADDRESS)
        return arena_format(arena, "%s (%s:%" PRIu32 " @ %" PRIx64 ")", name, file, subject.line,
                            node->address);
    return arena_format(arena, "%s (%s:%" PRIu32 ")", name, file, subject.line);
}

static void name_batch(void *context, size_t start, size_t end, Arena *arena)
{
    const GprofText *text = context;
    const Graph *graph = text->graph;
    bool prints_edges = text->options->parts & PART_GRAPH;
    for (size_t i = start; i < end; i++) {
        const Node *node = &graph->nodes.items[i];
        bool is_printed = text->options->shows_unused || node->weight || node->calls ||
                          (prints_edges && node_function(graph, node)->is_used);
        const char *name = is_printed ? printed_name(text, node, arena) : "";
        text->names[i] = (Bytes){(const uint8_t *)name, strlen(name)};
    }
}

static void name_nodes(GprofText *text)
{
    size_t count = text->graph->first_cycle;
    text->names = allocate(count, sizeof *text->names);
    crew_finish(crew_start(&(Chores){count, NODES_PER_BATCH, text, name_batch, &text->arena}));
}

size_t format_tag(const GprofText *text, uint32_t node, char *tag)
{
    const char *brackets = text->graph->nodes.items[node].is_shown ? "[]" : "()";
    size_t length = 2;
    for (uint32_t rest = text->numbers[node]; rest; rest /= 10)
        length++;
    tag[0] = brackets[0];
    tag[length - 1] = brackets[1];
    tag[length] = '\0';
    char *digit = tag + length - 1;
    for (uint32_t rest = text->numbers[node]; rest; rest /= 10)
        *--digit = (char)('0' + rest % 10);
    return length;
}

void put_full_name(const GprofText *text, uint32_t node, Output *out)
{
    const Node *named = &text->graph->nodes.items[node];
    size_t cycle =
        named->cycle == NO_INDEX ? named->ring : named->cycle - text->graph->first_cycle + 1;
    put_bytes(out, text->names[node].data, text->names[node].size);
    if (cycle) {
        put_text(out, " <cycle ");
        put_unsigned(out, cycle, 0);
        put_char(out, '>');
    }
    put_char(out, ' ');
    size_t length = format_tag(text, node, output_room(out, LONGEST_TAG));
    out->length += length;
}

void put_granularity(const GprofText *text, double total, const char *outcome, Output *out)
{
    const Profile *profile = text->graph->profile;
    put_format(out, "\ngranularity: each sample hit covers %.0f byte(s)",
               fmax(profile->bin_width, 1));
    if (total > 0)
        put_format(out, " for %.2f%% of %.2f %s\n\n", 100 / total, graph_time(text->graph, total),
                   profile->metric.unit);
    else
        put_format(out, " no time %s\n\n", outcome);
}

typedef struct {
    size_t count;
    PutRow *put_row;
    const void *context;
    Output *out;
} Rows;

static void format_batch(void *context, size_t batch, void *buffer)
{
    const Rows *rows = context;
    size_t end = SMALLER((batch + 1) * ROWS_PER_BATCH, rows->count);
    for (size_t row = batch * ROWS_PER_BATCH; row < end; row++)
        rows->put_row(rows->context, row, buffer);
}

static bool write_batch(void *context, UNUSED size_t batch, void *buffer)
{
    Output *out = ((Rows *)context)->out;
    output_drain(out, buffer);
    return !out->failure;
}

static void free_batch(void *buffer)
{
    output_free(buffer);
}

void put_rows(size_t count, PutRow *put_row, const void *context, Output *out)
{
    pipeline_run(&(Pipeline){
        .count = (count + ROWS_PER_BATCH - 1) / ROWS_PER_BATCH,
        .context = &(Rows){count, put_row, context, out},
        .produce = format_batch,
        .consume = write_batch,
        .release = free_batch,
        .slot_size = sizeof(Output),
    });
}

LineDetail gprof_lines(const ReportOptions *options)
{
    if (options->by_line && (options->shows_unused || options->parts & PART_ANNOTATED))
        return LINES_OF_ALL_CODE;
    if (options->by_line || options->parts & PART_SOURCE)
        return LINES_OF_LOCATIONS;
    if (options->prints_file_names || options->prints_paths ||
        options->parts & (PART_COUNTS | PART_ANNOTATED | PART_FILE_ORDER))
        return LINES_OF_FUNCTIONS;
    /* Until the profiles are read, no parts may stand for the default ones. */
    return !options->parts || options->parts & PART_GRAPH ? LINES_OF_STATICS : LINES_NONE;
}

static void gprof_text_free(GprofText *text)
{
    free(text->order);
    free(text->numbers);
    free(text->names);
    arena_free(&text->arena);
}

/* A form feed goes before each part but the first. */
static bool start_part(const GprofText *text, GprofPart part, bool *is_first, Output *out)
{
    if (!(text->options->parts & part))
        return false;
    if (!*is_first)
        put_text(out, "\f\n");
    *is_first = false;
    return true;
}

bool gprof_write(const Report *report, Output *out, Error *error)
{
    const ReportOptions *options = report->options;
    CLEANUP(gprof_text_free)
    GprofText text = {.report = report, .graph = report->graph, .options = options};
    if (options->parts & PART_GRAPH || options->is_traditional)
        number_entries(&text);
    if (!asks_only_for_flat_profile(options))
        name_nodes(&text);
    if (diagnostics_find_gap(report->diagnostics, GAP_MISMATCH))
        put_text(out, MISMATCH_MARK "\n\n");
    bool is_first = !(options->parts & PART_FILE_INFO);
    if (options->is_traditional && start_part(&text, PART_GRAPH, &is_first, out))
        write_call_graph(&text, out);
    if (start_part(&text, PART_FLAT, &is_first, out))
        write_flat_profile(&text, out);
    if (!options->is_traditional && start_part(&text, PART_GRAPH, &is_first, out))
        write_call_graph(&text, out);
    if (options->parts & PART_GRAPH)
        write_index(&text, out);
    if (start_part(&text, PART_COUNTS, &is_first, out))
        write_execution_counts(&text, out);
    if (start_part(&text, PART_ANNOTATED, &is_first, out) &&
        !write_annotated_source(&text, out, error))
        return false;
    if (start_part(&text, PART_SOURCE, &is_first, out))
        write_hot_source(&text, out);
    if (options->parts & PART_FUNCTION_ORDER)
        write_function_order(&text, out);
    return !(options->parts & PART_FILE_ORDER) || write_file_order(&text, out, error);
}
