/* x86 cannot be decoded backwards with certainty, so this asks whether any call could end here. */
#include "arch/decoders.h"

enum { CALL_RELATIVE = 0xe8, GROUP_5 = 0xff, GROUP_5_CALL = 2, MODRM_ADDRESS_ONLY = 0x15 };

static uint32_t byte_at(CodeBefore code, size_t distance)
{
    return code_unit(code, distance, 1, false);
}

/* The length of an FF /2 instruction with these addressing bytes. */
static size_t indirect_call_length(uint32_t modrm, uint32_t sib)
{
    uint32_t mode = modrm >> 6;
    if (mode == 3)
        return 2;
    bool has_sib = (modrm & 7) == 4;
    bool lacks_base = mode == 0 && ((has_sib ? sib : modrm) & 7) == 5;
    return 2 + has_sib + (mode == 1 ? 1 : mode == 2 || lacks_base ? 4 : 0);
}

static bool ends_indirect_call(CodeBefore code)
{
    for (size_t length = 2; length <= 7; length++) {
        if (byte_at(code, length) != GROUP_5)
            continue;
        uint32_t modrm = byte_at(code, length - 1);
        if (bit_field(modrm, 3, 3) == GROUP_5_CALL &&
            indirect_call_length(modrm, length > 2 ? byte_at(code, length - 2) : 0) == length)
            return true;
    }
    return false;
}

CallInstruction decode_x86(CodeBefore code)
{
    uint32_t operand = code_unit(code, 4, 4, false);
    uint64_t relative = code.address + sign_extended(operand, 32);
    bool is_64_bit = code.image->target.word_size == 8;
    if (byte_at(code, 5) == CALL_RELATIVE &&
        image_code_section_at(code.image, is_64_bit ? relative : (uint32_t)relative))
        return direct_to(relative);
    if (byte_at(code, 6) == GROUP_5 && byte_at(code, 5) == MODRM_ADDRESS_ONLY)
        return (CallInstruction){CALL_THROUGH_SLOT, is_64_bit ? relative : operand};
    return indirect_if(ends_indirect_call(code));
}
