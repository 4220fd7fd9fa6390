/* Strings and paths. Text from a file is untrusted: it is made printable before it is shown. */
#pragma once

#include <string.h>

#include "base/arena.h"

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix);
/* `list` ends with NULL. */
bool text_is_one_of(const char *text, const char *const *list);
/* strcmp in which NULL comes first. */
int text_compare(const char *a, const char *b);
/* Orders runs of digits by value, so that gmon.out.9 comes before gmon.out.10. */
int text_compare_naturally(const char *a, const char *b);

/* The number of leading bytes that are valid UTF-8 with no control or direction character. */
size_t text_printable_length(const char *text, size_t length);
/* Returns `text` itself if it is all printable, or else a copy with \xNN for the other bytes. */
const char *text_printable(Arena *arena, const char *text);
/* The POSIX path that text_printable turned into `text`, or else `text` itself. */
const char *path_from_printable(Arena *arena, const char *text);

/* Lower-case hexadecimal. */
char *text_hex(Arena *arena, const uint8_t *bytes, size_t size);
/* The word as it must be typed into a shell. */
const char *text_shell_quoted(Arena *arena, const char *word);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* What follows the last slash or, for paths recorded on Windows, backslash. */
const char *path_base(const char *path);
/* Whether `end` is some of its last components, or all of them. */
bool path_ends_with(const char *path, const char *end);
/* What precedes the last slash, or "." if there is none. */
const char *path_folder(Arena *arena, const char *path);
const char *path_join(Arena *arena, const char *folder, const char *name);
