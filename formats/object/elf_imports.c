/* What the dynamic linker fills in: the slots of the GOT, and PowerPC's function descriptors. */
#include "formats/object/elf_file.h"

/* A machine's types of relocation. */
typedef struct {
    unsigned machine, jump_slot, global_data, indirect;
} RelocationTypes;

static const RelocationTypes relocation_types[] = {
    {EM_X86_64, R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, R_X86_64_IRELATIVE},
    {EM_386, R_386_JMP_SLOT, R_386_GLOB_DAT, R_386_IRELATIVE},
    {EM_AARCH64, R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT, R_AARCH64_IRELATIVE},
    {EM_ARM, R_ARM_JUMP_SLOT, R_ARM_GLOB_DAT, R_ARM_IRELATIVE},
    {EM_PPC, R_PPC_JMP_SLOT, R_PPC_GLOB_DAT, R_PPC_IRELATIVE},
    {EM_PPC64, R_PPC64_JMP_SLOT, R_PPC64_GLOB_DAT, R_PPC64_IRELATIVE},
    {EM_MIPS, R_MIPS_JUMP_SLOT, R_MIPS_GLOB_DAT, NO_INDEX},
    {EM_RISCV, R_RISCV_JUMP_SLOT, R_RISCV_64, 58 /* R_RISCV_IRELATIVE is recent. */},
    {EM_S390, R_390_JMP_SLOT, R_390_GLOB_DAT, R_390_IRELATIVE},
};

/* Goes through every relocation that is applied at run time. */
typedef struct {
    ElfFile *file;
    size_t next_section;
    ElfTable table;
    int next_entry;
    bool has_addends;
} Relocations;

static bool next_relocation(Relocations *all, GElf_Rela *entry)
{
    while (all->next_entry == all->table.count) {
        if (all->next_section == all->file->sections.count)
            return false;
        const ElfSection *section = &all->file->sections.items[all->next_section++];
        unsigned type = section->header.sh_type;
        if ((type != SHT_RELA && type != SHT_REL) || !(section->header.sh_flags & SHF_ALLOC))
            continue;
        all->has_addends = type == SHT_RELA;
        all->table =
            elf_table(all->file, section->bytes, all->has_addends ? ELF_T_RELA : ELF_T_REL);
        all->next_entry = 0;
    }
    if (all->has_addends)
        return gelf_getrela(all->table.data, all->next_entry++, entry);
    GElf_Rel plain;
    if (!gelf_getrel(all->table.data, all->next_entry++, &plain))
        return false;
    *entry = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

void elf_read_descriptor_relocations(ElfFile *file)
{
    const ElfSection *descriptors = elf_section_named(file, ".opd");
    Relocations all = {.file = file};
    for (GElf_Rela entry; descriptors && next_relocation(&all, &entry);) {
        if (GELF_R_TYPE(entry.r_info) != R_PPC64_RELATIVE ||
            entry.r_offset - descriptors->header.sh_addr >= descriptors->header.sh_size)
            continue;
        *pair_map_slot(&file->relocated, entry.r_offset, 0) = (uint32_t)file->addends.count;
        ARRAY_PUSH(&file->addends, (uint64_t)entry.r_addend);
    }
}

uint64_t elf_pointer_at(const ElfFile *file, uint64_t address)
{
    uint32_t index = pair_map_get(&file->relocated, address, 0);
    if (index != NO_INDEX)
        return file->addends.items[index];
    Cursor cursor = elf_cursor(file, elf_bytes_at(file, address));
    return cursor_word(&cursor);
}

static bool add_import(ElfFile *file, uint64_t slot, uint64_t index, Error *error)
{
    ElfSymbol symbol;
    if (index >= (uint64_t)file->dynamic_symbols.entries.count)
        return true;
    if (!elf_symbol_at(file, &file->dynamic_symbols, (int)index, &symbol, error))
        return false;
    if (*symbol.name && GELF_ST_TYPE(symbol.entry.st_info) != STT_OBJECT)
        ARRAY_PUSH(&file->image->imports, (Import){slot, symbol.name, false});
    return true;
}

/* The slot of an ifunc names no symbol, only the code that chooses the implementation. */
static bool add_indirect_import(ElfFile *file, uint64_t slot, uint64_t resolver, Error *error)
{
    Image *image = file->image;
    uint64_t thumb_bit = image->target.machine == MACHINE_ARM;
    uint32_t index = pair_map_get(&file->resolvers, resolver & ~thumb_bit, 0);
    if (index == NO_INDEX)
        return true;
    const char *name = image->symbols.items[index].name;
    ARRAY_PUSH(&image->imports, (Import){slot, name, true});
    return name_budget_spend(&file->names, strlen(name), error);
}

/* MIPS needs no relocations: the end of its GOT mirrors the end of the dynamic symbols. */
static bool read_mips_got(ElfFile *file, Error *error)
{
    unsigned size = file->image->target.word_size;
    uint64_t first = elf_dynamic_value(file, DT_MIPS_GOTSYM);
    uint64_t slot =
        elf_dynamic_value(file, DT_PLTGOT) + elf_dynamic_value(file, DT_MIPS_LOCAL_GOTNO) * size;
    for (uint64_t i = first; first && i < (uint64_t)file->dynamic_symbols.entries.count; i++)
        if (!add_import(file, slot + (i - first) * size, i, error))
            return false;
    return true;
}

bool elf_read_imports(ElfFile *file, Error *error)
{
    const RelocationTypes *types = NULL;
    for (size_t i = 0; i < LENGTH_OF(relocation_types); i++)
        if (relocation_types[i].machine == file->header.e_machine)
            types = &relocation_types[i];
    Relocations all = {.file = file};
    bool is_sound = file->header.e_machine != EM_MIPS || read_mips_got(file, error);
    for (GElf_Rela entry; is_sound && types && next_relocation(&all, &entry);) {
        uint64_t type = GELF_R_TYPE(entry.r_info), slot = entry.r_offset;
        if (type == types->jump_slot || type == types->global_data)
            is_sound = add_import(file, slot, GELF_R_SYM(entry.r_info), error);
        else if (type == types->indirect)
            is_sound = add_indirect_import(
                file, slot, all.has_addends ? (uint64_t)entry.r_addend : elf_pointer_at(file, slot),
                error);
    }
    return is_sound;
}
