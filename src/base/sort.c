#include "base/sort.h"

#include <string.h>

#include "base/array.h"
#include "base/numbers.h"

enum { INSERTION_RUN = 6, FEWEST_FOR_RADIX = 128, WIDEST_DIGIT = 11 };

typedef struct {
    CompareIndexes *compare;
    const void *context;
} Order;

static void insertion_sort(uint32_t *indexes, size_t count, Order order)
{
    for (size_t next = 1; next < count; next++) {
        uint32_t moving = indexes[next];
        size_t at = next;
        for (; at > 0 && order.compare(indexes[at - 1], moving, order.context) > 0; at--)
            indexes[at] = indexes[at - 1];
        indexes[at] = moving;
    }
}

static void merge(uint32_t *indexes, size_t middle, size_t count, uint32_t *spare, Order order)
{
    if (order.compare(indexes[middle - 1], indexes[middle], order.context) <= 0)
        return;
    memcpy(spare, indexes, middle * sizeof *spare);
    size_t left = 0, right = middle, to = 0;
    while (left < middle && right < count) {
        if (order.compare(spare[left], indexes[right], order.context) <= 0)
            indexes[to++] = spare[left++];
        else
            indexes[to++] = indexes[right++];
    }
    memcpy(indexes + to, spare + left, (middle - left) * sizeof *spare);
}

/* Depth first, so that each part is merged while its keys are still in the cache. */
static void merge_sort(uint32_t *indexes, size_t count, uint32_t *spare, Order order)
{
    if (count <= INSERTION_RUN) {
        insertion_sort(indexes, count, order);
        return;
    }
    size_t middle = count / 2;
    merge_sort(indexes, middle, spare, order);
    merge_sort(indexes + middle, count - middle, spare, order);
    merge(indexes, middle, count, spare, order);
}

void sort_indexes(uint32_t *indexes, size_t count, CompareIndexes *compare, const void *context)
{
    AUTO_FREE uint32_t *spare =
        count > INSERTION_RUN ? reallocate(NULL, count / 2, sizeof *spare) : NULL;
    merge_sort(indexes, count, spare, (Order){compare, context});
}

