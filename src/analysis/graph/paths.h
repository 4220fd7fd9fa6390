/* Call paths as a tree, with amounts that stay apart by kind, track and stretch of time. A page is
 * given this, so that it can select for itself. The user decides what labels and kinds stand for.
 */
#pragma once

#include "base/hash.h"

/* The label of a frame that stands for any callers between its parent and its children. */
enum { PATH_GAP = 0 };

typedef struct {
    uint32_t label;
    uint32_t parent; /* Always a lower index. Frame 0 is the root, and has neither. */
} PathFrame;

/* An amount that was spent in a frame itself. */
typedef struct {
    uint32_t frame, kind, track, slice;
    double weight, count;
} PathCell;

typedef ARRAY(PathCell) PathCells;

/* Empty and ready for use when zeroed. */
typedef struct {
    ARRAY(PathFrame) frames;
    PathCells cells;
    PairMap children;
} Paths;

/* Finds or adds the frame. */
uint32_t paths_child(Paths *paths, uint32_t parent, uint32_t label);

void paths_add(Paths *paths, PathCell cell);

/* Drops the frames with no amount and puts the rest in preorder. Cells that differ only in their
 * amounts become one, and come in order of frame. */
void paths_arrange(Paths *paths);

/* Keeps the `count` heaviest frames, giving every kind the same say. The cells of the others move
 * under a gap in their nearest kept caller, so each label keeps its own amounts. */
void paths_prune(Paths *paths, size_t count);

void paths_free(Paths *paths);
