#include "formats/object/eh_frame.h"

#include "base/hash.h"

/* A pointer's encoding: its form in the low bits, and above them what it is relative to. */
enum { FORM_WORD = 0, FORM_LEB128 = 1, FORM_16 = 2, FORM_64 = 4, FORM_SIGNED = 8, FORM_MASK = 0xf };
enum { RELATIVE_TO_ITSELF = 0x10, ENCODING_UNKNOWN = 0xff };

uint64_t eh_frame_number(Cursor *cursor, uint8_t encoding)
{
    unsigned form = encoding & FORM_MASK & ~FORM_SIGNED;
    if (form == FORM_WORD)
        return cursor_word(cursor);
    if (form == FORM_LEB128 || form > FORM_64) {
        cursor->failed |= (encoding & FORM_MASK) != FORM_LEB128;
        return cursor_uleb128(cursor);
    }
    unsigned size = 2u << (form - FORM_16);
    uint64_t sign = encoding & FORM_SIGNED ? UINT64_C(1) << (8 * size - 1) : 0;
    return (cursor_unsigned(cursor, size) ^ sign) - sign;
}

uint64_t eh_frame_pointer(Cursor *cursor, uint8_t encoding)
{
    unsigned relation = encoding & ~FORM_MASK;
    uint64_t pointer = relation == RELATIVE_TO_ITSELF ? cursor_position(cursor) : 0;
    cursor->failed |= relation && relation != RELATIVE_TO_ITSELF;
    pointer += eh_frame_number(cursor, encoding);
    return cursor->word_size == 4 ? (uint32_t)pointer : pointer;
}

/* Reads a common information entry as far as the encoding of its functions' addresses. */
static uint8_t read_address_encoding(Cursor *entry)
{
    uint8_t version = cursor_u8(entry);
    const char *augmentation = cursor_string(entry);
    if (*augmentation != 'z')
        return FORM_WORD;
    cursor_uleb128(entry); /* The alignments of code and data. */
    cursor_uleb128(entry);
    if (version == 1) /* The register that holds the return address. */
        cursor_u8(entry);
    else
        cursor_uleb128(entry);
    cursor_uleb128(entry); /* The size of what the augmentation describes. */
    for (const char *letter = augmentation + 1; *letter; letter++) {
        if (*letter == 'R')
            return cursor_u8(entry);
        if (*letter == 'P')
            eh_frame_number(entry, cursor_u8(entry));
        else if (*letter == 'L')
            cursor_u8(entry);
    }
    return entry->failed ? ENCODING_UNKNOWN : FORM_WORD;
}

static Cursor cursor_at_address(const Image *image, Bytes bytes, uint64_t address)
{
    Cursor cursor = cursor_over(bytes, image->target.big_endian, image->target.word_size);
    cursor.origin = address;
    return cursor;
}

void eh_frame_find_functions(const Image *image, Bytes frames, uint64_t address,
                             SymbolArray *starts)
{
    CLEANUP(pair_map_free) PairMap encodings = {0}; /* By the address of their entry. */
    Cursor cursor = cursor_at_address(image, frames, address);
    for (uint32_t size; (size = cursor_u32(&cursor));) {
        Cursor entry = cursor_take(&cursor, size);
        uint32_t distance_to_common = cursor_u32(&entry);
        if (!distance_to_common) {
            *pair_map_slot(&encodings, entry.origin, 0) = read_address_encoding(&entry);
            continue;
        }
        uint8_t encoding =
            (uint8_t)pair_map_get(&encodings, entry.origin + sizeof size - distance_to_common, 0);
        Symbol start = {.address = eh_frame_pointer(&entry, encoding)};
        start.size = eh_frame_number(&entry, encoding);
        if (!entry.failed && start.size)
            ARRAY_PUSH(starts, start);
    }
}

uint64_t eh_frame_address(const Image *image, Bytes header, uint64_t header_address)
{
    Cursor cursor = cursor_at_address(image, header, header_address);
    uint8_t version = cursor_u8(&cursor), encoding = cursor_u8(&cursor);
    cursor_skip(&cursor, 2); /* The encodings of the search table. */
    uint64_t address = eh_frame_pointer(&cursor, encoding);
    return version == 1 && !cursor.failed ? address : 0;
}
