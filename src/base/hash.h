/* Hash tables. HashIndex finds items in an array that the caller keeps, at 8 bytes a slot;
 * PairMap and StringSet are built on it. All three are ready for use when zeroed. */
#pragma once

#include "base/arena.h"
#include "base/array.h"

typedef struct {
    uint32_t hash, item_plus_one;
} HashSlot;

typedef struct {
    HashSlot *slots;
    size_t count, capacity;
} HashIndex;

/* A search in progress:
 *     HashProbe probe = hash_probe(&index, hash);
 *     for (uint32_t at; hash_next(&probe, &at);)
 *         if (equal(items[at], key))
 *             return at;
 *     hash_insert(&index, hash, new_item); */
typedef struct {
    const HashIndex *index;
    uint32_t hash;
    size_t position;
} HashProbe;

static inline uint32_t hash_pair(uint64_t a, uint64_t b)
{
    uint64_t mixed = a * UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 32 ^ b) * UINT64_C(0xd6e8feb86659fd93);
    mixed = (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return (uint32_t)(mixed >> 32);
}

uint32_t hash_bytes(const void *bytes, size_t size);

static inline HashProbe hash_probe(const HashIndex *index, uint32_t hash)
{
    return (HashProbe){index, hash, hash};
}

static inline bool hash_next(HashProbe *probe, uint32_t *item)
{
    while (probe->index->capacity) {
        HashSlot slot = probe->index->slots[probe->position++ & (probe->index->capacity - 1)];
        if (!slot.item_plus_one)
            break;
        if (slot.hash == probe->hash) {
            *item = slot.item_plus_one - 1;
            return true;
        }
    }
    return false;
}

void hash_insert(HashIndex *index, uint32_t hash, size_t item);
void hash_free(HashIndex *index);

typedef struct {
    uint64_t first, second;
    uint32_t value;
} PairEntry;

/* From two integers to an index. `entries` is in order of insertion. */
typedef struct {
    ARRAY(PairEntry) entries;
    HashIndex index;
} PairMap;

/* Returns the value, or NO_INDEX. */
uint32_t pair_map_get(const PairMap *map, uint64_t first, uint64_t second);
/* Returns where the value is kept until the next call; a new key's value is NO_INDEX. */
uint32_t *pair_map_slot(PairMap *map, uint64_t first, uint64_t second);
void pair_map_free(PairMap *map);

/* Keeps one copy of each string, numbered in order of arrival. */
typedef struct {
    StringArray strings;
    HashIndex index;
    Arena arena;
} StringSet;

/* Returns the string's number, or NO_INDEX. */
uint32_t string_set_find(const StringSet *set, const char *text);
uint32_t string_set_add(StringSet *set, const char *text);
/* Returns the set's own copy, so that equal strings are equal pointers. NULL stays NULL. */
const char *string_set_intern(StringSet *set, const char *text);
void string_set_free(StringSet *set);

/* A 64-bit digest that is the same on every host and in every release, since snapshots store it. */
static inline uint64_t identity_add(uint64_t identity, uint64_t value)
{
    uint64_t mixed = (identity ^ identity >> 29) * UINT64_C(0xbf58476d1ce4e5b9) + value + 1;
    return (mixed ^ mixed >> 31) * UINT64_C(0x94d049bb133111eb);
}

static inline uint64_t identity_add_text(uint64_t identity, const char *text)
{
    for (; text && *text; text++)
        identity = identity_add(identity, (unsigned char)*text);
    return identity_add(identity, 0);
}
