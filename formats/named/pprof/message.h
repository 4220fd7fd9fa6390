/* Reads a protocol buffer's fields in place. */
#pragma once

#include "base/array.h"
#include "base/cursor.h"

typedef struct {
    uint64_t number, value;
    Bytes bytes; /* Of a string, a message or packed numbers. */
    bool has_bytes;
} Field;

typedef ARRAY(uint64_t) NumberArray;

/* False at the end of the message, or at damage, which fails the cursor. */
bool next_field(Cursor *message, Field *field);
/* Appends a repeated field's numbers, packed or not. */
bool take_numbers(Field field, NumberArray *numbers);
/* Sets values[N] from field N, for those below `count`. */
bool take_scalars(Bytes message, uint64_t *values, size_t count);

static inline Cursor open_message(Bytes bytes)
{
    return cursor_over(bytes, false, 8);
}
