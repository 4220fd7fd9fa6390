/* What the two ways of growing a call tree share. Only the flame files include this. */
#pragma once

#include "analysis/graph/flame.h"

typedef struct {
    Flame *flame;
    const Graph *graph;
    FlameLimits limits;
    /* By node: the self time that got no frame, and the frame that all of it lies within. */
    double *leftover;
    uint32_t *anchors;
} FlameGrowth;

/* Each adds frames with their self time below the root, and fills `leftover` and `anchors`. */
void flame_grow_from_stacks(FlameGrowth *growth);
void flame_grow_from_arcs(FlameGrowth *growth);

uint32_t flame_add_frame(Flame *flame, FrameKind kind, uint32_t node, uint32_t parent);
/* The deepest frame that holds both. `a` may be NO_INDEX, which gives `b`. */
uint32_t flame_common_frame(const Flame *flame, uint32_t a, uint32_t b);
