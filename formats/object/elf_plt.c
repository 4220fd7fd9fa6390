/* Names the entries of a PLT. Linkers lay them out in many ways, so each is decoded as far as
 * the slot that it jumps through, and takes the name of that import. */
#include "base/numbers.h"
#include "base/text.h"
#include "formats/object/elf_file.h"

/* Returns the slot of the entry that begins at the cursor, or 0 if none does. The cursor's origin
 * is an address, and `got` is what 32-bit x86 keeps in %ebx. */
typedef uint64_t DecodeEntry(Cursor *code, uint64_t got);

/* Moves past the next `size` bytes if they hold `value`. */
static bool skip_if(Cursor *code, unsigned size, uint32_t value)
{
    Cursor after = *code;
    if (cursor_unsigned(&after, size) != value)
        return false;
    *code = after;
    return true;
}

static uint64_t decode_x86(Cursor *code, uint64_t got, bool is_relative)
{
    skip_if(code, 4, is_relative ? 0xfa1e0ff3 : 0xfb1e0ff3); /* endbr */
    if (is_relative ? skip_if(code, 2, 0xbb41)
                    : skip_if(code, 1, 0xb9)) /* mold's mov of an index */
        cursor_skip(code, 4);
    skip_if(code, 1, 0xf2);       /* bnd */
    if (skip_if(code, 2, 0xa3ff)) /* jmp *offset(%ebx) */
        return got + cursor_u32(code);
    if (!skip_if(code, 2, 0x25ff))
        return 0;
    uint32_t operand = cursor_u32(code);
    return is_relative ? cursor_position(code) + sign_extended(operand, 32) : operand;
}

static uint64_t decode_i386(Cursor *code, uint64_t got)
{
    return decode_x86(code, got, false);
}

static uint64_t decode_x86_64(Cursor *code, uint64_t got)
{
    return decode_x86(code, got, true);
}

static uint64_t decode_aarch64(Cursor *code, uint64_t got)
{
    (void)got;
    skip_if(code, 4, 0xd503245f); /* bti c */
    uint64_t page = cursor_position(code) & ~UINT64_C(0xfff);
    uint32_t adrp = cursor_u32(code), load = cursor_u32(code);
    if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0; /* Not adrp x16, page; ldr x17, [x16, offset] */
    uint64_t pages = sign_extended((adrp >> 5 << 2) | (adrp >> 29 & 3), 21);
    return page + (pages << 12) + (uint64_t)(load >> 10 & 0xfff) * 8;
}

static uint32_t arm_immediate(uint32_t instruction)
{
    uint32_t value = instruction & 0xff, rotation = (instruction >> 8 & 0xf) * 2;
    return value >> rotation | value << (-rotation & 31);
}

static uint64_t decode_arm(Cursor *code, uint64_t got)
{
    (void)got;
    if (skip_if(code, 2, 0x4778)) /* bx pc, for callers in Thumb code */
        cursor_skip(code, 2);
    uint64_t slot = cursor_position(code) + 8;
    uint32_t instruction = cursor_u32(code);
    if ((instruction & 0xfffff000) != 0xe28fc000) /* add ip, pc, #n */
        return 0;
    do {
        slot += arm_immediate(instruction);
        instruction = cursor_u32(code);
    } while ((instruction & 0xfffff000) == 0xe28cc000); /* add ip, ip, #n */
    return (instruction & 0xfffff000) == 0xe5bcf000 ? slot + (instruction & 0xfff) : 0;
}

static uint64_t decode_riscv(Cursor *code, uint64_t got)
{
    (void)got;
    uint64_t address = cursor_position(code);
    uint32_t upper = cursor_u32(code), load = cursor_u32(code);
    if ((upper & 0xfff) != 0xe17 || (load & 0xfefff) != 0xe2e03)
        return 0; /* Not auipc t3, high; ld or lw t3, low(t3) */
    return address + sign_extended(upper & 0xfffff000, 32) + sign_extended(load >> 20, 12);
}

static uint64_t decode_s390(Cursor *code, uint64_t got)
{
    (void)got;
    uint64_t address = cursor_position(code);
    if (!skip_if(code, 2, 0xc010)) /* larl %r1, slot */
        return 0;
    uint64_t slot = address + 2 * sign_extended(cursor_u32(code), 32);
    return skip_if(code, 2, 0xe310) ? slot : 0; /* lg %r1, 0(%r1) */
}

/* Two instructions with these opcodes and registers, each of which holds half of an address. */
static uint64_t decode_halves(Cursor *code, uint32_t set_high, uint32_t load_low)
{
    uint32_t high = cursor_u32(code), low = cursor_u32(code);
    return high >> 16 == set_high && low >> 16 == load_low ? (high << 16) + sign_extended(low, 16)
                                                           : 0;
}

