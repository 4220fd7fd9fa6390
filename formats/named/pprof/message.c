#include "formats/named/pprof/message.h"

#include <string.h>

enum { WIRE_NUMBER = 0, WIRE_64_BITS = 1, WIRE_BYTES = 2, WIRE_32_BITS = 5 };

/* Most take one or two bytes. */
static inline uint64_t take_varint(Cursor *cursor)
{
    if (cursor_left(cursor) < 2)
        return cursor_uleb128(cursor);
    const uint8_t *at = cursor->bytes.data + cursor->offset;
    if (at[0] & at[1] & 0x80)
        return cursor_uleb128(cursor);
    cursor->offset += 1 + (at[0] >> 7);
    return at[0] < 0x80 ? at[0] : (at[0] & 0x7fU) | (uint64_t)at[1] << 7;
}

static inline __attribute__((always_inline)) bool take_field(Cursor *message, Field *field)
{
    if (message->failed || !cursor_left(message))
        return false;
    uint64_t key = take_varint(message), wire = key & 7;
    *field = (Field){.number = key >> 3, .has_bytes = wire == WIRE_BYTES};
    if (wire == WIRE_NUMBER)
        field->value = take_varint(message);
    else if (wire == WIRE_BYTES)
        field->bytes = cursor_bytes(message, take_varint(message));
    else if (wire == WIRE_64_BITS || wire == WIRE_32_BITS)
        cursor_skip(message, wire == WIRE_64_BITS ? 8 : 4);
    else
        message->failed = true;
    message->failed |= !field->number;
    return !message->failed;
}

bool next_field(Cursor *message, Field *field)
{
    return take_field(message, field);
}

bool take_numbers(Field field, NumberArray *numbers)
{
    if (!field.has_bytes)
        ARRAY_PUSH(numbers, field.value);
    ARRAY_RESERVE(numbers, field.bytes.size);
    uint64_t number = 0;
    unsigned shift = 0;
    for (size_t i = 0; i < field.bytes.size && shift < 64; i++) {
        uint8_t byte = field.bytes.data[i];
        number |= (uint64_t)(byte & 0x7f) << shift;
        /* Without a branch, as lengths vary at random. */
        bool goes_on = byte >> 7;
        numbers->items[numbers->count] = number;
        numbers->count += !goes_on;
        number *= goes_on;
        shift = (shift + 7) * goes_on;
    }
    return !shift;
}

bool take_scalars(Bytes message, uint64_t *values, size_t count)
{
    memset(values, 0, count * sizeof *values);
    Cursor cursor = open_message(message);
    for (Field field; take_field(&cursor, &field);)
        if (field.number < count)
            values[field.number] = field.value;
    return !cursor.failed;
}
