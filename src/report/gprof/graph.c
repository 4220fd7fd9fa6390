/* The call graph. */
#include "report/gprof/text.h"

#include "base/numbers.h"
#include "base/sort.h"

typedef struct {
    const GprofText *text;
    IndexArray nodes;
} Entries;

/* Self calls weigh least, then calls within a cycle, then the rest by time. */
static int compare_weights(uint32_t left, uint32_t right, const void *context)
{
    const Graph *graph = context;
    const Edge *a = &graph->edges.items[left], *b = &graph->edges.items[right];
    ORDER_BY(COMPARE(b->caller == b->callee, a->caller == a->callee));
    ORDER_BY(COMPARE(graph_is_inner_edge(graph, b), graph_is_inner_edge(graph, a)));
    ORDER_BY(COMPARE(a->self + a->children, b->self + b->children));
    return COMPARE(a->count, b->count);
}

static int compare_weights_downwards(uint32_t a, uint32_t b, const void *graph)
{
    return compare_weights(b, a, graph);
}

static int compare_members(uint32_t left, uint32_t right, const void *context)
{
    const Graph *graph = context;
    const Node *a = &graph->nodes.items[left], *b = &graph->nodes.items[right];
    ORDER_BY(COMPARE(b->counted_self + b->counted_children, a->counted_self + a->counted_children));
    return COMPARE(b->calls + b->self_calls, a->calls + a->self_calls);
}

static void sort_into(IndexArray *sorted, IndexList list, CompareIndexes *compare,
                      const Graph *graph)
{
    sorted->count = 0;
    for (size_t i = 0; i < list.count; i++)
        ARRAY_PUSH(sorted, list.items[i]);
    sort_indexes(sorted->items, sorted->count, compare, graph);
}

/* How much wider the children column is in the traditional layout. */
static size_t widening(const GprofText *text)
{
    return text->options->is_traditional ? 4 : 0;
}

static void put_times(const GprofText *text, double self, double children, Output *out)
{
    put_char(out, ' ');
    put_fixed(out, graph_time(text->graph, self), 7, 2);
    put_char(out, ' ');
    put_fixed(out, graph_time(text->graph, children), 7 + (int)widening(text), 2);
    put_char(out, ' ');
}

/* Writes "count<sign>other" in 15 columns, or only the count if there is no sign. */
static void put_counts(uint64_t count, char sign, uint64_t other, Output *out)
{
    put_unsigned(out, count, 7);
    if (!sign) {
        put_repeated(out, ' ', 8);
        return;
    }
    put_char(out, sign);
    put_unsigned(out, other, -7);
}

static void put_calls(const Node *node, Output *out)
{
    put_counts(node->calls, node->self_calls ? '+' : '\0', node->self_calls, out);
}

static void put_indented_name(const GprofText *text, uint32_t node, Output *out)
{
    put_repeated(out, ' ', 5);
    put_full_name(text, node, out);
    put_char(out, '\n');
}

/* gprof2dot takes no line without a count, and divides the callee's time by the counts. */
static void put_samples(const Edge *edge, const Node *callee, bool is_inner, Output *out)
{
    enum { WIDTH = 18 };
    size_t start = out->length;
    if (is_inner)
        put_format(out, "%7d counted", 0);
    else
        put_format(out, "%7.0f/%.0f hits", edge->self + edge->children,
                   callee->counted_self + callee->counted_children);
    put_repeated(out, ' ', 2 + WIDTH - SMALLER(out->length - start, WIDTH));
}

static void put_edge(const GprofText *text, const Edge *edge, uint32_t named, Output *out)
{
    const Graph *graph = text->graph;
    const Node *callee = &graph->nodes.items[graph_group(graph, edge->callee)];
    bool is_inner = graph_is_inner_edge(graph, edge);
    put_repeated(out, ' ', is_inner ? 29 + widening(text) : 12);
    if (!is_inner)
        put_times(text, edge->self, edge->children, out);
    if (graph->is_measured && !edge->count && !callee->calls) {
        put_samples(edge, callee, is_inner, out);
        put_full_name(text, named, out);
        put_char(out, '\n');
        return;
    }
    put_counts(edge->count, is_inner ? '\0' : '/', callee->calls, out);
    put_indented_name(text, named, out);
}

