#include "formats/named/pprof/message.h"

#include <string.h>

enum { WIRE_NUMBER = 0, WIRE_64_BITS = 1, WIRE_BYTES = 2, WIRE_32_BITS = 5 };

/* Most take one byte. */
static inline uint64_t take_varint(Cursor *cursor)
{
    return cursor_left(cursor) && cursor->bytes.data[cursor->offset] < 0x80
               ? cursor->bytes.data[cursor->offset++]
               : cursor_uleb128(cursor);
}

bool next_field(Cursor *message, Field *field)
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
    for (Field field; next_field(&cursor, &field);)
        if (field.number < count)
            values[field.number] = field.value;
    return !cursor.failed;
}
