/* Which symbol each address of an image belongs to. */
#pragma once

#include "model/image.h"

/* Sorts the symbols by address, and sets image->extents from them: one name for each address, and
 * sizes respected. */
void image_find_extents(Image *image);

/* The position of the first extent that ends after `address`; the count if there is none. */
size_t image_extent_from(const Image *image, uint64_t address);

/* The symbol that covers `address`, or NULL. */
const Symbol *image_symbol_at(const Image *image, uint64_t address);

/* The other names of the symbol's address, with ALIAS_SEPARATOR between; NULL for none. */
const char *image_aliases(const Image *image, const Symbol *symbol, Arena *arena);

/* The extent that holds `address`, or else the gap that does, with NO_INDEX as its symbol. A gap
 * does not cross the edge of a code section. */
Extent image_region_at(const Image *image, uint64_t address);

/* Whether a region is a gap that holds no code: alignment, or something outside the sections. */
bool image_region_is_padding(const Image *image, Extent region);
