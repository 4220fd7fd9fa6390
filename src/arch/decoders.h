/* The decoders behind call_before, one for each family of machines. */
#pragma once

#include "arch/calls.h"
#include "base/numbers.h"

/* The code that ends at a return address. */
typedef struct {
    const Image *image;
    uint64_t address;
    const uint8_t *end;
    size_t available; /* Bytes before `end`. */
} CodeBefore;

/* The integer of `size` bytes that starts `distance` bytes back; 0 before the section's start. */
static inline uint32_t code_unit(CodeBefore code, size_t distance, unsigned size, bool big_endian)
{
    if (distance > code.available)
        return 0;
    Cursor cursor = cursor_over((Bytes){code.end - distance, size}, big_endian, size);
    return (uint32_t)cursor_word(&cursor);
}

static inline uint32_t bit_field(uint32_t word, unsigned lowest, unsigned count)
{
    return word >> lowest & ((1U << count) - 1);
}

static inline CallInstruction direct_to(uint64_t target)
{
    return (CallInstruction){CALL_DIRECT, target};
}

static inline CallInstruction indirect_if(bool is_call)
{
    return (CallInstruction){is_call ? CALL_INDIRECT : CALL_NONE, 0};
}

CallInstruction decode_x86(CodeBefore code);
CallInstruction decode_arm(CodeBefore code);
CallInstruction decode_aarch64(CodeBefore code);
CallInstruction decode_powerpc(CodeBefore code);
CallInstruction decode_mips(CodeBefore code);
CallInstruction decode_riscv(CodeBefore code);
CallInstruction decode_s390(CodeBefore code);
