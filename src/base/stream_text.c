/* A stream as text: byte-order marks and lines. */
#include "base/stream_source.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>

#include "base/numbers.h"
#include "config.h"

/* A static program cannot load glibc's converters. The one built in stops at U+FFFF. */
#if defined LINKED_STATICALLY && defined __GLIBC__
#define UTF16 "UCS-2"
#else
#define UTF16 "UTF-16"
#endif

enum { LONGEST_CHARACTER = 4, PLAIN_SPAN = 16 << 10 };

typedef struct {
    StreamSource source;
    iconv_t converter;
} Utf16Filter;

static size_t read_utf16(Stream *stream, char *into, size_t room)
{
    Stream *encoded = &stream->source->inner;
    Bytes input = stream_buffered(encoded, LONGEST_CHARACTER);
    char *from = (char *)input.data, *to = into;
    size_t left = input.size;
    if (left)
        iconv(((Utf16Filter *)stream->source)->converter, &from, &left, &to, &room);
    bool is_cut = errno == EINVAL;
    stream_advance(encoded, input.size - left);
    if (left && left == input.size)
        stream_fail(stream, "its UTF-16 %s at offset %" PRIu64 "; %s",
                    is_cut ? "is cut short" : "cannot be converted", encoded->offset,
                    is_cut ? "copy the file again" : "save it as UTF-8");
    return (size_t)(to - into);
}

static void close_utf16(StreamSource *source)
{
    iconv_close(((Utf16Filter *)source)->converter);
}

static void decode_utf16(Stream *stream, const char *encoding)
{
    Utf16Filter *filter = allocate(1, sizeof *filter);
    stream_advance(stream, 2);
    stream_add_filter(stream, &filter->source);
    stream->is_utf16 = true;
    filter->source.read = read_utf16;
    filter->converter = iconv_open("UTF-8", encoding);
    if (filter->converter == (iconv_t)-1)
        stream_fail(stream, "this system cannot convert its UTF-16; save it as UTF-8");
    else
        filter->source.close = close_utf16;
}

void stream_begin_text(Stream *stream)
{
    if (stream->is_text)
        return;
    Bytes head = stream_peek(stream, 3);
    if (bytes_start_with(head, "\xef\xbb\xbf", 3))
        stream_advance(stream, 3);
    else if (bytes_start_with(head, "\xff\xfe", 2))
        decode_utf16(stream, UTF16 "LE");
    else if (bytes_start_with(head, "\xfe\xff", 2))
        decode_utf16(stream, UTF16 "BE");
    stream->is_text = true;
}

/* The place of the first `byte` in [from, end), or else `end`. */
static size_t find_byte(const uint8_t *data, int byte, size_t from, size_t end)
{
    const uint8_t *found = data && from < end ? memchr(data + from, byte, end - from) : NULL;
    return found ? (size_t)(found - data) : end;
}

static bool refuse_line(Stream *stream, bool is_binary)
{
    if (is_binary)
        stream_fail(stream, "it is binary, not text: line %zu has a NUL byte",
                    stream->line_number + 1);
    else
        stream_fail(stream, "line %zu is longer than the limit of %d MiB", stream->line_number + 1,
                    STREAM_LONGEST_LINE >> 20);
    stream_advance(stream, stream->end - stream->start);
    return false;
}

/* Reads until the buffer holds a line's end, or all that is left. Each byte is searched once for
 * LF, however many lines end with CR before it. */
static bool measure_line(Stream *stream, size_t *length)
{
    for (size_t searched = 0;; searched = *length) {
        Bytes bytes = stream_buffered(stream, searched + 1);
        stream->without_lf = find_byte(bytes.data, '\n', stream->without_lf, bytes.size);
        *length = find_byte(bytes.data, '\r', searched, stream->without_lf);
        bool is_binary =
            !stream->allows_nul && find_byte(bytes.data, 0, searched, *length) < *length;
        if (is_binary || *length > STREAM_LONGEST_LINE)
            return refuse_line(stream, is_binary);
        if (*length < bytes.size || bytes.size == searched)
            return bytes.size > 0;
    }
}

/* Most text has only LF to look for, which is settled for a whole buffer at once. */
static bool measure_plain_line(Stream *stream, size_t *length)
{
    Bytes bytes = stream_buffered(stream, 0);
    if (!stream->plain)
        stream->plain = find_byte(bytes.data, 0, 0,
                                  find_byte(bytes.data, '\r', 0, SMALLER(bytes.size, PLAIN_SPAN)));
    *length = find_byte(bytes.data, '\n', 0, stream->plain);
    return *length < stream->plain;
}

bool stream_line(Stream *stream, TextLine *line)
{
    size_t length;
    stream_begin_text(stream);
    if (!measure_plain_line(stream, &length) && !measure_line(stream, &length))
        return false;
    Bytes bytes = stream_buffered(stream, 0);
    bool is_unended = length == bytes.size;
    size_t ending = !is_unended;
    if (is_unended && stream->failure) /* Not the file's last line, but part of a line. */
        return false;
    if (!is_unended && stream->buffer[stream->start + length] == '\r') {
        bytes = stream_buffered(stream, length + 2);
        ending += length + 1 < bytes.size && stream->buffer[stream->start + length + 1] == '\n';
    }
    *line = (TextLine){stream->buffer + stream->start, length, is_unended};
    line->text[length] = '\0';
    stream_advance(stream, length + ending);
    stream->line_number++;
    return true;
}

char *text_line_trimmed(TextLine *line)
{
    while (line->length && (uint8_t)line->text[line->length - 1] <= ' ' &&
           isspace(line->text[line->length - 1]))
        line->text[--line->length] = '\0';
    for (; *line->text == ' ' || *line->text == '\t'; line->text++)
        line->length--;
    return line->text;
}
