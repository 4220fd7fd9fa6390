#include "report/html/bounds.h"

#include "base/numbers.h"

/* docs/html.md quotes these. */
enum { MOST_FRAMES = 2000000, MOST_CELLS = 1500000 };

/* What is given up for fewer cells, in turn: fine times, light stacks, all times, all stacks. */
static const struct {
    uint32_t slices;
    size_t frames;
} RETREATS[] = {{100, MOST_FRAMES}, {100, 20000}, {1, 20000}, {1, 0}};

static void join_steps(Paths *paths, TimeSteps *slices)
{
    slices->step *= 2;
    slices->count = (slices->count + 1) / 2;
    FOR_EACH (cell, &paths->cells)
        cell->slice /= 2;
    paths_arrange(paths);
}

static void bound(Paths *paths, TimeSteps *slices)
{
    paths_arrange(paths);
    size_t kept = paths->frames.count;
    while (paths->frames.count > MOST_FRAMES && kept)
        paths_prune(paths, kept = SMALLER(kept, MOST_FRAMES) * 2 / 3);
    for (size_t i = 0; i < LENGTH_OF(RETREATS); i++) {
        while (paths->cells.count > MOST_CELLS && slices->count > RETREATS[i].slices)
            join_steps(paths, slices);
        while (paths->cells.count > MOST_CELLS && kept > RETREATS[i].frames)
            paths_prune(paths, kept = LARGER(kept / 3, RETREATS[i].frames));
    }
}

static void add_frames(Json *data, const Paths *paths)
{
    AUTO_FREE uint32_t *depths = allocate(paths->frames.count, sizeof *depths);
    json_open(data, "frames", '{');
    json_open(data, "rise", '[');
    for (size_t i = 1; i < paths->frames.count; i++) {
        depths[i] = depths[paths->frames.items[i].parent] + 1;
        json_count(data, NULL, depths[i - 1] + 1 - depths[i]);
    }
    json_close(data, ']');
    json_open(data, "site", '[');
    for (size_t i = 1; i < paths->frames.count; i++)
        json_count(data, NULL, paths->frames.items[i].label);
    json_close(data, ']');
    json_close(data, '}');
}

/* Columns compress better than rows, and a browser parses them faster. */
static void add_cells(Json *data, const Paths *paths)
{
    static const char *const keys[] = {"advance", "kind", "track", "slice", "weight", "count"};
    json_open(data, "cells", '{');
    for (size_t i = 0; i < LENGTH_OF(keys); i++) {
        uint32_t previous = 0;
        json_open(data, keys[i], '[');
        FOR_EACH (cell, &paths->cells) {
            const double values[] = {cell->frame - previous, cell->kind, cell->track, cell->slice,
                                     cell->weight,           cell->count};
            json_rounded(data, NULL, values[i]);
            previous = cell->frame;
        }
        json_close(data, ']');
    }
    json_close(data, '}');
}

void data_paths(Json *data, Paths *paths, TimeSteps *slices)
{
    bound(paths, slices);
    add_frames(data, paths);
    add_cells(data, paths);
}
