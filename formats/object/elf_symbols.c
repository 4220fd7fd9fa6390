/* ELF's symbol tables, and which of their entries name code. */
#include <ctype.h>

#include "base/text.h"
#include "formats/object/elf_file.h"

static ElfSymbols symbols_of(ElfFile *file, unsigned type)
{
    ElfSymbols symbols = {0};
    const ElfSection *table = elf_section_of_type(file, type);
    if (!table)
        return symbols;
    symbols.entries = elf_table(file, table->bytes, ELF_T_SYM);
    if (table->header.sh_link < file->sections.count)
        symbols.names = file->sections.items[table->header.sh_link].bytes;
    FOR_EACH (section, &file->sections) {
        if (section->header.sh_type == SHT_SYMTAB_SHNDX &&
            section->header.sh_link == (size_t)(table - file->sections.items)) {
            symbols.section_indexes = elf_table(file, section->bytes, ELF_T_WORD);
            break;
        }
    }
    return symbols;
}

/* Removes "@VERSION" or "@@VERSION". Go and Zig have other uses for the sign. */
static const char *without_version(Arena *arena, const char *name, size_t length)
{
    const char *sign = memchr(name, '@', length);
    if (!sign || sign == name)
        return name;
    for (const char *at = sign + 1 + (sign[1] == '@'); *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_.-+", *at))
            return name;
    return arena_copy(arena, name, (size_t)(sign - name));
}

bool elf_symbol_at(ElfFile *file, const ElfSymbols *symbols, int index, ElfSymbol *symbol,
                   Error *error)
{
    Elf32_Word section = 0;
    size_t length;
    *symbol = (ElfSymbol){.name = ""};
    if (!gelf_getsymshndx(symbols->entries.data, symbols->section_indexes.data, index,
                          &symbol->entry, &section))
        return true; /* As good as the null symbol. */
    if (symbol->entry.st_shndx < SHN_LORESERVE)
        section = symbol->entry.st_shndx;
    if (section && section < file->sections.count && file->has_section_headers)
        symbol->section = &file->sections.items[section];
    if (!symbol->entry.st_name)
        return true;
    if (!reader_name(file->image, &file->names, symbols->names, symbol->entry.st_name,
                     &symbol->name, &length, error))
        return false;
    symbol->name = without_version(&file->image->arena, symbol->name, length);
    return true;
}

static bool is_within_code(const ElfSection *section, uint64_t address)
{
    return section && elf_section_is_code(section) &&
           address - section->header.sh_addr < section->header.sh_size;
}

/* In the first 64-bit PowerPC ABI, a function's symbol is that of a descriptor, which points to
 * its code. Old compilers also give the code a symbol, with a dot before the name. */
static bool has_descriptors(const ElfFile *file)
{
    return file->header.e_machine == EM_PPC64 && (file->header.e_flags & EF_PPC64_ABI) != 2;
}

static void follow_descriptor(const ElfFile *file, Symbol *symbol)
{
    enum { DESCRIPTOR_SIZE = 24 };
    if (image_code_section_at(file->image, symbol->address)) {
        symbol->name += symbol->name[0] == '.';
        return;
    }
    symbol->address = elf_pointer_at(file, symbol->address);
    if (symbol->size == DESCRIPTOR_SIZE) /* Perhaps not the size of the code. */
        symbol->size = 0;
}

/* For PowerPC, GNU ld names a stub like 00000017.plt_call.puts or 00008000.got2.plt_pic32.puts,
 * and LLD like __plt_puts. */
static const char *powerpc_stub_target(const char *name)
{
    if (text_starts_with(name, "__plt_"))
        return name + strlen("__plt_");
    const char *kind = isxdigit((unsigned char)*name) ? strstr(name, ".plt_") : NULL;
    if (!kind || strspn(name, "0123456789abcdef") != 8 || text_starts_with(kind, ".plt_branch"))
        return NULL;
    const char *dot = strchr(kind + 1, '.');
    return dot && dot[1] ? dot + 1 : NULL;
}

static Symbol convert_symbol(const ElfFile *file, const ElfSymbol *from)
{
    unsigned type = GELF_ST_TYPE(from->entry.st_info);
    Machine machine = file->image->target.machine;
    bool is_old_thumb = machine == MACHINE_ARM && type == STT_ARM_TFUNC;
    Symbol symbol = {.name = from->name,
                     .address = from->entry.st_value,
                     .size = from->entry.st_size,
                     .is_local = GELF_ST_BIND(from->entry.st_info) == STB_LOCAL,
                     .is_function = type == STT_FUNC || type == STT_GNU_IFUNC || is_old_thumb};
    if (symbol.is_function && (machine == MACHINE_ARM || machine == MACHINE_MIPS)) {
        /* The low bit selects Thumb, MIPS16 or microMIPS. */
        symbol.is_thumb = machine == MACHINE_ARM && ((symbol.address & 1) || is_old_thumb);
        symbol.address &= ~UINT64_C(1);
    }
    if (symbol.is_function && has_descriptors(file))
        follow_descriptor(file, &symbol);
    const char *target = machine == MACHINE_POWERPC ? powerpc_stub_target(symbol.name) : NULL;
    return target ? reader_stub(file->image, target, symbol.address, symbol.size) : symbol;
}

/* Of an ifunc's aliases, people call the one with the fewest underscores that is not weak. */
static void note_resolver(ElfFile *file, const Symbol *symbol, bool is_weak)
{
    const SymbolArray *symbols = &file->image->symbols;
    uint32_t *best = pair_map_slot(&file->resolvers, symbol->address, 0);
    size_t underscores = strspn(symbol->name, "_");
    const char *rival = *best == NO_INDEX ? NULL : symbols->items[*best].name;
    bool is_no_worse = rival && strncmp(rival, symbol->name, underscores) == 0;
    if (!rival || (is_no_worse && (rival[underscores] == '_' || !is_weak)))
        *best = (uint32_t)symbols->count;
}

static void add_if_code(ElfFile *file, const ElfSymbol *from)
{
    Symbol symbol = convert_symbol(file, from);
    if (!*symbol.name || ((symbol.is_local || !symbol.is_function) && name_is_marker(symbol.name)))
        return;
    if (!is_within_code(from->section, symbol.address) &&
        !(symbol.is_function && (!from->section || has_descriptors(file)) &&
          image_code_section_at(file->image, symbol.address)))
        return;
    if (GELF_ST_TYPE(from->entry.st_info) == STT_GNU_IFUNC)
        note_resolver(file, &symbol, GELF_ST_BIND(from->entry.st_info) == STB_WEAK);
    ARRAY_PUSH(&file->image->symbols, symbol);
}

static bool read_table(ElfFile *file, const ElfSymbols *symbols, bool adds_symbols, Error *error)
{
    if (adds_symbols)
        ARRAY_RESERVE(&file->image->symbols, (size_t)symbols->entries.count);
    for (int i = 1; i < symbols->entries.count; i++) {
        ElfSymbol symbol;
        if (!elf_symbol_at(file, symbols, i, &symbol, error))
            return false;
        unsigned type = GELF_ST_TYPE(symbol.entry.st_info);
        if (type == STT_SECTION || type == STT_FILE || type == STT_TLS)
            continue;
        bool is_defined = symbol.entry.st_shndx != SHN_UNDEF;
        image_notice_symbol(file->image, symbol.name, is_defined ? symbol.entry.st_value : 0);
        if (adds_symbols && is_defined)
            add_if_code(file, &symbol);
    }
    return true;
}

/* On MIPS, the value of an undefined function is the stub that binds it on its first call. */
static bool add_mips_stubs(ElfFile *file, Error *error)
{
    const ElfSection *stubs = elf_section_named(file, ".MIPS.stubs");
    for (int i = 1; stubs && i < file->dynamic_symbols.entries.count; i++) {
        ElfSymbol symbol;
        if (!elf_symbol_at(file, &file->dynamic_symbols, i, &symbol, error))
            return false;
        if (symbol.entry.st_shndx == SHN_UNDEF && is_within_code(stubs, symbol.entry.st_value))
            reader_add_stub(file->image, symbol.name, symbol.entry.st_value, 0);
    }
    return true;
}

bool elf_read_symbols(ElfFile *file, Error *error)
{
    Image *image = file->image;
    if (has_descriptors(file))
        elf_read_descriptor_relocations(file);
    ElfSymbols symbols = symbols_of(file, SHT_SYMTAB);
    if (!read_table(file, &symbols, true, error))
        return false;
    image->is_stripped = !image->symbols.count;
    file->dynamic_symbols = symbols_of(file, SHT_DYNSYM);
    return read_table(file, &file->dynamic_symbols, image->is_stripped, error) &&
           add_mips_stubs(file, error);
}
