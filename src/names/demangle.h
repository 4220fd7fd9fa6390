/* Symbols as people wrote them. Safe to call from several threads. */
#pragma once

#include "base/arena.h"

/* A name beyond either limit stays mangled. The demangler's stack grows with its input, and a
 * few hundred bytes of input can stand for gigabytes of output. */
enum { MAX_MANGLED = 16 << 10, MAX_DEMANGLED = 64 << 10 };

/* Between the symbols of a list, such as a function's aliases. */
#define ALIAS_SEPARATOR "\n"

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
/* Whether it is a C++ symbol within the limits, whose grammar the demangler does not know. */
bool demangle_finds_too_new(const char *symbol);