/* The start of an entry's own line, up to its counts. */
static void put_primary_times(const GprofText *text, uint32_t index, Output *out)
{
    const Node *node = &text->graph->nodes.items[index];
    char tag[LONGEST_TAG];
    size_t length = format_tag(text, index, tag);
    length = SMALLER(length, 6);
    put_bytes(out, tag, length);
    put_repeated(out, ' ', 7 - length);
    double total = text->graph->counted_total > 0 ? text->graph->counted_total : 1;
    put_fixed(out, 100 * (node->counted_self + node->counted_children) / total, 5, 1);
    put_times(text, node->counted_self, node->counted_children, out);
}

/* An entry's relatives lie all over memory. Asking for them together overlaps the waits. */
static void prefetch_relatives(const GprofText *text, IndexList edges, uint32_t index,
                               bool of_names)
{
    for (size_t i = 0; i < edges.count; i++) {
        const Edge *edge = &text->graph->edges.items[edges.items[i]];
        uint32_t other = edge->caller == index ? edge->callee : edge->caller;
        const Node *node = &text->graph->nodes.items[other];
        if (of_names) {
            prefetch_bytes(text->names[other].data, text->names[other].size);
        } else {
            prefetch(node);
            prefetch(&text->names[other]);
            prefetch(&text->numbers[other]);
        }
    }
}

static void prefetch_entries(const Entries *entries, size_t row)
{
    const Graph *graph = entries->text->graph;
    for (size_t ahead = 1; ahead <= 4 && row + ahead < entries->nodes.count; ahead++) {
        uint32_t node = entries->nodes.items[row + ahead];
        if (node >= graph->first_cycle)
            continue;
        if (ahead == 4) {
            prefetch(&graph->incoming.starts[node]);
            prefetch(&graph->outgoing.starts[node]);
            continue;
        }
        IndexList lists[] = {graph_incoming(graph, node), graph_outgoing(graph, node)};
        for (size_t side = 0; side < LENGTH_OF(lists); side++) {
            if (ahead < 3)
                prefetch_relatives(entries->text, lists[side], node, ahead == 1);
            for (size_t i = 0; ahead == 3 && i < lists[side].count; i++)
                prefetch(&graph->edges.items[lists[side].items[i]]);
        }
    }
}

static void put_function_entry(const GprofText *text, uint32_t index, Output *out)
{
    const Graph *graph = text->graph;
    const Node *node = &graph->nodes.items[index];
    const Edge *edges = graph->edges.items;
    AUTO_ARRAY IndexArray sorted = {0};
    sort_into(&sorted, graph_incoming(graph, index), compare_weights, graph);
    FOR_EACH (edge, &sorted)
        put_edge(text, &edges[*edge], edges[*edge].caller, out);
    if (!sorted.count) {
        put_repeated(out, ' ', 49 + widening(text));
        put_text(out, "<spontaneous>\n");
    }
    put_primary_times(text, index, out);
    if (node->calls || node->self_calls)
        put_calls(node, out);
    put_repeated(out, ' ', node->calls || node->self_calls ? 1 : 16);
    put_full_name(text, index, out);
    put_char(out, '\n');
    sort_into(&sorted, graph_outgoing(graph, index), compare_weights_downwards, graph);
    FOR_EACH (edge, &sorted)
        put_edge(text, &edges[*edge], edges[*edge].callee, out);
}

