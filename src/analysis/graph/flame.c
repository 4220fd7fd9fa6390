#include "analysis/graph/flame_growth.h"

#include "base/numbers.h"
#include "base/sort.h"

uint32_t flame_add_frame(Flame *flame, FrameKind kind, uint32_t node, uint32_t parent)
{
    uint32_t depth = parent == NO_INDEX ? 0 : flame->frames.items[parent].depth + 1;
    ARRAY_PUSH(&flame->frames,
               (FlameFrame){.kind = kind, .node = node, .parent = parent, .depth = depth});
    return (uint32_t)flame->frames.count - 1;
}

uint32_t flame_common_frame(const Flame *flame, uint32_t a, uint32_t b)
{
    while (a != NO_INDEX && a != b) {
        if (a > b)
            a = flame->frames.items[a].parent;
        else
            b = flame->frames.items[b].parent;
    }
    return b;
}

static void place_leftovers(const FlameGrowth *growth)
{
    Flame *flame = growth->flame;
    AUTO_FREE uint32_t *gaps = allocate_indexes(flame->frames.count);
    for (uint32_t node = 0; node < growth->graph->first_cycle; node++) {
        if (growth->leftover[node] <= 0)
            continue;
        uint32_t anchor = growth->anchors[node];
        if (gaps[anchor] == NO_INDEX)
            gaps[anchor] = flame_add_frame(flame, FRAME_GAP, NO_INDEX, anchor);
        uint32_t frame = flame_add_frame(flame, FRAME_FUNCTION, node, gaps[anchor]);
        flame->frames.items[frame].self = growth->leftover[node];
    }
}

static uint32_t *largest_first(const FlameFrame *frames, size_t count)
{
    uint32_t *order = identity_order(count);
    AUTO_FREE uint64_t *keys = allocate(count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = falling_key(frames[i].total);
    sort_by_keys(order, count, keys);
    return order;
}

/* Sums the totals, drops frames without time and puts the rest in order. */
static void arrange(Flame *flame)
{
    FlameFrame *frames = flame->frames.items;
    size_t count = flame->frames.count;
    AUTO_FREE uint32_t *sizes = allocate(count, sizeof *sizes);
    for (size_t i = count; i-- > 0;) {
        frames[i].total += frames[i].self;
        sizes[i] += !i || frames[i].total > 0;
        if (i) {
            frames[frames[i].parent].total += frames[i].total;
            sizes[frames[i].parent] += sizes[i];
        }
    }

    /* The sort is stable and no child outweighs its parent, so parents are placed first. */
    AUTO_FREE uint32_t *order = largest_first(frames, count);
    AUTO_FREE uint32_t *places = allocate(count, sizeof *places);
    AUTO_FREE uint32_t *filled = allocate(count, sizeof *filled);
    FlameFrame *arranged = allocate(sizes[0], sizeof *arranged);
    arranged[0] = frames[0];
    for (size_t i = 1; i < sizes[0]; i++) {
        uint32_t frame = order[i], parent = frames[frame].parent;
        places[frame] = places[parent] + 1 + filled[parent];
        filled[parent] += sizes[frame];
        arranged[places[frame]] = frames[frame];
        arranged[places[frame]].parent = places[parent];
    }
    free(frames);
    flame->frames.items = arranged;
    flame->frames.count = flame->frames.capacity = sizes[0];
}

static void grow(Flame *flame, const Graph *graph, FlameLimits limits)
{
    *flame = (Flame){.is_estimate = !graph->has_stacks};
    AUTO_FREE double *leftover = allocate(graph->nodes.count, sizeof *leftover);
    AUTO_FREE uint32_t *anchors = allocate_indexes(graph->nodes.count);
    FlameGrowth growth = {flame, graph, limits, leftover, anchors};
    flame_add_frame(flame, FRAME_ROOT, NO_INDEX, NO_INDEX);
    if (flame->is_estimate)
        flame_grow_from_arcs(&growth);
    else
        flame_grow_from_stacks(&growth);
    place_leftovers(&growth);
    arrange(flame);
}

/* Measured calls share a function out among its callers better than their counts do. */
static void grow_from_costs(Flame *flame, const Profile *profile, FlameLimits limits)
{
    Profile view = *profile;
    AUTO_FREE Call *calls = view.calls.items = allocate(profile->calls.count, sizeof *calls);
    for (size_t i = 0; i < profile->calls.count; i++)
        calls[i] = (Call){profile->calls.items[i].site, profile->calls.items[i].callee, 0};
    FOR_EACH (cost, &profile->call_costs)
        calls[cost->call].count += profile_weight(profile, cost->clock, cost->weight);
    view.has_call_costs = false;
    CLEANUP(graph_free) Graph graph;
    graph_build(&graph, &view, &(GraphOptions){0}, NULL);
    grow(flame, &graph, limits);
}

void flame_build(Flame *flame, const Graph *graph, FlameLimits limits)
{
    if (graph->is_measured && !graph->has_stacks)
        grow_from_costs(flame, graph->profile, limits);
    else
        grow(flame, graph, limits);
}

void flame_invert(Flame *flame)
{
    Flame inverted = {.is_estimate = flame->is_estimate};
    CLEANUP(pair_map_free) PairMap children = {0};
    flame_add_frame(&inverted, FRAME_ROOT, NO_INDEX, NO_INDEX);
    FOR_EACH (leaf, &flame->frames) {
        uint32_t at = 0;
        const FlameFrame *frame = leaf;
        for (; leaf->self > 0 && frame->depth; frame = &flame->frames.items[frame->parent]) {
            uint32_t *child = pair_map_slot(&children, at, frame->node);
            if (*child == NO_INDEX)
                *child = flame_add_frame(&inverted, frame->kind, frame->node, at);
            at = *child;
        }
        inverted.frames.items[at].self += leaf->self;
    }
    arrange(&inverted);
    flame_free(flame);
    *flame = inverted;
}

void flame_free(Flame *flame)
{
    ARRAY_FREE(&flame->frames);
}

const char *frame_name(const Graph *graph, const FlameFrame *frame)
{
    static const char *const names[] = {
        [FRAME_ROOT] = "<all>",
        [FRAME_CYCLE] = "<cycle>",
        [FRAME_GAP] = "<callers omitted>",
    };
    return frame->kind == FRAME_FUNCTION ? graph->profile->functions.items[frame->node].name
                                         : names[frame->kind];
}
