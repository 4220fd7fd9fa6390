/* A call tree of bounded size, for flame graphs and for exports that need stacks.
 *
 * It comes from real stacks where the graph is measured. Otherwise it is an estimate: a function's
 * time is split among its callers by call count, and the members of a cycle sit side by side under
 * one frame. Frames that are too thin or too deep are not lost: their time moves under a gap frame
 * within a caller that they share, so every function's self time is still all there. */
#pragma once

#include "analysis/graph/graph.h"

typedef enum {
    FRAME_ROOT,
    FRAME_FUNCTION,
    FRAME_CYCLE, /* Its children are the cycle's members. */
    FRAME_GAP,   /* Stands for any callers between its parent and its children. */
} FrameKind;

typedef struct {
    FrameKind kind;
    uint32_t node;   /* A function, or the graph's node of a cycle; otherwise NO_INDEX. */
    uint32_t parent; /* Always a lower index; NO_INDEX for the root. */
    uint32_t depth;  /* 0 for the root. */
    bool is_split;   /* It has several callers, and this one's part is a guess from call counts. */
    double self, total; /* In ticks, as the graph's times are. */
} FlameFrame;

typedef struct {
    /* The root, and then each frame before its children, which come largest first. */
    ARRAY(FlameFrame) frames;
    bool is_estimate;
} Flame;

/* Gaps add at most two frames for each function, and two levels. */
typedef struct {
    size_t frames;
    uint32_t depth;
} FlameLimits;

#define USUAL_FLAME_LIMITS ((FlameLimits){.frames = 20000, .depth = 128})

/* The graph must be by function. The root's total is the graph's. */
void flame_build(Flame *flame, const Graph *graph, FlameLimits limits);
/* Turns it over: the root's children are where the time was spent, and theirs are their callers. */
void flame_invert(Flame *flame);
void flame_free(Flame *flame);

/* The function's whole name, or else "<all>", "<cycle>" or "<callers omitted>". */
const char *frame_name(const Graph *graph, const FlameFrame *frame);
