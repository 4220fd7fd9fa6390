#include "analysis/graph/paths.h"

#include "base/numbers.h"
#include "base/sort.h"

static void add_root(Paths *paths)
{
    if (!paths->frames.count)
        ARRAY_PUSH(&paths->frames, (PathFrame){NO_INDEX, NO_INDEX});
}

uint32_t paths_child(Paths *paths, uint32_t parent, uint32_t label)
{
    add_root(paths);
    uint32_t *child = pair_map_slot(&paths->children, parent, label);
    if (*child == NO_INDEX) {
        *child = (uint32_t)paths->frames.count;
        ARRAY_PUSH(&paths->frames, (PathFrame){label, parent});
    }
    return *child;
}

static bool differ_only_in_amount(const PathCell *a, const PathCell *b)
{
    return a->frame == b->frame && a->kind == b->kind && a->track == b->track &&
           a->slice == b->slice;
}

void paths_add(Paths *paths, PathCell cell)
{
    PathCell *last = paths->cells.count ? ARRAY_LAST(&paths->cells) : NULL;
    if (last && differ_only_in_amount(last, &cell)) {
        last->weight += cell.weight;
        last->count += cell.count;
    } else {
        ARRAY_PUSH(&paths->cells, cell);
    }
}

static uint32_t *cell_order(const PathCell *cells, size_t count)
{
    uint32_t *order = identity_order(count);
    AUTO_FREE uint64_t *keys = allocate(count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint64_t)cells[i].track << 32 | cells[i].slice;
    sort_by_keys(order, count, keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint64_t)cells[i].frame << 32 | cells[i].kind;
    sort_by_keys(order, count, keys);
    return order;
}

static void merge_cells(Paths *paths)
{
    AUTO_FREE PathCell *cells = paths->cells.items;
    size_t count = paths->cells.count;
    AUTO_FREE uint32_t *order = cell_order(cells, count);
    paths->cells = (PathCells){0};
    for (size_t i = 0; i < count; i++)
        paths_add(paths, cells[order[i]]);
}

/* Returns how many frames with an amount each subtree has, counting the root in any case. */
static uint32_t *subtree_sizes(const Paths *paths)
{
    uint32_t *sizes = allocate(paths->frames.count, sizeof *sizes);
    AUTO_FREE bool *has_cell = allocate(paths->frames.count, sizeof *has_cell);
    FOR_EACH (cell, &paths->cells)
        has_cell[cell->frame] = true;
    for (size_t i = paths->frames.count; i-- > 1;) {
        sizes[i] += sizes[i] || has_cell[i];
        sizes[paths->frames.items[i].parent] += sizes[i];
    }
    sizes[0]++;
    return sizes;
}

void paths_arrange(Paths *paths)
{
    add_root(paths);
    pair_map_free(&paths->children);
    AUTO_FREE PathFrame *frames = paths->frames.items;
    AUTO_FREE uint32_t *sizes = subtree_sizes(paths);
    AUTO_FREE uint32_t *places = allocate(paths->frames.count, sizeof *places);
    AUTO_FREE uint32_t *filled = allocate(paths->frames.count, sizeof *filled);
    PathFrame *arranged = allocate(sizes[0], sizeof *arranged);
    arranged[0] = frames[0];
    for (size_t i = 1; i < paths->frames.count; i++) {
        uint32_t parent = frames[i].parent;
        if (!sizes[i])
            continue;
        places[i] = places[parent] + 1 + filled[parent];
        filled[parent] += sizes[i];
        arranged[places[i]] = (PathFrame){frames[i].label, places[parent]};
    }
    paths->frames.items = arranged;
    paths->frames.count = paths->frames.capacity = sizes[0];
    FOR_EACH (cell, &paths->cells)
        cell->frame = places[cell->frame];
    merge_cells(paths);
}

/* Returns each frame's share of each kind, with its callees, summed over the kinds. */
static double *frame_shares(const Paths *paths)
{
    size_t kinds = 0;
    FOR_EACH (cell, &paths->cells)
        kinds = LARGER(kinds, (size_t)cell->kind + 1);
    AUTO_FREE double *wholes = allocate(kinds, sizeof *wholes);
    FOR_EACH (cell, &paths->cells)
        wholes[cell->kind] += cell->weight;
    double *shares = allocate(paths->frames.count, sizeof *shares);
    FOR_EACH (cell, &paths->cells)
        shares[cell->frame] += cell->weight > 0 ? cell->weight / wholes[cell->kind] : 0;
    for (size_t i = paths->frames.count; i-- > 1;)
        shares[paths->frames.items[i].parent] += shares[i];
    return shares;
}

static int compare_shares(uint32_t a, uint32_t b, const void *shares)
{
    return COMPARE(((const double *)shares)[b], ((const double *)shares)[a]);
}

/* The sort is stable and no child outweighs its parent, so parents are chosen first. */
static bool *choose_heaviest(const Paths *paths, size_t count)
{
    AUTO_FREE double *shares = frame_shares(paths);
    AUTO_FREE uint32_t *order = sorted_order(paths->frames.count, compare_shares, shares);
    bool *stays = allocate(paths->frames.count, sizeof *stays);
    stays[0] = true;
    for (size_t i = 1; i < paths->frames.count && count; i++) {
        const PathFrame *frame = &paths->frames.items[order[i]];
        stays[order[i]] = frame->label != PATH_GAP && stays[frame->parent];
        count -= stays[order[i]];
    }
    return stays;
}

void paths_prune(Paths *paths, size_t count)
{
    const PathFrame *frames = paths->frames.items;
    AUTO_FREE bool *stays = choose_heaviest(paths, count);
    /* For each frame, its copy or else that of its nearest kept caller. */
    AUTO_FREE uint32_t *kept = allocate(paths->frames.count, sizeof *kept);
    Paths pruned = {0};
    for (size_t i = 1; i < paths->frames.count; i++) {
        uint32_t parent = kept[frames[i].parent];
        kept[i] = stays[i] ? paths_child(&pruned, parent, frames[i].label) : parent;
    }
    FOR_EACH (cell, &paths->cells) {
        uint32_t frame = cell->frame;
        cell->frame = stays[frame]
                          ? kept[frame]
                          : paths_child(&pruned, paths_child(&pruned, kept[frame], PATH_GAP),
                                        frames[frame].label);
    }
    pair_map_free(&pruned.children);
    ARRAY_FREE(&paths->frames);
    paths->frames = pruned.frames;
    paths_arrange(paths);
}

void paths_free(Paths *paths)
{
    ARRAY_FREE(&paths->frames);
    ARRAY_FREE(&paths->cells);
    pair_map_free(&paths->children);
}
