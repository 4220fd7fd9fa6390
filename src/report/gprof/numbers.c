/* The order and the numbers of the call graph's entries. */
#include "report/gprof/text.h"

#include "base/numbers.h"
#include "base/sort.h"

/* What entries are sorted by. */
typedef struct {
    double time;
    uint64_t calls;
    uint32_t name_order;
    bool is_cycle, has_underscore;
} EntryKey;

/* By time downwards, then cycles in their own order, then no leading underscore, then calls
 * downwards, then name. */
static uint32_t *order_entries(const EntryKey *entries, size_t count)
{
    uint32_t *order = identity_order(count);
    AUTO_FREE uint64_t *keys = reallocate(NULL, count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = entries[i].is_cycle ? i : entries[i].name_order;
    sort_by_keys(order, count, keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = entries[i].is_cycle ? UINT64_MAX : ~entries[i].calls;
    sort_by_keys(order, count, keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = entries[i].is_cycle ? 0 : 1 + entries[i].has_underscore;
    sort_by_keys(order, count, keys);
    for (size_t i = 0; i < count; i++) { /* The bits of positive doubles compare as they do. */
        memcpy(&keys[i], &entries[i].time, sizeof *keys);
        keys[i] = ~keys[i];
    }
    sort_by_keys(order, count, keys);
    return order;
}

static EntryKey *entry_keys(const Graph *graph)
{
    EntryKey *keys = allocate(graph->nodes.count, sizeof *keys);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const Node *node = &graph->nodes.items[i];
        keys[i] = (EntryKey){.time = node->counted_self + node->counted_children,
                             .calls = node->calls,
                             .name_order = node->name_order,
                             .is_cycle = i >= graph->first_cycle,
                             .has_underscore = *node_subject(graph, node).symbol == '_'};
    }
    return keys;
}

/* The unused functions that a snapshot left out. They would have had entry numbers too. */
typedef struct {
    uint32_t *before; /* How many sort before each of the program's functions. */
    uint32_t plain;   /* How many have no leading underscore. */
} Omitted;

static int compare_symbol_ranks(uint32_t a, uint32_t b, const void *functions)
{
    return COMPARE(((const Function *)functions)[a].symbol_rank,
                   ((const Function *)functions)[b].symbol_rank);
}

static Omitted count_omitted(const Profile *profile)
{
    Omitted omitted = {allocate(profile->functions.count, sizeof(uint32_t)), 0};
    AUTO_ARRAY IndexArray ranked = {0};
    uint32_t present = 0, plain = 0;
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        const Function *function = &profile->functions.items[i];
        if (function->module != 0 || function->is_invented)
            continue;
        present++;
        if (function->symbol_rank) {
            plain += *function->symbol != '_';
            ARRAY_PUSH(&ranked, i);
        }
    }
    if (!present || present >= profile->modules.items[0].symbol_count)
        return omitted;
    sort_indexes(ranked.items, ranked.count, compare_symbol_ranks, profile->functions.items);
    for (uint32_t i = 0; i < ranked.count; i++) {
        uint32_t rank = profile->functions.items[ranked.items[i]].symbol_rank;
        omitted.before[ranked.items[i]] = rank > i ? rank - i - 1 : 0;
    }
    uint32_t all_plain = profile->modules.items[0].plain_symbol_count;
    omitted.plain = all_plain > plain ? all_plain - plain : 0;
    return omitted;
}

static uint32_t omitted_before(const Omitted *omitted, const Node *node, const EntryKey *key)
{
    if (key->time > 0 || key->is_cycle)
        return 0;
    if (key->calls)
        return key->has_underscore ? omitted->plain : 0;
    return omitted->before[node->function];
}

/* Lines sort by the names of inlined functions, which a snapshot cannot place among the unused
 * functions that it left out. So among lines those take no numbers. */
static void number_lines(GprofText *text)
{
    const Graph *graph = text->graph;
    uint32_t latest = 0;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const Node *node = &graph->nodes.items[text->order[i]];
        latest += text->options->shows_unused || node_function(graph, node)->is_used;
        text->numbers[text->order[i]] = latest;
    }
}

void number_entries(GprofText *text)
{
    const Graph *graph = text->graph;
    AUTO_FREE EntryKey *keys = entry_keys(graph);
    text->order = order_entries(keys, graph->nodes.count);
    text->numbers = allocate(graph->nodes.count, sizeof *text->numbers);
    if (graph->first_cycle > graph->profile->functions.count) {
        number_lines(text);
        return;
    }
    Omitted omitted = count_omitted(graph->profile);
    uint32_t skipped = 0;
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        uint32_t node = text->order[i];
        uint32_t before = omitted_before(&omitted, &graph->nodes.items[node], &keys[node]);
        skipped = LARGER(skipped, before);
        text->numbers[node] = i + 1 + skipped;
    }
    free(omitted.before);
}
