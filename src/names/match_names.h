/* The parts of a name that stay the same from one build to the next. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *name; /* Less the suffixes of clones and of link-time renaming. */
    bool is_piece;    /* A .part or .cold: entering it from its origin is not another call. */
} Origin;

/* `name` is demangled. Here and below, the result is in the arena or is the argument itself. */
Origin name_origin(Arena *arena, const char *name);
/* Puts N for the serial numbers of lambdas, unnamed types, blocks and outlined regions, which
 * change when another is added before them, and for the address of unknown code. */
const char *name_without_serials(Arena *arena, const char *name);
/* A library's base name less its version: libm.so for /lib/libm.so.6 and libm-2.31.so. */
const char *library_stem(Arena *arena, const char *path);
/* The last `depth` components of a path, or all that it has. */
const char *path_tail(const char *path, unsigned depth);
