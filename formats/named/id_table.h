/* From the numbers that a file gives its items to indexes. Writers count from 1, so the usual ones
 * need no hashing. Ready for use when zeroed. */
#pragma once

#include "base/hash.h"

enum { ID_TABLE_SMALL = 1 << 20 };

typedef struct {
    IndexArray small;
    PairMap large;
} IdTable;

/* NO_INDEX if it has none. */
static inline uint32_t id_table_get(const IdTable *table, uint64_t id)
{
    if (id < table->small.count)
        return table->small.items[id];
    return pair_map_get(&table->large, id, 0);
}

static inline void id_table_set(IdTable *table, uint64_t id, uint32_t index)
{
    while (id < ID_TABLE_SMALL && table->small.count <= id)
        ARRAY_PUSH(&table->small, NO_INDEX);
    *(id < ID_TABLE_SMALL ? &table->small.items[id] : pair_map_slot(&table->large, id, 0)) = index;
}

static inline void id_table_free(IdTable *table)
{
    ARRAY_FREE(&table->small);
    pair_map_free(&table->large);
}
