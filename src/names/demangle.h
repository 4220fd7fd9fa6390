/* Symbols as people wrote them. Safe to call from several threads. */
#pragma once

#include "base/arena.h"

typedef enum {
    DEMANGLE_AUTO,
    DEMANGLE_NONE,
    DEMANGLE_GNU_V3,
    DEMANGLE_JAVA,
    DEMANGLE_GNAT,
    DEMANGLE_DLANG,
    DEMANGLE_RUST,
    DEMANGLE_AS_GNU, /* As auto, less what GNU gprof leaves alone: Fortran and Apple's blocks. */
} DemangleStyle;

bool demangle_style_named(const char *name, DemangleStyle *style);

/* Returns a printable name, in the arena or `symbol` itself. A suffix such as @plt is kept. */
const char *demangle(Arena *arena, const char *symbol, DemangleStyle style);
