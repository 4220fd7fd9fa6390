/* Indexes, grouped by a key. */
#pragma once

#include "base/array.h"

typedef struct {
    const uint32_t *items;
    size_t count;
} IndexList;

/* One list for each key. */
typedef struct {
    uint32_t *starts, *items;
} IndexLists;

/* Lists 0 to count - 1 in order, each under keys[index] unless that is NO_INDEX. */
IndexLists index_lists_make(const uint32_t *keys, size_t count, size_t key_count);
void index_lists_free(IndexLists *lists);

static inline IndexList index_list(const IndexLists *lists, size_t at)
{
    return (IndexList){lists->items + lists->starts[at], lists->starts[at + 1] - lists->starts[at]};
}
