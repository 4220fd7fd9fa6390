#include "base/stream.h"

#include <errno.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/stream_gzip.h"
#include "base/stream_source.h"

enum { READ_SIZE = 64 * 1024 };

typedef struct {
    StreamSource source;
    int descriptor;
} DescriptorSource;

typedef struct {
    StreamSource source;
    Cursor cursor;
} MemorySource;

static size_t read_descriptor(Stream *stream, char *into, size_t room)
{
    ssize_t got;
    do
        got = read(((DescriptorSource *)stream->source)->descriptor, into, room);
    while (got < 0 && errno == EINTR);
    if (got < 0)
        stream_fail(stream, "%s", strerror(errno));
    return got < 0 ? 0 : (size_t)got;
}

static void close_descriptor(StreamSource *source)
{
    close(((DescriptorSource *)source)->descriptor);
}

static size_t read_memory(Stream *stream, char *into, size_t room)
{
    Cursor *cursor = &((MemorySource *)stream->source)->cursor;
    Bytes part = cursor_bytes(cursor, SMALLER(room, cursor_left(cursor)));
    if (part.size)
        memcpy(into, part.data, part.size);
    return part.size;
}

bool stream_open_packed(Stream *stream, const char *path, Error *error)
{
    *stream = (Stream){0};
    int descriptor = file_descriptor(path);
    if (descriptor < 0)
        return FAIL(error, "%s: %s", path, strerror(errno));
    DescriptorSource *source = allocate(1, sizeof *source);
    *source = (DescriptorSource){{.read = read_descriptor, .close = close_descriptor}, descriptor};
    stream->source = &source->source;
    return true;
}

bool stream_open(Stream *stream, const char *path, Error *error)
{
    if (!stream_open_packed(stream, path, error))
        return false;
    stream_unpack_gzip(stream);
    return stream_check(stream, error) || FAIL_WITHIN(error, "%s", path);
}

static void start_in_memory(Stream *stream, Bytes bytes)
{
    MemorySource *source = allocate(1, sizeof *source);
    *source = (MemorySource){{.read = read_memory}, {.bytes = bytes}};
    *stream = (Stream){.source = &source->source};
}

void stream_over(Stream *stream, Bytes bytes)
{
    start_in_memory(stream, bytes);
    stream_unpack_gzip(stream);
}

void stream_over_text(Stream *stream, Bytes bytes)
{
    start_in_memory(stream, bytes);
    stream_begin_text(stream);
}

void stream_close(Stream *stream)
{
    if (stream->source) {
        if (stream->source->close)
            stream->source->close(stream->source);
        stream_close(&stream->source->inner);
    }
    free(stream->source);
    free(stream->buffer);
    free(stream->failure);
    *stream = (Stream){0};
}

void stream_add_filter(Stream *stream, StreamSource *filter)
{
    filter->inner = *stream;
    *stream = (Stream){.source = filter,
                       .is_gzip = filter->inner.is_gzip,
                       .allows_nul = filter->inner.allows_nul,
                       .allows_cut = filter->inner.allows_cut};
}

void stream_fail(Stream *stream, const char *format, ...)
{
    stream->is_drained = true;
    if (stream->failure)
        return;
    const char *cause = stream->source->inner.failure;
    va_list arguments;
    va_start(arguments, format);
    stream->failure = cause ? copy_string(cause) : format_string_v(format, arguments);
    va_end(arguments);
}

bool stream_is_cut(const Stream *stream)
{
    return stream->is_cut || (stream->source && stream_is_cut(&stream->source->inner));
}

bool stream_check(const Stream *stream, Error *error)
{
    if (stream->allows_cut && stream_is_cut(stream))
        return true;
    if (stream->failure)
        return FAIL(error, "%s", stream->failure);
    return !stream->source || stream_check(&stream->source->inner, error);
}

bool stream_fill(Stream *stream)
{
    if (stream->is_drained || !stream->source)
        return false;
    if (stream->start) {
        memmove(stream->buffer, stream->buffer + stream->start, stream->end - stream->start);
        stream->end -= stream->start;
        stream->start = 0;
    }
    if (stream->capacity - stream->end <= READ_SIZE) {
        stream->capacity = 2 * LARGER(stream->capacity, (size_t)READ_SIZE);
        stream->buffer = reallocate(stream->buffer, stream->capacity, 1);
    }
    size_t got = stream->source->read(stream, stream->buffer + stream->end, READ_SIZE);
    stream->end += got;
    stream->is_drained |= !got;
    return got;
}

Bytes stream_peek(Stream *stream, size_t size)
{
    Bytes bytes = stream_buffered(stream, size);
    return (Bytes){bytes.data, SMALLER(bytes.size, size)};
}

Bytes stream_take(Stream *stream, size_t size)
{
    Bytes bytes = stream_peek(stream, size);
    stream_advance(stream, bytes.size);
    return bytes;
}

Bytes stream_block(Stream *stream)
{
    return stream_take(stream, stream_buffered(stream, 1).size);
}

bool stream_skip(Stream *stream, uint64_t size)
{
    for (size_t taken = 1; size && taken; size -= taken)
        taken = stream_take(stream, (size_t)SMALLER(size, (uint64_t)READ_SIZE)).size;
    return !size;
}

/* The buffer must hold the very start of the file. */
static bool map_untouched_file(const Stream *stream, File *file)
{
    if (!stream->source || stream->source->read != read_descriptor || stream->offset)
        return false;
    int descriptor = ((const DescriptorSource *)stream->source)->descriptor;
    return lseek(descriptor, 0, SEEK_CUR) == (off_t)stream->end && file_map(file, descriptor);
}

bool stream_load(Stream *stream, File *file, Error *error)
{
    *file = (File){0};
    if (map_untouched_file(stream, file)) {
        stream->start = stream->end = stream->plain = 0;
        stream->is_drained = true;
        return true;
    }
    AUTO_ARRAY ARRAY(uint8_t) whole = {0};
    for (Bytes block; (block = stream_block(stream)).size; whole.count += block.size) {
        if (block.size > LARGEST_UNMAPPED - whole.count)
            return FAIL(error,
                        "it is over the limit of %d GiB for what is piped, packed or in UTF-16; "
                        "save it as a plain file first",
                        LARGEST_UNMAPPED >> 30);
        ARRAY_RESERVE(&whole, block.size);
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a block has data. */
        memcpy(whole.items + whole.count, block.data, block.size);
    }
    if (!stream_check(stream, error))
        return false;
    /* With no slack, a sanitizer sees a read just past the end. */
    file->bytes = (Bytes){reallocate(whole.items, whole.count, 1), whole.count};
    whole.items = NULL;
    return true;
}
