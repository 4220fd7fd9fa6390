/* The call tree of real stacks: the whole tree by function, and then its heaviest frames. */
#include "analysis/graph/flame_growth.h"

#include "base/numbers.h"
#include "base/sort.h"

static uint32_t child_frame(Flame *whole, PairMap *children, uint32_t parent, uint32_t function)
{
    uint32_t *child = pair_map_slot(children, parent, function);
    if (*child == NO_INDEX)
        *child = flame_add_frame(whole, FRAME_FUNCTION, function, parent);
    return *child;
}

static void build_whole_tree(Flame *whole, const Graph *graph)
{
    const Profile *profile = graph->profile;
    const Location *locations = profile->locations.items;
    CLEANUP(pair_map_free) PairMap children = {0};
    AUTO_FREE uint32_t *frame_of_stack = allocate(profile->stacks.count, sizeof *frame_of_stack);
    flame_add_frame(whole, FRAME_ROOT, NO_INDEX, NO_INDEX);
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const Stack *stack = &profile->stacks.items[i];
        uint32_t parent = stack->caller == NO_INDEX ? 0 : frame_of_stack[stack->caller];
        frame_of_stack[i] =
            child_frame(whole, &children, parent, locations[stack->location].function);
    }
    FOR_EACH (sample, &profile->samples) {
        uint32_t parent = sample->stack == NO_INDEX ? 0 : frame_of_stack[sample->stack];
        uint32_t frame =
            child_frame(whole, &children, parent, locations[sample->location].function);
        whole->frames.items[frame].self += graph_sample_ticks(graph, sample);
    }
    for (size_t i = whole->frames.count; i-- > 1;) {
        FlameFrame *frame = &whole->frames.items[i];
        frame->total += frame->self;
        whole->frames.items[frame->parent].total += frame->total;
    }
}

static int compare_weights(uint32_t a, uint32_t b, const void *frames)
{
    return COMPARE(((const FlameFrame *)frames)[b].total, ((const FlameFrame *)frames)[a].total);
}

void flame_grow_from_stacks(FlameGrowth *growth)
{
    CLEANUP(flame_free) Flame whole = {0};
    build_whole_tree(&whole, growth->graph);
    Flame *flame = growth->flame;
    size_t count = whole.frames.count;

    /* For each frame of the whole tree, its copy or else that of its nearest kept caller. */
    AUTO_FREE uint32_t *kept = allocate(count, sizeof *kept);
    AUTO_FREE uint32_t *order = sorted_order(count - 1, compare_weights, whole.frames.items + 1);
    for (size_t i = 0; i + 1 < count; i++) {
        uint32_t at = order[i] + 1;
        const FlameFrame *frame = &whole.frames.items[at];
        kept[at] = kept[frame->parent];
        if (flame->frames.count < growth->limits.frames && frame->depth <= growth->limits.depth) {
            kept[at] = flame_add_frame(flame, FRAME_FUNCTION, frame->node, kept[at]);
            ARRAY_LAST(&flame->frames)->self = frame->self;
        } else if (frame->self > 0) {
            uint32_t *anchor = &growth->anchors[frame->node];
            *anchor = flame_common_frame(flame, *anchor, kept[at]);
            growth->leftover[frame->node] += frame->self;
        }
    }
}