uint32_t *identity_order(size_t count)
{
    uint32_t *order = reallocate(NULL, count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;
    return order;
}

uint32_t *sorted_order(size_t count, CompareIndexes *compare, const void *context)
{
    uint32_t *order = identity_order(count);
    sort_indexes(order, count, compare, context);
    return order;
}

static int compare_keys(uint32_t a, uint32_t b, const void *keys)
{
    return COMPARE(((const uint64_t *)keys)[a], ((const uint64_t *)keys)[b]);
}

static void distribute(const uint64_t *from, uint64_t *to, size_t count, unsigned shift,
                       unsigned width)
{
    uint32_t starts[(1 << WIDEST_DIGIT) + 1], mask = (1U << width) - 1;
    memset(starts, 0, (mask + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[(from[i] >> shift & mask) + 1]++;
    for (size_t digit = 1; digit <= mask; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[from[i] >> shift & mask]++] = from[i];
}

/* Sorts by the 32 bits of each key from `shift` up, which fit in one word with its index. */
static void sort_by_half(uint32_t *indexes, size_t count, const uint64_t *keys, unsigned shift,
                         uint32_t varying)
{
    AUTO_FREE uint64_t *room = reallocate(NULL, count, 2 * sizeof *room);
    uint64_t *from = room, *to = room + count;
    for (size_t i = 0; i < count; i++)
        from[i] = keys[indexes[i]] >> shift << 32 | indexes[i];
    unsigned width = count >> WIDEST_DIGIT ? WIDEST_DIGIT : 8;
    for (uint64_t left = varying; left;) {
        unsigned lowest = (unsigned)__builtin_ctzll(left);
        distribute(from, to, count, 32 + lowest, width);
        left = left >> (lowest + width) << (lowest + width);
        uint64_t *emptied = from;
        from = to;
        to = emptied;
    }
    for (size_t i = 0; i < count; i++)
        indexes[i] = (uint32_t)from[i];
}

void sort_by_keys(uint32_t *indexes, size_t count, const uint64_t *keys)
{
    if (count < FEWEST_FOR_RADIX) {
        uint32_t spare[FEWEST_FOR_RADIX / 2];
        merge_sort(indexes, count, spare, (Order){compare_keys, keys});
        return;
    }
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= keys[indexes[i]] ^ keys[*indexes];
    while (varying) {
        unsigned shift = SMALLER((unsigned)__builtin_ctzll(varying), 32);
        sort_by_half(indexes, count, keys, shift, (uint32_t)(varying >> shift));
        varying = varying >> shift >> 32 << 32 << shift;
    }
}

static uint64_t field_at(const void *field, size_t width)
{
    return width == sizeof(uint32_t) ? *(const uint32_t *)field : *(const uint64_t *)field;
}

void sort_items_by_field(void *items, size_t count, size_t size, size_t offset, size_t width)
{
    size_t sorted = 1;
    while (sorted < count && field_at((char *)items + (sorted - 1) * size + offset, width) <=
                                 field_at((char *)items + sorted * size + offset, width))
        sorted++;
    if (sorted >= count)
        return;
    AUTO_FREE uint64_t *keys = reallocate(NULL, count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = field_at((char *)items + i * size + offset, width);
    AUTO_FREE uint32_t *order = identity_order(count);
    sort_by_keys(order, count, keys);
    reorder_items(items, count, size, order);
}

/* Eight bytes of the text, as a number that compares as they do. */
static uint64_t text_key(const char *text)
{
    uint64_t key = 0;
    for (int shift = 56; shift >= 0 && *text; shift -= 8)
        key |= (uint64_t)(uint8_t)*text++ << shift;
    return key;
}

/* Positions whose texts agree in their first `depth` bytes. */
typedef struct {
    const char *const *texts;
    uint32_t *indexes;
    size_t count, depth;
} TextRun;

typedef ARRAY(TextRun) TextRuns;

static int compare_tails(uint32_t a, uint32_t b, const void *context)
{
    const TextRun *run = context;
    return strcmp(run->texts[a] + run->depth, run->texts[b] + run->depth);
}

static void sort_short_run(TextRun run)
{
    uint32_t spare[FEWEST_FOR_RADIX / 2];
    for (size_t i = 0; i < run.count; i++)
        prefetch(run.texts[run.indexes[i]] + run.depth);
    merge_sort(run.indexes, run.count, spare, (Order){compare_tails, &run});
}

/* Sorts by the next eight bytes, and leaves the ties for later. */
static void split_run(TextRun run, uint64_t *keys, TextRuns *pending)
{
    const uint32_t *indexes = run.indexes;
    for (size_t i = 0; i < run.count; i++) {
        if (i + 16 < run.count)
            prefetch(run.texts[indexes[i + 16]] + run.depth);
        keys[indexes[i]] = text_key(run.texts[indexes[i]] + run.depth);
    }
    sort_by_keys(run.indexes, run.count, keys);
    for (size_t start = 0, end = 0; start < run.count; start = end) {
        bool is_one_text = true;
        for (; end < run.count && keys[indexes[end]] == keys[indexes[start]]; end++)
            is_one_text &= run.texts[indexes[end]] == run.texts[indexes[start]];
        if (!is_one_text && keys[indexes[start]] & 0xff)
            ARRAY_PUSH(pending, (TextRun){run.texts, run.indexes + start, end - start,
                                          run.depth + sizeof *keys});
    }
}

uint32_t *sorted_text_order(const char *const *texts, size_t count)
{
    uint32_t *order = identity_order(count);
    AUTO_FREE uint64_t *keys = reallocate(NULL, count, sizeof *keys);
    AUTO_ARRAY TextRuns pending = {0};
    ARRAY_PUSH(&pending, (TextRun){texts, order, count, 0});
    while (pending.count) {
        TextRun run = pending.items[--pending.count];
        if (run.count < FEWEST_FOR_RADIX)
            sort_short_run(run);
        else
            split_run(run, keys, &pending);
    }
    return order;
}

typedef struct {
    const char *items;
    size_t size;
    CompareItems *compare;
    const void *context;
} ItemOrder;

static int compare_items_at(uint32_t a, uint32_t b, const void *context)
{
    const ItemOrder *order = context;
    return order->compare(order->items + a * order->size, order->items + b * order->size,
                          order->context);
}

void sort_items(void *items, size_t count, size_t size, CompareItems *compare, const void *context)
{
    ItemOrder item_order = {items, size, compare, context};
    AUTO_FREE uint32_t *order = sorted_order(count, compare_items_at, &item_order);
    reorder_items(items, count, size, order);
}

void reorder_items(void *items, size_t count, size_t size, const uint32_t *order)
{
    size_t first = 0;
    while (first < count && order[first] == first)
        first++;
    if (first == count)
        return;
    AUTO_FREE char *moved = reallocate(NULL, count - first, size);
    for (size_t i = first; i < count; i++)
        memcpy(moved + (i - first) * size, (char *)items + order[i] * size, size);
    memcpy((char *)items + first * size, moved, (count - first) * size);
}

uint32_t *invert_order(const uint32_t *order, size_t count)
{
    uint32_t *positions = reallocate(NULL, count, sizeof *positions);
    for (size_t i = 0; i < count; i++)
        positions[order[i]] = (uint32_t)i;
    return positions;
}
