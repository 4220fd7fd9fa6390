#include "arch/calls.h"

#include "arch/decoders.h"
#include "model/extents.h"
#include "names/clones.h"

static CallInstruction (*const decoders[])(CodeBefore code) = {
    [MACHINE_X86] = decode_x86,         [MACHINE_ARM] = decode_arm,
    [MACHINE_AARCH64] = decode_aarch64, [MACHINE_POWERPC] = decode_powerpc,
    [MACHINE_MIPS] = decode_mips,       [MACHINE_RISCV] = decode_riscv,
    [MACHINE_S390] = decode_s390,
};

bool machine_is_decoded(Machine machine)
{
    return machine < LENGTH_OF(decoders) && decoders[machine];
}

CallInstruction call_before(const Image *image, uint64_t address)
{
    const Section *section = image_code_section_at(image, address - 1);
    if (!machine_is_decoded(image->target.machine) || !section ||
        address - section->address > section->bytes.size)
        return (CallInstruction){CALL_UNKNOWN, 0};
    size_t offset = (size_t)(address - section->address);
    CodeBefore code = {image, address, section->bytes.data + offset, offset};
    CallInstruction call = decoders[image->target.machine](code);
    if (image->target.word_size == 4)
        call.target &= UINT32_MAX;
    return call;
}

const char *call_target_name(const Image *image, CallInstruction call)
{
    if (call.kind == CALL_DIRECT) {
        const Symbol *symbol = image_symbol_at(image, call.target);
        /* A stub that the reader could not name is called "<plt>" or the like. */
        return symbol && symbol->name && *symbol->name != '<' ? symbol->name : NULL;
    }
    if (call.kind == CALL_THROUGH_SLOT)
        FOR_EACH (import, &image->imports)
            if (import->address == call.target)
                return import->name;
    return NULL;
}

bool call_reaches_mcount(const Image *image, CallInstruction call, bool must_be_named)
{
    if (call.kind == CALL_UNKNOWN || call.kind == CALL_NONE)
        return false;
    const char *name = call_target_name(image, call);
    return name ? name_leads_to_mcount(name) : !must_be_named;
}

bool code_starts_with_mcount(const Image *image, Extent code)
{
    enum { LONGEST_PROLOGUE = 128 };
    for (uint64_t at = code.low + 1; at <= code.high && at - code.low <= LONGEST_PROLOGUE; at++)
        if (call_reaches_mcount(image, call_before(image, at), true))
            return true;
    return false;
}

bool symbol_lacks_mcount(const Image *image, Extent extent)
{
    const Symbol *symbol = &image->symbols.items[extent.symbol];
    if (symbol->lacks_mcount)
        return true;
    /* Elsewhere, and in a stripped file, a call to mcount may not be known for one. */
    bool can_tell =
        (image->target.machine == MACHINE_X86 || image->target.machine == MACHINE_AARCH64) &&
        image->target.word_size == 8 && image->calls_mcount && !image->is_stripped &&
        !image->has_symbol_list && image_code_at(image, extent.low).size;
    return can_tell && symbol->name && !symbol->is_stub && extent.low == symbol->address &&
           !name_has_clone_suffix(symbol->name, CLONE_IS_PIECE) &&
           !code_starts_with_mcount(image, extent);
}