static uint64_t decode_mips(Cursor *code, uint64_t got)
{
    (void)got;
    return decode_halves(code, 0x3c0f, 0x8df9); /* lui t7, high; lw t9, low(t7) */
}

static const struct {
    unsigned machine;
    bool is_little_endian; /* Its instructions are, whatever the order of data. */
    DecodeEntry *decode;
} decoders[] = {
    {EM_386, true, decode_i386},        {EM_X86_64, true, decode_x86_64},
    {EM_AARCH64, true, decode_aarch64}, {EM_ARM, true, decode_arm},
    {EM_RISCV, true, decode_riscv},     {EM_S390, false, decode_s390},
    {EM_MIPS, false, decode_mips},
};

typedef struct {
    ElfFile *file;
    PairMap imports; /* By slot. Each names one stub at most. */
    uint64_t got;
    DecodeEntry *decode;
    bool big_endian;
} Plt;

static const char *take_import(Plt *plt, uint64_t slot)
{
    const Image *image = plt->file->image;
    slot = image->target.word_size == 4 ? (uint32_t)slot : slot;
    uint32_t index = pair_map_get(&plt->imports, slot, 0);
    if (index == NO_INDEX)
        return NULL;
    *pair_map_slot(&plt->imports, slot, 0) = NO_INDEX;
    return image->imports.items[index].name;
}

static Cursor code_at(const Plt *plt, const ElfSection *section, size_t offset)
{
    Cursor code = cursor_over(section->bytes, plt->big_endian, 4);
    code.origin = section->header.sh_addr;
    cursor_seek(&code, offset);
    return code;
}

/* Each stub runs to the next. The header and entries of unknown imports are "<plt>". */
static void add_entries(Plt *plt, const ElfSection *section)
{
    enum { ALIGNMENT = 4 };
    Image *image = plt->file->image;
    const char *name = NULL;
    size_t start = 0;
    for (size_t at = 0; plt->decode && at < section->bytes.size; at += ALIGNMENT) {
        Cursor code = code_at(plt, section, at);
        uint64_t slot = plt->decode(&code, plt->got);
        if (!slot || code.failed)
            continue;
        const char *next = take_import(plt, slot);
        if (name || next) {
            if (at > start)
                reader_add_stub(image, name, section->header.sh_addr + start, at - start);
            name = next;
            start = at;
        }
        at = round_down(code.offset - 1, ALIGNMENT);
    }
    reader_add_stub(image, name, section->header.sh_addr + start, section->header.sh_size - start);
}

/* 32-bit PowerPC has its stubs among the code. Those of a PIE have symbols instead. */
static void find_powerpc_stubs(Plt *plt, const ElfSection *text)
{
    enum { STUB_SIZE = 16 };
    for (size_t at = 0; at + STUB_SIZE <= text->bytes.size; at += 4) {
        Cursor code = code_at(plt, text, at);
        uint64_t slot = decode_halves(&code, 0x3d60, 0x816b); /* lis r11, high; lwz r11, low(r11) */
        if (!slot || !skip_if(&code, 4, 0x7d6903a6) || !skip_if(&code, 4, 0x4e800420))
            continue; /* Not mtctr r11; bctr */
        const char *name = take_import(plt, slot);
        if (name)
            reader_add_stub(plt->file->image, name, text->header.sh_addr + at, STUB_SIZE);
    }
}

static void close_plt(Plt *plt)
{
    pair_map_free(&plt->imports);
}

void elf_add_stubs(ElfFile *file)
{
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".plt.bnd", ".iplt"};
    const Image *image = file->image;
    CLEANUP(close_plt)
    Plt plt = {file, .got = elf_dynamic_value(file, DT_PLTGOT),
               .big_endian = image->target.big_endian};
    for (size_t i = 0; i < LENGTH_OF(decoders); i++) {
        if (decoders[i].machine == file->header.e_machine) {
            plt.decode = decoders[i].decode;
            plt.big_endian &= !decoders[i].is_little_endian;
        }
    }
    for (size_t i = 0; i < image->imports.count; i++)
        *pair_map_slot(&plt.imports, image->imports.items[i].address, 0) = (uint32_t)i;
    for (size_t i = 0; i < LENGTH_OF(names); i++) {
        const ElfSection *section = elf_section_named(file, names[i]);
        if (section && elf_section_is_code(section) && section->header.sh_size)
            add_entries(&plt, section);
    }
    const ElfSection *text = elf_section_named(file, ".text");
    if (file->header.e_machine == EM_PPC && text && image->imports.count)
        find_powerpc_stubs(&plt, text);
}
