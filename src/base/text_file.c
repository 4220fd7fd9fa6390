#include "base/text_file.h"

#include <ctype.h>

#include "base/stream.h"

bool text_file_open(TextFile *text, Bytes bytes, Error *error)
{
    *text = (TextFile){0};
    CLEANUP(stream_close) Stream stream;
    stream_over_text(&stream, bytes);
    if (!stream.is_utf16) {
        bytes_slice(bytes, stream.offset, bytes.size - stream.offset, &text->bytes);
        return true;
    }
    for (Bytes block; (block = stream_block(&stream)).size;)
        put_bytes(&text->converted, block.data, block.size);
    text->bytes = (Bytes){(const uint8_t *)text->converted.buffer, text->converted.length};
    return stream_check(&stream, error);
}

void text_file_close(TextFile *text)
{
    output_free(&text->converted);
    *text = (TextFile){0};
}

size_t text_file_line_at(Bytes text, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text.data[i] == '\n';
    return line;
}

char *text_file_decode(Arena *arena, Bytes bytes, Error *error)
{
    CLEANUP(text_file_close) TextFile text = {0};
    if (!text_file_open(&text, bytes, error))
        return NULL;
    if (text.bytes.size && memchr(text.bytes.data, '\0', text.bytes.size)) {
        error_set(error, "it is binary, not text");
        return NULL;
    }
    return arena_copy(arena, (const char *)text.bytes.data, text.bytes.size);
}

char *text_file_next_line(char **rest)
{
    char *line = *rest + strspn(*rest, " \t"), *end = line + strcspn(line, "\r\n");
    *rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    while (end > line && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return line;
}
