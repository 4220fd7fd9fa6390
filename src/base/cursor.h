/* The one way that parsers read bytes: bounds-checked and in the file's byte order.
 *
 * Failure is sticky. A read past the end returns zeros and marks the cursor, so a parser reads a
 * whole record and then checks once, with cursor_check. */
#pragma once

#include <string.h>

#include "base/error.h"

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

typedef struct {
    Bytes bytes;
    size_t offset;   /* After a failure, where the failed read began. */
    uint64_t origin; /* Where `bytes` begins in its file, for messages. */
    unsigned word_size;
    bool big_endian;
    bool failed;
} Cursor;

static inline Cursor cursor_over(Bytes bytes, bool big_endian, unsigned word_size)
{
    return (Cursor){.bytes = bytes, .big_endian = big_endian, .word_size = word_size};
}

/* Sets `part` if [offset, offset + size) lies within `bytes`. */
bool bytes_slice(Bytes bytes, uint64_t offset, uint64_t size, Bytes *part);
/* The NUL-terminated string at `offset`, or NULL if it does not end within `bytes`. */
const char *bytes_string_at(Bytes bytes, uint64_t offset);
bool bytes_start_with(Bytes bytes, const void *prefix, size_t size);
bool bytes_contain(Bytes bytes, const char *text);
bool bytes_equal(Bytes a, Bytes b);

static inline size_t cursor_left(const Cursor *cursor)
{
    return cursor->failed ? 0 : cursor->bytes.size - cursor->offset;
}

/* The offset in the file. */
static inline uint64_t cursor_position(const Cursor *cursor)
{
    return cursor->origin + cursor->offset;
}

/* Takes the next `size` bytes; on failure the result is empty. */
static inline Bytes cursor_bytes(Cursor *cursor, uint64_t size)
{
    if (cursor->failed || size > cursor_left(cursor)) {
        cursor->failed = true;
        return (Bytes){0};
    }
    if (!size)
        return (Bytes){cursor->bytes.data, 0};
    cursor->offset += (size_t)size;
    return (Bytes){cursor->bytes.data + cursor->offset - size, (size_t)size};
}

/* Reads an unsigned integer of 1 to 8 bytes. */
static inline uint64_t cursor_unsigned(Cursor *cursor, unsigned size)
{
    Bytes bytes = cursor_bytes(cursor, size);
    uint64_t value = 0;
    if (!bytes.size)
        return 0;
    if (size == 4) { /* Constant sizes compile to one load. */
        memcpy(&value, bytes.data, 4);
    } else if (size == 8) {
        memcpy(&value, bytes.data, 8);
    } else {
        memcpy(&value, bytes.data, size);
    }
    if (cursor->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
        value = __builtin_bswap64(value);
    return cursor->big_endian ? value >> (64 - 8 * size) : value;
}

static inline uint8_t cursor_u8(Cursor *cursor)
{
    return (uint8_t)cursor_unsigned(cursor, 1);
}

static inline uint16_t cursor_u16(Cursor *cursor)
{
    return (uint16_t)cursor_unsigned(cursor, 2);
}

static inline uint32_t cursor_u32(Cursor *cursor)
{
    return (uint32_t)cursor_unsigned(cursor, 4);
}

static inline uint64_t cursor_u64(Cursor *cursor)
{
    return cursor_unsigned(cursor, 8);
}

/* Reads a pointer-sized integer. */
static inline uint64_t cursor_word(Cursor *cursor)
{
    return cursor_unsigned(cursor, cursor->word_size);
}

static inline void cursor_skip(Cursor *cursor, uint64_t size)
{
    cursor_bytes(cursor, size);
}

void cursor_seek(Cursor *cursor, uint64_t offset);
uint64_t cursor_uleb128(Cursor *cursor);
int64_t cursor_sleb128(Cursor *cursor);
/* Reads a NUL-terminated string in place; "" on failure. */
const char *cursor_string(Cursor *cursor);
/* Takes the next `size` bytes as a cursor of their own, which fails if this one does. */
Cursor cursor_take(Cursor *cursor, uint64_t size);
/* Whether `count` items of `size` bytes are left. Marks the cursor if not. */
bool cursor_expect(Cursor *cursor, uint64_t count, uint64_t size);

/* False if a read failed, with "cut short at offset N, in <what>". */
bool cursor_check(const Cursor *cursor, const char *what, Error *error);
