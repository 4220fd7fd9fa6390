/* The little that the recorder does with text. It has its own memcpy, memmove, memset, memcmp,
 * strlen and strcmp too: sanitizers stand in for the C library's, which also use vector registers.
 */
#pragma once

#include "runtime/system.h"

/* Text that is being put together. It always ends in a NUL, and what does not fit is left out. */
typedef struct {
    char *next, *end;
} Text;

#define TEXT_IN(array) ((Text){(array), (array) + sizeof(array)})

/* False unless all of it fits. */
bool text_add(Text *text, const char *piece);
void text_add_number(Text *text, uint64_t number);

/* Reads the digits at *text, if any, and moves it past them. */
uint64_t text_take_number(const char **text, unsigned base);
/* Moves *text past `prefix`, if it starts with that. */
bool text_take(const char **text, const char *prefix);
/* The start of the word after the next `count` runs of spaces, or else the text's end. */
const char *text_skip_words(const char *text, int count);

/* NULL if it is not set. Shells have a getenv of their own. */
const char *environment_value(char *const environment[], const char *name);
