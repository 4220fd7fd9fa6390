/* The flat profile. */
#include "report/gprof/text.h"

#include <math.h>
#include <stdio.h>

#include "base/numbers.h"
#include "base/sort.h"

enum { LONG_NAME = 512 };

typedef struct {
    char prefix;
    double scale;
} Multiple;

typedef struct {
    const GprofText *text;
    IndexArray nodes;
    uint64_t *cumulative_weights;
    Multiple per_call;
} Flat;

static void flat_free(Flat *flat)
{
    ARRAY_FREE(&flat->nodes);
    free(flat->cumulative_weights);
}

/* Lists the rows by time downwards, then calls downwards, then name. */
static void choose_rows(Flat *flat)
{
    const Graph *graph = flat->text->graph;
    size_t count = graph->first_cycle;
    AUTO_FREE uint32_t *by_name = allocate_indexes(count);
    AUTO_FREE uint64_t *keys = reallocate(NULL, count, 2 * sizeof *keys);
    uint64_t *call_keys = keys, *tick_keys = keys + count;
    for (uint32_t i = 0; i < count; i++) {
        const Node *node = &graph->nodes.items[i];
        if (node->is_in_flat &&
            (node->self > 0 || node->calls || flat->text->options->shows_unused))
            by_name[node->name_order] = i;
        call_keys[i] = ~node->calls;
        tick_keys[i] = ~node->weight;
    }
    for (size_t i = 0; i < count; i++)
        if (by_name[i] != NO_INDEX)
            ARRAY_PUSH(&flat->nodes, by_name[i]);
    sort_by_keys(flat->nodes.items, flat->nodes.count, call_keys);
    sort_by_keys(flat->nodes.items, flat->nodes.count, tick_keys);
    flat->cumulative_weights = allocate(flat->nodes.count, sizeof(uint64_t));
    uint64_t ticks = 0;
    for (size_t row = 0; row < flat->nodes.count; row++)
        flat->cumulative_weights[row] = ticks += ~tick_keys[flat->nodes.items[row]];
}

/* The prefix that brings the longest time per call into [1, 1000). */
static Multiple per_call_multiple(const GprofText *text)
{
    static const Multiple multiples[] = {{'T', 1e-12}, {'G', 1e-9}, {'M', 1e-6}, {'K', 1e-3},
                                         {' ', 1},     {'m', 1e3},  {'u', 1e6},  {'n', 1e9},
                                         {'p', 1e12},  {'f', 1e15}, {'a', 1e18}};
    if (text->options->is_traditional)
        return (Multiple){'m', 1e3};
    /* GNU's "Ts/call" stays for a gmon.out that has no calls. */
    if (text->graph->is_measured && !text->graph->profile->calls.count)
        return (Multiple){' ', 1};
    double longest = 0;
    for (size_t i = 0; i < text->graph->first_cycle; i++) {
        const Node *node = &text->graph->nodes.items[i];
        if (node->calls)
            longest = fmax(longest, (node->self + node->children) / (double)node->calls);
    }
    longest = graph_time(text->graph, longest);
    size_t chosen = 0;
    while (longest > 0 && chosen + 1 < LENGTH_OF(multiples) &&
           longest * multiples[chosen].scale < 1)
        chosen++;
    return multiples[chosen];
}

static void put_heading(const Flat *flat, Output *out)
{
    const GprofText *text = flat->text;
    const Profile *profile = text->graph->profile;
    if (text->options->is_traditional)
        put_granularity(text, text->graph->total, "accumulated", out);
    else
        put_format(out, "Flat profile:\n\nEach sample counts as %g %s.\n", 1 / profile->metric.rate,
                   profile->metric.unit);
    if (text->graph->total == 0 && !text->options->is_traditional)
        put_text(out, " no time accumulated\n\n");
    char per_call[16];
    snprintf(per_call, sizeof per_call, "%c%c/call", flat->per_call.prefix, profile->metric.letter);
    put_text(out, "  %   cumulative   self              self     total           \n");
    put_format(out, " time %9.9s  %8.8s    calls %8s %8s  name    \n", profile->metric.unit,
               profile->metric.unit, per_call, per_call);
}

static void put_column(Output *out, double value, int width)
{
    put_char(out, ' ');
    put_fixed(out, value, width, 2);
}

/* Sorted rows visit memory at random, so the next ones are asked for early. */
static void prefetch_row(const Flat *flat, size_t row)
{
    if (row + 12 >= flat->nodes.count)
        return;
    const Graph *graph = flat->text->graph;
    const Node *nodes = graph->nodes.items;
    const uint32_t *next = flat->nodes.items + row;
    prefetch_bytes(&nodes[next[12]], sizeof *nodes);
    prefetch(&node_function(graph, &nodes[next[8]])->name);
    prefetch_bytes(node_function(graph, &nodes[next[4]])->name, LONG_NAME);
}

static void put_row(const void *context, size_t row, Output *out)
{
    const Flat *flat = context;
    const GprofText *text = flat->text;
    const Graph *graph = text->graph;
    uint32_t index = flat->nodes.items[row];
    const Node *node = &graph->nodes.items[index];
    bool is_traditional = text->options->is_traditional;
    prefetch_row(flat, row);
    double share = graph->total > 0 ? 100 * node->self / graph->total : 0;
    put_fixed(out, share, is_traditional ? 5 : 6, is_traditional ? 1 : 2);
    put_column(
        out, graph_time(graph, (double)flat->cumulative_weights[row] / graph->profile->metric.tick),
        is_traditional ? 10 : 9);
    put_column(out, graph_time(graph, node->self), 8);
    if (node->calls) {
        double scale = flat->per_call.scale, calls = (double)node->calls;
        put_char(out, ' ');
        put_unsigned(out, node->calls, 8);
        put_column(out, graph_time(graph, scale * node->self) / calls, 8);
        if (graph->edges.count)
            put_column(out, graph_time(graph, scale * (node->self + node->children)) / calls, 8);
        else /* A saved flat profile has the calls but not who made them. */
            put_repeated(out, ' ', 9);
    }
    put_repeated(out, ' ', node->calls ? 2 : 29);
    CLEANUP(arena_free) Arena scratch = {0};
    if (is_traditional)
        put_full_name(text, index, out);
    else
        put_text(out, printed_name(text, node, &scratch));
    put_char(out, '\n');
}

void write_flat_profile(const GprofText *text, Output *out)
{
    CLEANUP(flat_free) Flat flat = {.text = text, .per_call = per_call_multiple(text)};
    choose_rows(&flat);
    if (!text->options->is_brief && text->options->is_traditional)
        explain_flat_profile(text, out);
    put_heading(&flat, out);
    put_rows(flat.nodes.count, put_row, &flat, out);
    if (!text->options->is_brief && !text->options->is_traditional)
        explain_flat_profile(text, out);
}
