#include "report/export/parts.h"

#include "base/numbers.h"
#include "base/sort.h"

static int compare_frames(uint32_t left, uint32_t right, const void *frames)
{
    const FlameFrame *a = (const FlameFrame *)frames + left,
                     *b = (const FlameFrame *)frames + right;
    ORDER_BY(COMPARE(a->node, b->node));
    return COMPARE(b->self, a->self);
}

IndexArray frames_with_self_time(const Flame *flame)
{
    IndexArray frames = {0};
    for (uint32_t i = 0; i < flame->frames.count; i++)
        if (flame->frames.items[i].self > 0)
            ARRAY_PUSH(&frames, i);
    sort_indexes(frames.items, frames.count, compare_frames, flame->frames.items);
    return frames;
}
