/* An order for the linker that puts code beside what it calls most, after Pettis and Hansen. */
#pragma once

#include "analysis/graph/graph.h"

/* `item_of` gives each function's item, or NO_INDEX: the function itself, say, or its object file.
 * Returns all `count` items: chains of those that ran, the heaviest first, and then the rest in
 * their own order. The caller frees it. */
uint32_t *link_order(const Graph *graph, const uint32_t *item_of, size_t count);
