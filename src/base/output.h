/* Buffered writing to standard output, to a file that appears whole or not at all, or to memory.
 * A failed write is remembered and reported by output_finish, so writers need no checks. */
#pragma once

#include <string.h>

#include "base/error.h"
#include "base/replacement.h"

/* When zeroed it collects its text in `buffer`, `length` bytes long. */
typedef struct {
    char *buffer;
    size_t length, capacity;
    bool is_stream, is_terminal;
    bool is_paged;         /* The descriptor leads to a pager, which shows it on standard output. */
    size_t terminal_lines; /* How many have been written, if it is a terminal. */
    int descriptor;
    int failure; /* The errno of the first failed write. */
    char *path;
    Replacement replacement;
} Output;

void output_to_stdout(Output *out);
void output_to_stderr(Output *out);
/* Writes beside `path`, which output_finish then replaces in one step. */
bool output_to_file(Output *out, const char *path, Error *error);
void output_flush(Output *out);
/* Writes out the text of a memory output, and empties it. */
void output_drain(Output *out, Output *memory);
bool output_finish(Output *out, Error *error);
/* Also discards an unfinished file. */
void output_free(Output *out);

/* Whether to colour: on a terminal, unless NO_COLOR or TERM=dumb says otherwise. */
bool output_wants_colour(const Output *out);
bool output_is_regular_file(const Output *out);

/* Makes room for `size` more bytes and returns where they go; the caller adds to `length`. */
__attribute__((returns_nonnull)) char *output_grow(Output *out, size_t size);

static inline char *output_room(Output *out, size_t size)
{
    return out->capacity - out->length > size ? out->buffer + out->length : output_grow(out, size);
}

static inline void put_bytes(Output *out, const void *bytes, size_t size)
{
    if (!size)
        return;
    memcpy(output_room(out, size), bytes, size);
    out->length += size;
}

static inline void put_text(Output *out, const char *text)
{
    put_bytes(out, text, strlen(text));
}

static inline void put_char(Output *out, char character)
{
    put_bytes(out, &character, 1);
}

static inline void put_repeated(Output *out, char character, size_t count)
{
    memset(output_room(out, count), character, count);
    out->length += count;
}

/* Writes text from a file, with \xNN for each byte that is not printable. */
void put_printable(Output *out, const char *text);
void put_format(Output *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* As "%*lu" and "%*.*f" but several times as fast. A negative width pads on the right. */
void put_unsigned(Output *out, uint64_t value, int width);
void put_fixed(Output *out, double value, int width, int decimals);

/* Ends the text of a memory output with a NUL and returns it; the output still owns it. */
const char *output_text(Output *out);
