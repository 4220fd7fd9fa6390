/* The index of the call graph, by name. */
#include "report/gprof/text.h"

enum { COLUMNS = 3 };

typedef struct {
    const GprofText *text;
    IndexArray nodes;
    size_t rows;
} Index;

static void put_cell_name(const GprofText *text, uint32_t index, Output *out)
{
    const Graph *graph = text->graph;
    if (index >= graph->first_cycle)
        put_format(out, "<cycle %zu>", index - graph->first_cycle + 1);
    else
        put_bytes(out, text->names[index].data, text->names[index].size);
}

static void put_traditional_cell(const GprofText *text, uint32_t index, Output *out)
{
    CLEANUP(output_free) Output name = {0};
    char tag[LONGEST_TAG];
    format_tag(text, index, tag);
    put_cell_name(text, index, &name);
    put_format(out, "%6.6s %-19.19s", tag, output_text(&name));
}

/* Returns the columns used so far. As in GNU gprof, the spaces around a tag are not counted. */
static size_t put_cell(const GprofText *text, uint32_t index, size_t tag_end, size_t used,
                       Output *out)
{
    const Graph *graph = text->graph;
    char tag[LONGEST_TAG];
    used += format_tag(text, index, tag);
    size_t padding = used < tag_end ? tag_end - used : 0;
    put_repeated(out, ' ', padding + 1);
    put_text(out, tag);
    put_char(out, ' ');
    size_t start = out->length;
    put_cell_name(text, index, out);
    const Function *function = node_function(graph, &graph->nodes.items[index]);
    if (index < graph->first_cycle && !graph->by_line && function->is_local && function->file) {
        put_text(out, " (");
        put_printable(out, gprof_file_name(text->options, function->file));
        put_char(out, ')');
    }
    return used + padding + out->length - start;
}

static void put_row(const void *context, size_t row, Output *out)
{
    const Index *index = context;
    const GprofText *text = index->text;
    size_t column_width = (text->options->index_width - 1) / COLUMNS, used = 0;
    for (size_t at = row, column = 0; at < index->nodes.count; at += index->rows, column++) {
        if (text->options->is_traditional)
            put_traditional_cell(text, index->nodes.items[at], out);
        else
            used = put_cell(text, index->nodes.items[at], column * column_width + 5, used, out);
    }
    put_char(out, '\n');
}

void write_index(const GprofText *text, Output *out)
{
    const Graph *graph = text->graph;
    AUTO_FREE uint32_t *by_name = allocate(graph->nodes.count, sizeof *by_name);
    for (uint32_t i = 0; i < graph->nodes.count; i++)
        by_name[i < graph->first_cycle ? graph->nodes.items[i].name_order : i] = i;
    AUTO_ARRAY IndexArray listed = {0};
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const Node *node = &graph->nodes.items[by_name[i]];
        bool is_measured_caller = graph->is_measured && node->children > 0;
        if (function_is_unknown_caller(node_function(graph, node)))
            continue;
        if (i >= graph->first_cycle || text->options->shows_unused || node->calls ||
            node->self > 0 || is_measured_caller)
            ARRAY_PUSH(&listed, by_name[i]);
    }
    put_text(out, "\f\nIndex by function name\n\n");
    Index index = {text, listed, (listed.count + COLUMNS - 1) / COLUMNS};
    put_rows(index.rows, put_row, &index, out);
}