static void put_cycle_entry(const GprofText *text, uint32_t index, Output *out)
{
    const Graph *graph = text->graph;
    put_primary_times(text, index, out);
    put_calls(&graph->nodes.items[index], out);
    put_format(out, " <cycle %zu as a whole> [%u]\n", index - graph->first_cycle + 1,
               (unsigned)text->numbers[index]);
    AUTO_ARRAY IndexArray sorted = {0};
    sort_into(&sorted, graph_members(graph, index), compare_members, graph);
    FOR_EACH (at, &sorted) {
        const Node *member = &graph->nodes.items[*at];
        put_repeated(out, ' ', 12);
        put_times(text, member->counted_self, member->counted_children, out);
        put_calls(member, out);
        put_indented_name(text, *at, out);
    }
}

static void end_entry(const GprofText *text, Output *out)
{
    put_repeated(out, '\n', text->options->is_traditional);
    put_repeated(out, '-', 47);
    put_repeated(out, '\n', 1 + text->options->is_traditional);
}

static void put_entry(const void *context, size_t row, Output *out)
{
    const Entries *entries = context;
    const GprofText *text = entries->text;
    uint32_t node = entries->nodes.items[row];
    prefetch_entries(entries, row);
    if (node >= text->graph->first_cycle)
        put_cycle_entry(text, node, out);
    else
        put_function_entry(text, node, out);
    end_entry(text, out);
}

static void put_ring_entries(const GprofText *text, Output *out)
{
    const Graph *graph = text->graph;
    size_t last = 0;
    for (size_t i = 0; graph->rings.count && i < graph->nodes.count; i++)
        if (text->options->shows_unused || node_function(graph, &graph->nodes.items[i])->is_used)
            last = LARGER(last, text->numbers[i]);
    for (size_t i = 1; i <= graph->rings.count; i++) {
        const Ring *ring = &graph->rings.items[i - 1];
        double self = SMALLER(ring->self, ring->total);
        put_format(out, "[%zu] %6.1f", last + i,
                   100 * ring->total / LARGER(graph->counted_total, 1));
        put_times(text, self, ring->total - self, out);
        put_format(out, "%15s <cycle %zu as a whole> [%zu]\n", "", i, last + i);
        end_entry(text, out);
    }
}

/* By line, a function's calls are made by the nodes that follow its own. */
static bool makes_calls(const Graph *graph, uint32_t index)
{
    uint32_t function = graph->nodes.items[index].function;
    for (; index < graph->first_cycle && graph->nodes.items[index].function == function; index++)
        if (graph_outgoing(graph, index).count)
            return true;
    return false;
}

static bool has_entry(const GprofText *text, uint32_t index)
{
    const Graph *graph = text->graph;
    const Node *node = &graph->nodes.items[index];
    bool is_cycle = index >= graph->first_cycle;
    if (!node->is_shown || (is_cycle && graph->by_line) || node->source != NO_INDEX)
        return false;
    return text->options->shows_unused || node->calls || node->self_calls ||
           node->counted_self + node->counted_children > 0 ||
           (!is_cycle && makes_calls(graph, index));
}

static void put_heading(const GprofText *text, Output *out)
{
    const ReportOptions *options = text->options;
    if (!options->is_traditional)
        put_text(out, options->is_brief ? "\t\t\tCall graph\n\n"
                                        : "\t\t     Call graph (explanation follows)\n\n");
    put_granularity(text, text->graph->counted_total, "propagated", out);
    if (options->is_traditional)
        put_text(out, "                                  called/total       parents \n"
                      "index  %time    self descendants  called+self    name    \tindex\n"
                      "                                  called/total       children\n\n");
    else
        put_text(out, "index % time    self  children    called     name\n");
}

void write_call_graph(const GprofText *text, Output *out)
{
    AUTO_ARRAY IndexArray nodes = {0};
    for (size_t i = 0; i < text->graph->nodes.count; i++)
        if (has_entry(text, text->order[i]))
            ARRAY_PUSH(&nodes, text->order[i]);
    if (!text->options->is_brief && text->options->is_traditional)
        explain_call_graph(text, out);
    put_heading(text, out);
    put_rows(nodes.count, put_entry, &(Entries){text, nodes}, out);
    put_ring_entries(text, out);
    if (!text->options->is_brief && !text->options->is_traditional)
        explain_call_graph(text, out);
}
