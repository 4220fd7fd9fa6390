/* The one way that a user's text names a function: by any name that a report may print for it. */
#pragma once

#include "names/demangle.h"

typedef struct {
    const char *symbol, *name;
    const char *file; /* NULL if unknown. */
    uint32_t line;
    const char *aliases; /* NULL if it has none. */
    const char *module;  /* NULL if unknown. */
    uint64_t address;
    uint32_t number; /* 1 + its index among a profile's functions, or 0. */
} Subject;

typedef bool NameTest(const char *name, const void *context);

/* Whether the test holds for the name, the symbol or an alias, demangled or not. */
bool subject_has_name(const Subject *subject, NameTest *test, const void *context);

/* Whether the text is one of those names, whole or shortened, with or without what reports add to
 * tell namesakes apart, as in "Grid::fill [grid.cc]". */
bool subject_is_labelled(const Subject *subject, const char *text);
