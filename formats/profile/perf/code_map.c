#include "formats/profile/perf/code_map.h"

#include "base/search.h"

#include <string.h>

/* Beside moving a range. A copy also takes memory. */
enum { COST_OF_COPY = 32 };

CodeMap *code_map_share(CodeMap *map)
{
    if (map)
        map->users++;
    return map;
}

static CodeMap *own_copy(CodeMap *shared)
{
    CodeMap *map = allocate(1, sizeof *map);
    map->users = 1;
    if (shared)
        FOR_EACH (range, &shared->ranges)
            ARRAY_PUSH(&map->ranges, *range);
    code_map_release(shared);
    return map;
}

/* The position of the first range that starts at or below `address`. */
static size_t position_of(const CodeMap *map, uint64_t address)
{
    return COUNT_LEADING(i, map->ranges.count, map->ranges.items[i].start > address);
}

size_t code_map_add(CodeMap **map, MappedRange range)
{
    bool is_shared = !*map || (*map)->users > 1;
    CodeMap *own = *map = is_shared ? own_copy(*map) : *map;
    size_t copied = is_shared ? COST_OF_COPY * own->ranges.count : 0;
    ARRAY_RESERVE(&own->ranges, 2);
    MappedRange *ranges = own->ranges.items, parts[3];
    size_t first = position_of(own, range.end - 1), end = first, count = 0;
    while (end < own->ranges.count && ranges[end].end > range.start)
        end++;
    if (first < end && ranges[first].end > range.end)
        parts[count++] = (MappedRange){range.end, ranges[first].end, ranges[first].mapping};
    parts[count++] = range;
    if (first < end && ranges[end - 1].start < range.start)
        parts[count++] = (MappedRange){ranges[end - 1].start, range.start, ranges[end - 1].mapping};
    size_t after = own->ranges.count - end;
    memmove(ranges + first + count, ranges + end, after * sizeof *ranges);
    memcpy(ranges + first, parts, count * sizeof *ranges);
    own->ranges.count = first + count + after;
    return copied + after;
}

const MappedRange *code_map_find(const CodeMap *map, uint64_t address)
{
    size_t position = map ? position_of(map, address) : 0;
    if (!map || position == map->ranges.count || address >= map->ranges.items[position].end)
        return NULL;
    return &map->ranges.items[position];
}

void code_map_release(CodeMap *map)
{
    if (!map || --map->users)
        return;
    ARRAY_FREE(&map->ranges);
    free(map);
}
