/* What the files behind profile_finish share. */
#pragma once

#include "base/sort.h"
#include "model/profile.h"

/* Sorts an array, and returns each item's new index by its old one. */
#define SORT_AND_MAP(array, compare, context)                           \
    apply_order((array)->items, (array)->count, sizeof *(array)->items, \
                sorted_order((array)->count, compare, context))

/* Takes over `order`. */
static inline uint32_t *apply_order(void *items, size_t count, size_t size, uint32_t *order)
{
    reorder_items(items, count, size, order);
    uint32_t *moved = invert_order(order, count);
    free(order);
    return moved;
}

static inline uint32_t moved_to(const uint32_t *moved, uint32_t index)
{
    return index == NO_INDEX ? NO_INDEX : moved[index];
}

/* Orders the clocks, processes and tracks, and names the processes. */
void order_tracks(Profile *profile);
/* Once all that they refer to is in order. */
void order_figures(Profile *profile, bool sorts_calls);
