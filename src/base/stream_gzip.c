#include "base/stream_gzip.h"

#include <inttypes.h>
#include <zlib.h>

#include "base/stream_source.h"

#define GZIP_MAGIC "\x1f\x8b"

enum { GZIP_ONLY = MAX_WBITS + 16 };

typedef struct {
    StreamSource source;
    z_stream zlib;
    uint64_t unpacked;
    bool is_between_members;
} GzipFilter;

/* Members may follow each other, and archivers pad the last with zeros. */
static bool find_next_member(GzipFilter *gzip)
{
    Stream *packed = &gzip->source.inner;
    Bytes next;
    while ((next = stream_peek(packed, 1)).size && !*next.data)
        stream_advance(packed, 1);
    gzip->is_between_members = false;
    return next.size && inflateReset(&gzip->zlib) == Z_OK;
}

static size_t read_gzip(Stream *stream, char *into, size_t room)
{
    GzipFilter *gzip = (GzipFilter *)stream->source;
    Stream *packed = &gzip->source.inner;
    z_stream *zlib = &gzip->zlib;
    zlib->next_out = (Bytef *)into;
    zlib->avail_out = (uInt)room;
    while (zlib->avail_out == room && !stream->failure) {
        if (gzip->is_between_members && !find_next_member(gzip))
            break;
        Bytes input = stream_buffered(packed, 1);
        zlib->next_in = (Bytef *)input.data;
        zlib->avail_in = (uInt)input.size;
        int status = inflate(zlib, Z_NO_FLUSH);
        stream_advance(packed, input.size - zlib->avail_in);
        gzip->is_between_members = status == Z_STREAM_END;
        stream->is_cut = status == Z_BUF_ERROR && !packed->failure;
        if (status == Z_BUF_ERROR)
            stream_fail(stream, "its gzip data is cut short at offset %" PRIu64 "; copy it again",
                        packed->offset);
        else if (status != Z_OK && status != Z_STREAM_END)
            stream_fail(stream,
                        "its gzip data is damaged before offset %" PRIu64 " (%s); copy it again",
                        packed->offset, zlib->msg ? zlib->msg : zError(status));
    }
    gzip->unpacked += room - zlib->avail_out;
    if (gzip->unpacked > STREAM_GZIP_ALLOWANCE &&
        gzip->unpacked / STREAM_GZIP_RATIO > packed->offset)
        stream_fail(stream,
                    "it unpacks to over %d MiB and over %d times its size, which is the limit; if "
                    "it is a profile, unpack it first, with gunzip",
                    STREAM_GZIP_ALLOWANCE >> 20, STREAM_GZIP_RATIO);
    return room - zlib->avail_out;
}

static void close_gzip(StreamSource *source)
{
    inflateEnd(&((GzipFilter *)source)->zlib);
}

void stream_unpack_gzip(Stream *stream)
{
    if (!bytes_start_with(stream_peek(stream, 2), GZIP_MAGIC, 2))
        return;
    GzipFilter *gzip = allocate(1, sizeof *gzip);
    gzip->source = (StreamSource){.read = read_gzip, .close = close_gzip};
    stream_add_filter(stream, &gzip->source);
    stream->is_gzip = true;
    int status = inflateInit2(&gzip->zlib, GZIP_ONLY);
    if (status != Z_OK)
        stream_fail(stream, "it cannot be unpacked: %s", zError(status));
}
