/* The call tree of real stacks: the whole tree by function, and then its heaviest frames. */
#include "analysis/graph/flame_growth.h"

#include "base/numbers.h"
#include "base/sort.h"

enum { WEIGHT_CLASSES = 1 << 14 };

/* Most frames have one child, which is found without hashing. */
typedef struct {
    IndexArray first; /* By frame. */
    PairMap others;
} Children;

static void children_free(Children *children)
{
    ARRAY_FREE(&children->first);
    pair_map_free(&children->others);
}

static uint32_t child_frame(Flame *whole, Children *children, uint32_t parent, uint32_t function)
{
    while (children->first.count <= parent)
        ARRAY_PUSH(&children->first, NO_INDEX);
    uint32_t *child = &children->first.items[parent];
    if (*child != NO_INDEX && whole->frames.items[*child].node != function)
        child = pair_map_slot(&children->others, parent, function);
    if (*child == NO_INDEX)
        *child = flame_add_frame(whole, FRAME_FUNCTION, function, parent);
    return *child;
}

static void build_whole_tree(Flame *whole, const Graph *graph)
{
    const Profile *profile = graph->profile;
    const Location *locations = profile->locations.items;
    CLEANUP(children_free) Children children = {0};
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

/* Rises with the total, in steps of an eighth or less. */
static uint32_t weight_class(const FlameFrame *frame)
{
    uint64_t bits;
    memcpy(&bits, &frame->total, sizeof bits);
    return (uint32_t)(bits >> 49) % WEIGHT_CLASSES;
}

/* All but the root, and callers first. Only those that compete for a place are sorted. */
static uint32_t *heaviest_first(const Flame *whole, FlameLimits limits)
{
    const FlameFrame *frames = whole->frames.items;
    uint32_t count = (uint32_t)whole->frames.count, least = WEIGHT_CLASSES, heavy = 0;
    AUTO_FREE uint32_t *sizes = allocate(WEIGHT_CLASSES, sizeof *sizes);
    for (uint32_t i = 1; i < count; i++)
        sizes[weight_class(&frames[i])] += frames[i].depth <= limits.depth;
    for (size_t taken = 0; count > limits.frames && least && taken < limits.frames;)
        taken += sizes[--least];
    uint32_t *order = allocate(count, sizeof *order);
    for (uint32_t i = 1; i < count; i++)
        if (weight_class(&frames[i]) >= least)
            order[heavy++] = i;
    sort_indexes(order, heavy, compare_weights, frames);
    for (uint32_t i = 1; i < count; i++)
        if (weight_class(&frames[i]) < least)
            order[heavy++] = i;
    return order;
}

void flame_grow_from_stacks(FlameGrowth *growth)
{
    CLEANUP(flame_free) Flame whole = {0};
    build_whole_tree(&whole, growth->graph);
    Flame *flame = growth->flame;
    size_t count = whole.frames.count;

    /* For each frame of the whole tree, its copy or else that of its nearest kept caller. */
    AUTO_FREE uint32_t *kept = allocate(count, sizeof *kept);
    AUTO_FREE uint32_t *order = heaviest_first(&whole, growth->limits);
    for (size_t i = 0; i + 1 < count; i++) {
        uint32_t at = order[i];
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
