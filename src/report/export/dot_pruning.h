/* Chooses the part of a call graph that is worth drawing. */
#pragma once

#include "report/report.h"

typedef struct {
    uint32_t from, to; /* Positions in Drawing.nodes. */
    uint32_t edge;     /* The graph's edge into `to`. */
    bool is_indirect;  /* It passes through functions that are not drawn. */
} Arrow;

typedef struct {
    IndexArray nodes;
    ARRAY(Arrow) arrows;
    size_t candidates; /* How many functions --limit=0 would draw. */
} Drawing;

Drawing drawing_choose(const Report *report);
void drawing_free(Drawing *drawing);
