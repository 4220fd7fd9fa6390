/* Source text with its comments and the insides of its strings blanked, so that words and brackets
 * can be looked for. Lines and columns stay as they were. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/cursor.h"

typedef enum {
    LANGUAGE_NONE,   /* Not known to be source at all. */
    LANGUAGE_BRACES, /* C and its kin. */
    LANGUAGE_FORTRAN,
    LANGUAGE_WORDS, /* Functions open with a keyword: Ada, Pascal, Python. */
    LANGUAGE_OTHER, /* Assembly, and what generators such as Bison read. */
} Language;

typedef ARRAY(Bytes) SourceLines;

typedef struct {
    Language language;
    StringArray lines; /* Line n is at n - 1. */
    Arena arena;
} Code;

/* The language follows from the path's suffix, or is C's if the text has C's directives. */
void code_read(Code *code, const char *path, const SourceLines *lines);
void code_free(Code *code);

/* Empty past the end. */
const char *code_line(const Code *code, uint32_t number);
size_t indentation_of(const char *line);
/* The length of the identifier or number at `text`; 0 if none starts there. */
size_t word_length(const char *text);
/* Returns the first word at or after `text`, or NULL. */
const char *next_word_in(const char *text);
/* Whether the word at `text` is in a list with a space around each word. Case is ignored. */
bool word_is_in(const char *text, const char *list);
