/* Which mapping each address of a process is in, as later mappings replace parts of earlier ones.
 */
#pragma once

#include "base/array.h"

typedef struct {
    uint64_t start, end;
    uint32_t mapping;
} MappedRange;

/* Shared after a fork, until either process maps something. NULL is an empty map. */
typedef struct {
    ARRAY(MappedRange) ranges; /* By falling address, as Linux mostly gives them out. */
    size_t users;
} CodeMap;

CodeMap *code_map_share(CodeMap *map);
/* Returns its cost, in ranges moved. */
size_t code_map_add(CodeMap **map, MappedRange range);
/* NULL if the address is in none. */
const MappedRange *code_map_find(const CodeMap *map, uint64_t address);
void code_map_release(CodeMap *map);
