#include "runtime/eh_frame.h"

/* How a pointer is encoded: its form in the low bits, and what it is relative to. */
enum {
    FORM_BITS = 0x0f,
    SIZE_BITS = 0x07,
    FORM_LEB = 0x01,
    FORM_4_BYTES = 0x03,
    IS_SIGNED = 0x08,
    BASE_BITS = 0x70,
    FROM_HERE = 0x10,
    FROM_INDEX = 0x30,
};

Input take_block(Input *input, uint64_t size)
{
    if (size > (uint64_t)(input->end - input->next)) {
        input->next = input->end;
        input->failed = true;
        return *input;
    }
    input->next += size;
    return (Input){input->next - size, input->next, false};
}

uint64_t take_unsigned(Input *input, size_t size)
{
    Input bytes = take_block(input, size);
    uint64_t value = 0;
    while (bytes.end > bytes.next)
        value = value << 8 | *--bytes.end;
    return value;
}

int64_t take_signed(Input *input, size_t size)
{
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return (int64_t)((take_unsigned(input, size) ^ sign) - sign);
}

static uint64_t take_leb(Input *input, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = take_unsigned(input, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return is_signed && byte & 0x40 ? value | (UINT64_MAX << 7 << shift) : value;
    }
    input->failed = true;
    return 0;
}

uint64_t take_uleb(Input *input)
{
    return take_leb(input, false);
}

int64_t take_sleb(Input *input)
{
    return (int64_t)take_leb(input, true);
}

static uintptr_t take_pointer(Input *input, unsigned encoding)
{
    static const uint8_t sizes[SIZE_BITS + 1] = {8, 8, 2, 4, 8, 8, 8, 8};
    uintptr_t base = (encoding & BASE_BITS) == FROM_HERE ? (uintptr_t)input->next : 0;
    size_t size = sizes[encoding & SIZE_BITS];
    if ((encoding & SIZE_BITS) == FORM_LEB)
        return base + take_leb(input, encoding & IS_SIGNED);
    return base +
           (encoding & IS_SIGNED ? (uint64_t)take_signed(input, size) : take_unsigned(input, size));
}

static Input input_at(const Module *module, uintptr_t address)
{
    if (address < module->unwind_start || address > module->unwind_end)
        return (Input){.failed = true};
    return (Input){(const uint8_t *)address, (const uint8_t *)module->unwind_end, false};
}

static Input record_at(const Module *module, uintptr_t address)
{
    Input input = input_at(module, address);
    return take_block(&input, take_unsigned(&input, 4));
}

/* .eh_frame_hdr as every linker writes it: a sorted table of pairs of 32-bit offsets, of a function
 * and its entry. Returns the last entry that starts by `address`, or 0. */
static uintptr_t search_index(const Module *module, uintptr_t address)
{
    uintptr_t index = module->unwind_index;
    Input input = input_at(module, index);
    uint64_t version = take_unsigned(&input, 1), frames_form = take_unsigned(&input, 1);
    uint64_t count_form = take_unsigned(&input, 1), table_form = take_unsigned(&input, 1);
    take_pointer(&input, (unsigned)frames_form);
    uint64_t low = 0, high = take_pointer(&input, (unsigned)count_form) & UINT32_MAX;
    const int32_t *pairs = (const int32_t *)take_block(&input, 8 * high).next;
    if (input.failed || version != 1 || table_form != (FROM_INDEX | IS_SIGNED | FORM_4_BYTES))
        return 0;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        if (index + (uintptr_t)pairs[2 * middle] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? index + (uintptr_t)pairs[2 * low - 1] : 0;
}

typedef struct {
    unsigned pointer_encoding;
    bool has_extra_data;
} Augmentation;

static Augmentation read_augmentation(Input *input, const uint8_t *letters)
{
    Augmentation found = {.has_extra_data = *letters == 'z'};
    if (!found.has_extra_data) {
        input->failed |= *letters != '\0';
        return found;
    }
    Input data = take_block(input, take_uleb(input));
    while (*++letters) {
        if (*letters == 'R')
            found.pointer_encoding = (unsigned)take_unsigned(&data, 1);
        else if (*letters == 'P')
            take_pointer(&data, (unsigned)take_unsigned(&data, 1));
        else if (*letters == 'L')
            take_unsigned(&data, 1);
    }
    return found;
}

static bool read_common_entry(Input input, FrameEntry *entry, Augmentation *augmentation)
{
    uint64_t id = take_unsigned(&input, 4), version = take_unsigned(&input, 1);
    const uint8_t *letters = input.next;
    while (take_unsigned(&input, 1))
        continue;
    entry->code_factor = take_uleb(&input);
    entry->data_factor = take_sleb(&input);
    take_uleb(&input); /* The return address's column, which the processor's ABI fixes. */
    if (input.failed || id || (version != 1 && version != 3))
        return false;
    *augmentation = read_augmentation(&input, letters);
    entry->common_steps = input;
    return !input.failed;
}

bool eh_frame_find(const Module *module, uintptr_t address, FrameEntry *entry)
{
    Input input = record_at(module, search_index(module, address));
    uintptr_t here = (uintptr_t)input.next;
    Augmentation augmentation;
    if (!read_common_entry(record_at(module, here - take_unsigned(&input, 4)), entry,
                           &augmentation))
        return false;
    entry->start = take_pointer(&input, augmentation.pointer_encoding);
    entry->end = entry->start + take_pointer(&input, augmentation.pointer_encoding & FORM_BITS);
    if (augmentation.has_extra_data)
        take_block(&input, take_uleb(&input));
    entry->own_steps = input;
    return !input.failed && address >= entry->start && address < entry->end;
}
