/* Execution counts: one line for each function, line or basic block. */
#include "report/gprof/text.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"

static int compare_counts(const void *left, const void *right, UNUSED const void *context)
{
    const ExecutionCount *a = left, *b = right;
    ORDER_BY(text_compare(a->subject.file, b->subject.file));
    ORDER_BY(COMPARE(a->subject.line, b->subject.line));
    return COMPARE(a->node, b->node);
}

ExecutionCounts collect_counts(const GprofText *text, const SymspecLists *symspecs)
{
    const Graph *graph = text->graph;
    CLEANUP(selection_free)
    Selection selection =
        selection_make(symspecs, graph_subjects(graph), text->report->diagnostics);
    ExecutionCounts counts = {0};
    for (uint32_t i = 0; i < graph->first_cycle; i++) {
        const Node *node = &graph->nodes.items[i];
        bool is_idle_stub = node_function(graph, node)->is_invented && !node->calls;
        if (selection_has(&selection, i) && !is_idle_stub)
            ARRAY_PUSH(&counts, (ExecutionCount){i, false, node->address, node->calls,
                                                 node_subject(graph, node)});
    }
    FOR_EACH (block, &graph->profile->blocks) {
        uint32_t node = graph->node_of_location[block->location];
        if (graph->by_line && selection_has(&selection, node))
            ARRAY_PUSH(&counts,
                       (ExecutionCount){
                           node, true, graph->profile->locations.items[block->location].address,
                           block->count, node_subject(graph, &graph->nodes.items[node])});
    }
    ARRAY_SORT(&counts, compare_counts, NULL);
    return counts;
}

/* As in GNU gprof, those with no source keep their place in address order, around the others. */
static void put_counts_where(const GprofText *text, const ExecutionCounts *counts, bool has_file,
                             uint32_t first_node, uint32_t end_node, Output *out)
{
    FOR_EACH (item, counts) {
        if ((item->subject.file != NULL) != has_file || item->node < first_node ||
            item->node >= end_node || !(item->count || text->options->shows_unused))
            continue;
        put_printable(out, has_file ? item->subject.file : "<unknown>");
        put_format(out, ":%" PRIu32 ": (", item->subject.line);
        put_printable(out, item->subject.symbol);
        put_format(out, ":0x%" PRIx64 ") %" PRIu64 " executions\n", item->address, item->count);
    }
}

void write_execution_counts(const GprofText *text, Output *out)
{
    AUTO_ARRAY ExecutionCounts counts = collect_counts(text, &text->options->symspecs.counts);
    uint32_t first_with_file = NO_INDEX;
    FOR_EACH (item, &counts)
        if (item->subject.file)
            first_with_file = SMALLER(first_with_file, item->node);
    put_counts_where(text, &counts, false, 0, first_with_file, out);
    put_counts_where(text, &counts, true, 0, NO_INDEX, out);
    put_counts_where(text, &counts, false, first_with_file, NO_INDEX, out);
}
