/* The nodes of a graph: groups of locations. */
#include "analysis/graph/steps.h"

#include "base/numbers.h"
#include "base/sort.h"
#include "model/profile_names.h"

static Node function_node(const Profile *profile, uint32_t index)
{
    const Function *function = &profile->functions.items[index];
    return (Node){
        .function = index,
        .source = NO_INDEX,
        .address = function->address,
        .cycle = NO_INDEX,
        .has_counts = profile->counts_calls &&
                      profile->modules.items[function->module].counts_calls &&
                      !function_lacks_counts(function),
        .is_overhead = profile_is_overhead(profile, function),
    };
}

static bool is_first_line(const SourceLine *line, const Function *function)
{
    return !line->inlined && line->file == function->file && line->line == function->line;
}

/* One source line is one node, however many stretches of code and chains of inlining lead to it.
 * `lines` maps a line to its latest node, which is this function's if it comes after `entry`. */
static uint32_t line_node(Graph *graph, PairMap *lines, const Location *location, uint32_t source)
{
    const Profile *profile = graph->profile;
    uint32_t entry = graph->node_of_function[location->function];
    if (source == NO_INDEX)
        return entry;
    const SourceLine *line = &profile->sources.items[source];
    if (is_first_line(line, &profile->functions.items[location->function]))
        return entry;
    uint32_t *place = pair_map_slot(lines, (uintptr_t)line->inlined, (uintptr_t)line->file);
    if (*place == NO_INDEX)
        *place = source;
    /* No pointer is all ones, so this key cannot collide with one of the kind above. */
    uint32_t *node = pair_map_slot(lines, UINT64_MAX, (uint64_t)*place << 32 | line->line);
    if (*node == NO_INDEX || *node < entry) {
        Node added = graph->nodes.items[entry];
        added.source = source;
        added.address = location->line_start;
        *node = (uint32_t)graph->nodes.count;
        ARRAY_PUSH(&graph->nodes, added);
    }
    return *node;
}

static void order_names(Graph *graph)
{
    size_t count = graph->nodes.count;
    AUTO_FREE const char **symbols = allocate(count, sizeof *symbols);
    for (size_t i = 0; i < count; i++)
        symbols[i] = node_subject(graph, &graph->nodes.items[i]).symbol;
    AUTO_FREE uint32_t *order = sorted_text_order(symbols, count);
    for (uint32_t i = 0; i < count; i++)
        graph->nodes.items[order[i]].name_order = i;
}

void group_locations(Graph *graph, const GraphOptions *options)
{
    const Profile *profile = graph->profile;
    CLEANUP(pair_map_free) PairMap lines = {0};
    graph->node_of_function = allocate(profile->functions.count, sizeof(uint32_t));
    graph->node_of_location = allocate(profile->locations.count, sizeof(uint32_t));
    ARRAY_RESERVE(&graph->nodes, profile->functions.count + profile->functions.count / 16);
    size_t next = 0;
    for (uint32_t function = 0; function < profile->functions.count; function++) {
        if (function + 16 < profile->functions.count)
            prefetch(profile->functions.items[function + 16].symbol);
        graph->node_of_function[function] = (uint32_t)graph->nodes.count;
        ARRAY_PUSH(&graph->nodes, function_node(profile, function));
        for (; next < profile->locations.count; next++) {
            const Location *location = &profile->locations.items[next];
            if (location->function != function)
                break;
            uint32_t source = options->by_line ? choose_inlined_line(profile, location->source,
                                                                     options->inlined_line)
                                               : NO_INDEX;
            graph->node_of_location[next] = line_node(graph, &lines, location, source);
        }
    }
    graph->first_cycle = graph->nodes.count;
    order_names(graph);
}

Subject node_subject(const Graph *graph, const Node *node)
{
    Subject subject = function_subject(graph->profile, node->function);
    if (node->source == NO_INDEX)
        return subject;
    const SourceLine *line = &graph->profile->sources.items[node->source];
    if (line->inlined)
        subject = (Subject){.symbol = line->inlined, .name = line->name};
    subject.file = line->file;
    subject.line = line->line;
    return subject;
}
