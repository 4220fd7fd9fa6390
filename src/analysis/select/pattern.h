/* The one way that a selection's text matches: as a POSIX extended regular expression, or as the
 * whole name that a report shows, such as "operator[]" or "solver (rank 2)". */
#pragma once

#include <regex.h>

#include "base/error.h"
#include "names/subject.h"

typedef struct {
    const char *text;
    regex_t regex;
    bool is_compiled;
    bool is_number;  /* It is all digits, as in "1|3" or "[0-3]". */
    char fault[128]; /* Why it is no regular expression. */
} Pattern;

void pattern_compile(Pattern *pattern, const char *text);
void pattern_free(Pattern *pattern);

/* NULL never matches. */
bool pattern_finds(const Pattern *pattern, const char *name);
/* In any of its names, with or without arguments and parameters; or as a report labels it. */
bool pattern_finds_function(const Pattern *pattern, const Subject *function);
/* A number must match whole, so that 1 is not 12. */
bool pattern_is_number(const Pattern *pattern, uint64_t number);
/* Matches from the start of a file's name, up to a dot or dash: "libm" is not "libmpi.so". */
bool pattern_names_file(const Pattern *pattern, const char *path);

/* For one that matched nothing: fails if it is empty, or no regular expression. */
bool pattern_check(const Pattern *pattern, const char *option, Error *error);
