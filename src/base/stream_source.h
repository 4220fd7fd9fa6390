/* Where a stream's bytes come from: a descriptor, memory, or a filter over another stream. */
#pragma once

#include "base/stream.h"

/* The first member of each kind of source. */
struct StreamSource {
    /* Stores up to `room` bytes and returns their number. It returns 0 at the end, and may call
     * stream_fail in either case. */
    size_t (*read)(Stream *stream, char *into, size_t room);
    void (*close)(StreamSource *source); /* Optional. */
    Stream inner;                        /* What a filter reads. */
};

/* Makes the stream read from `filter`, an allocation that it then owns, and that filter from what
 * the stream was. */
void stream_add_filter(Stream *stream, StreamSource *filter);
/* Adds to the buffer, and leaves room for a NUL after it. False if nothing more came. */
bool stream_fill(Stream *stream);
/* The first failure is kept, and a filter's input is blamed before the filter. */
void stream_fail(Stream *stream, const char *format, ...) PRINTF_LIKE(2, 3);

/* What is in the buffer, which is first filled if it holds less than `least`. */
static inline Bytes stream_buffered(Stream *stream, size_t least)
{
    while (stream->end - stream->start < least && stream_fill(stream))
        continue;
    return (Bytes){stream->buffer ? (const uint8_t *)stream->buffer + stream->start : NULL,
                   stream->end - stream->start};
}

static inline void stream_advance(Stream *stream, size_t size)
{
    stream->start += size;
    stream->offset += size;
    stream->without_lf -= size < stream->without_lf ? size : stream->without_lf;
    stream->plain -= size < stream->plain ? size : stream->plain;
}
