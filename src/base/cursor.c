#include "base/cursor.h"

#include <inttypes.h>

#include "base/numbers.h"

bool bytes_slice(Bytes bytes, uint64_t offset, uint64_t size, Bytes *part)
{
    if (offset > bytes.size || size > bytes.size - offset)
        return false;
    *part = (Bytes){offset ? bytes.data + offset : bytes.data, (size_t)size};
    return true;
}

const char *bytes_string_at(Bytes bytes, uint64_t offset)
{
    if (offset >= bytes.size)
        return NULL;
    /* A table that ends in NUL needs no scan, which keeps its pages untouched. */
    bool ends =
        !bytes.data[bytes.size - 1] || memchr(bytes.data + offset, 0, bytes.size - (size_t)offset);
    return ends ? (const char *)bytes.data + offset : NULL;
}

bool bytes_start_with(Bytes bytes, const void *prefix, size_t size)
{
    return bytes.size >= size && (!size || memcmp(bytes.data, prefix, size) == 0);
}

bool bytes_contain(Bytes bytes, const char *text)
{
    return bytes.size && memmem(bytes.data, bytes.size, text, strlen(text));
}

bool bytes_equal(Bytes a, Bytes b)
{
    return a.size == b.size && bytes_start_with(a, b.data, b.size);
}

void cursor_seek(Cursor *cursor, uint64_t offset)
{
    if (cursor->failed)
        return;
    cursor->failed = offset > cursor->bytes.size;
    cursor->offset = (size_t)SMALLER(offset, cursor->bytes.size);
}

uint64_t cursor_uleb128(Cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return value;
    }
    cursor->failed = true;
    return 0;
}

int64_t cursor_sleb128(Cursor *cursor)
{
    size_t start = cursor->offset;
    uint64_t value = cursor_uleb128(cursor);
    size_t bits = 7 * (cursor->offset - start);
    uint64_t sign = bits && bits < 64 ? UINT64_C(1) << (bits - 1) : 0;
    return (int64_t)((value ^ sign) - sign);
}

const char *cursor_string(Cursor *cursor)
{
    const char *text = cursor->failed ? NULL : bytes_string_at(cursor->bytes, cursor->offset);
    if (!text) {
        cursor->failed = true;
        return "";
    }
    cursor->offset += strlen(text) + 1;
    return text;
}

Cursor cursor_take(Cursor *cursor, uint64_t size)
{
    Cursor part = *cursor;
    part.origin = cursor_position(cursor);
    part.offset = 0;
    part.bytes = cursor_bytes(cursor, size);
    part.failed = cursor->failed;
    return part;
}

bool cursor_expect(Cursor *cursor, uint64_t count, uint64_t size)
{
    if (saturating_multiply(count, size) > cursor_left(cursor))
        cursor->failed = true;
    return !cursor->failed;
}

bool cursor_check(const Cursor *cursor, const char *what, Error *error)
{
    return !cursor->failed ||
           FAIL(error, "cut short at offset %" PRIu64 ", in %s", cursor_position(cursor), what);
}
