/* The suffixes by which compilers name copies and pieces of a function, as in f.isra.0. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* As bits. */
typedef enum {
    CLONE_IS_COPY = 1 << 0,       /* It stands for the whole function. */
    CLONE_IS_PIECE = 1 << 1,      /* Entering it from its origin is not another call. */
    CLONE_HIDDEN_BY_GNU = 1 << 2, /* GNU gprof counts it as part of the function before it. */
    CLONE_IS_CALLED = 1 << 3,     /* With -pg it calls mcount, and so has arcs of its own. */
} CloneTraits;

/* Of the word between two dots; 0 for a word that is not known. */
unsigned clone_word_traits(const char *word, size_t length);
/* Whether one of the name's suffixes has all of these traits. */
bool name_has_clone_suffix(const char *name, unsigned traits);
