/* Stable sorting with a context. qsort is neither stable nor, portably, given a context, and
 * the reports' ties depend on earlier order. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Returns from the comparison function unless this key is a tie. */
#define ORDER_BY(comparison)          \
    do {                              \
        int key_order = (comparison); \
        if (key_order)                \
            return key_order;         \
    } while (0)

typedef int CompareItems(const void *a, const void *b, const void *context);
typedef int CompareIndexes(uint32_t a, uint32_t b, const void *context);

void sort_indexes(uint32_t *indexes, size_t count, CompareIndexes *compare, const void *context);

/* A key that puts the larger of two amounts first. They must not be negative. */
static inline uint64_t falling_key(double amount)
{
    union {
        double amount;
        uint64_t bits;
    } key = {amount + 0.0};
    return ~key.bits;
}

/* Returns 0 to count - 1; the caller frees it. */
uint32_t *identity_order(size_t count);

/* Returns 0 to count - 1 in sorted order; the caller frees it. */
uint32_t *sorted_order(size_t count, CompareIndexes *compare, const void *context);

void sort_items(void *items, size_t count, size_t size, CompareItems *compare, const void *context);

/* Sorts by keys[index], upwards and stably, in linear time. To sort by several keys, start with
 * the least important. */
void sort_by_keys(uint32_t *indexes, size_t count, const uint64_t *keys);

/* The same for items that have their key, of 4 or 8 bytes, at `offset`. */
void sort_items_by_field(void *items, size_t count, size_t size, size_t offset, size_t width);

/* Returns 0 to count - 1 in the order of strcmp on `texts`. It reads each long shared prefix,
 * as mangled names have, only once. */
uint32_t *sorted_text_order(const char *const *texts, size_t count);

/* Moves the item at order[i] to position i. */
void reorder_items(void *items, size_t count, size_t size, const uint32_t *order);

/* Returns the position of each index in `order`; the caller frees it. */
uint32_t *invert_order(const uint32_t *order, size_t count);

#define ARRAY_SORT(array, compare, context) \
    sort_items((array)->items, (array)->count, sizeof *(array)->items, compare, context)

#define ARRAY_SORT_BY(array, field)                                             \
    sort_items_by_field((array)->items, (array)->count, sizeof *(array)->items, \
                        offsetof(__typeof__(*(array)->items), field),           \
                        _Generic((array)->items->field, uint32_t : 4, uint64_t : 8))
