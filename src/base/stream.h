/* Reads a file, a pipe or memory from front to back, as blocks or as lines, through a bounded
 * buffer. What is compressed with gzip is unpacked on the way.
 *
 * Failure is sticky, as in a Cursor: the stream delivers what came before the fault and then seems
 * to end, so a reader calls stream_check once, and before it blames the content for ending early.
 * Bytes and lines that are returned last until the next call on the stream. */
#pragma once

#include "base/file.h"

enum {
    /* Past the allowance, gzip data may unpack to at most this many times its size. */
    STREAM_GZIP_RATIO = 500,
    STREAM_GZIP_ALLOWANCE = 128 << 20,
    STREAM_LONGEST_LINE = 64 << 20,
};

typedef struct StreamSource StreamSource;

/* A zeroed stream is empty. A stream may be moved by assignment. */
typedef struct {
    uint64_t offset;    /* The bytes taken so far, after unpacking and decoding. */
    size_t line_number; /* Of the latest line, from 1. */
    bool is_gzip, is_utf16;
    bool allows_nul; /* For the caller to set. Otherwise a line with a NUL is a failure. */
    bool allows_cut; /* Likewise. stream_check then leaves a cut to stream_is_cut. */

    /* Private. */
    StreamSource *source;
    char *buffer, *failure;
    size_t start, end, capacity;
    size_t without_lf; /* So many bytes from `start` are known to hold no LF. */
    size_t plain;      /* And so many to hold neither CR nor NUL. */
    bool is_text, is_drained, is_cut;
} Stream;

typedef struct {
    char *text; /* Without its ending, and followed by a NUL. The caller may change it. */
    size_t length;
    bool is_unended; /* The input stops in this line. */
} TextLine;

/* "-" is standard input. This error names the file; those of stream_check do not. */
bool stream_open(Stream *stream, const char *path, Error *error);
/* The same, but nothing is unpacked before a call of stream_unpack_gzip. */
bool stream_open_packed(Stream *stream, const char *path, Error *error);
/* The bytes must outlive the stream. */
void stream_over(Stream *stream, Bytes bytes);
/* As stream_over and stream_begin_text, but nothing is unpacked. */
void stream_over_text(Stream *stream, Bytes bytes);
void stream_close(Stream *stream);
/* False if the stream failed, saying why and what to do. */
bool stream_check(const Stream *stream, Error *error);
/* Whether it failed only in that its gzip data stops short. */
bool stream_is_cut(const Stream *stream);

/* The next `size` bytes, which stay in the stream. There are fewer only at its end. */
Bytes stream_peek(Stream *stream, size_t size);
/* The same, but takes them. The buffer grows with what arrives, so limit a size from a file. */
Bytes stream_take(Stream *stream, size_t size);
/* Takes however many bytes come next, which is none only at the end. */
Bytes stream_block(Stream *stream);
/* Returns whether there were so many bytes. */
bool stream_skip(Stream *stream, uint64_t size);
/* Takes all that is left, for a reader that needs it at once. An untouched regular file is mapped,
 * and anything else is limited to LARGEST_UNMAPPED bytes. */
bool stream_load(Stream *stream, File *file, Error *error);

/* Drops a byte-order mark. If that names UTF-16, all that follows arrives as UTF-8; other bytes
 * stay as they are. Only the first call does anything. */
void stream_begin_text(Stream *stream);
/* Takes a line that ends with LF, CR LF or CR, after stream_begin_text. False at the end. */
bool stream_line(Stream *stream, TextLine *line);
/* Cuts off the blanks around a line, and returns what is left. */
char *text_line_trimmed(TextLine *line);
