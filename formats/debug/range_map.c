#include "formats/debug/range_map.h"

#include "base/numbers.h"
#include "base/search.h"
#include "base/sort.h"

/* The addresses from one boundary of a range to the next. */
typedef struct {
    uint64_t low;
    uint32_t value;
    size_t next_free; /* Leads towards the first piece, from this one on, that has no value. */
} Piece;

typedef ARRAY(Piece) Pieces;

void range_map_add(RangeMap *map, uint64_t low, uint64_t high, uint32_t value)
{
    if (low < high)
        ARRAY_PUSH(map, (MappedRange){low, high, value});
}

static bool is_sorted_and_disjoint(const RangeMap *map)
{
    for (size_t i = 1; i < map->count; i++)
        if (map->items[i].low < map->items[i - 1].high)
            return false;
    return true;
}

static void cut_into_pieces(const RangeMap *map, Pieces *pieces)
{
    FOR_EACH (range, map) {
        ARRAY_PUSH(pieces, (Piece){.low = range->low});
        ARRAY_PUSH(pieces, (Piece){.low = range->high});
    }
    ARRAY_SORT_BY(pieces, low);
    size_t kept = 0;
    FOR_EACH (piece, pieces) {
        if (kept && pieces->items[kept - 1].low == piece->low)
            continue;
        pieces->items[kept] = (Piece){piece->low, NO_INDEX, kept};
        kept++;
    }
    pieces->count = kept;
}

static size_t first_free(Piece *pieces, size_t at)
{
    while (pieces[at].next_free != at) {
        pieces[at].next_free = pieces[pieces[at].next_free].next_free;
        at = pieces[at].next_free;
    }
    return at;
}

/* Gives the range those of its pieces that are still free. */
static void claim(Pieces *pieces, const MappedRange *range)
{
    size_t at = COUNT_LEADING(i, pieces->count - 1, pieces->items[i].low < range->low);
    while (at = first_free(pieces->items, at), pieces->items[at].low < range->high) {
        pieces->items[at].value = range->value;
        pieces->items[at].next_free = at + 1;
    }
}

void range_map_finish(RangeMap *map, RangePriority priority)
{
    if (is_sorted_and_disjoint(map))
        return;
    AUTO_ARRAY Pieces pieces = {0};
    cut_into_pieces(map, &pieces);
    if (!pieces.count)
        return;
    for (size_t i = 0; i < map->count; i++)
        claim(&pieces, &map->items[priority == FIRST_ADDED_WINS ? i : map->count - 1 - i]);
    map->count = 0;
    for (const Piece *piece = pieces.items; piece < ARRAY_LAST(&pieces); piece++) {
        if (piece->value == NO_INDEX)
            continue;
        if (map->count && piece[-1].value == piece->value)
            ARRAY_LAST(map)->high = piece[1].low;
        else
            range_map_add(map, piece->low, piece[1].low, piece->value);
    }
}

uint32_t range_map_find(const RangeMap *map, uint64_t address, uint64_t *end)
{
    size_t at = COUNT_LEADING(i, map->count, map->items[i].high <= address);
    if (at == map->count)
        return NO_INDEX;
    const MappedRange *range = &map->items[at];
    bool is_inside = range->low <= address;
    *end = SMALLER(*end, is_inside ? range->high : range->low);
    return is_inside ? range->value : NO_INDEX;
}
