/* What the parts of the ELF reader share. */
#pragma once

#include "config.h"

#ifdef HAVE_LIBELF
#include <gelf.h>
#else
#include "formats/object/elf_builtin.h"
#endif

#include "base/hash.h"
#include "formats/object/reader.h"

typedef struct {
    GElf_Shdr header;
    const char *name;
    Bytes bytes;
} ElfSection;

/* Entries in the host's byte order, for the gelf_get functions. */
typedef struct {
    Elf_Data *data;
    int count;
} ElfTable;

typedef struct {
    ElfTable entries, section_indexes;
    Bytes names;
} ElfSymbols;

typedef struct {
    GElf_Sym entry;
    const char *name;          /* Without its version. */
    const ElfSection *section; /* NULL unless the symbol is defined in one. */
} ElfSymbol;

typedef struct {
    Image *image;
    Elf *elf;
    GElf_Ehdr header;
    ARRAY(GElf_Phdr) segments;
    /* By index. For a file without section headers, what the dynamic segment implies. */
    ARRAY(ElfSection) sections;
    bool has_section_headers;
    NameBudget names;
    /* libelf keeps every table, and may copy it. These bound that when sections overlap. */
    uint64_t table_count, table_bytes;
    ElfSymbols dynamic_symbols;
    PairMap resolvers; /* From the address of an ifunc to its symbol in the image. */
    PairMap relocated; /* From the address of a descriptor to its index in `addends`. */
    ARRAY(uint64_t) addends;
} ElfFile;

static inline Cursor elf_cursor(const ElfFile *file, Bytes bytes)
{
    return cursor_over(bytes, file->image->target.big_endian, file->image->target.word_size);
}

static inline bool elf_section_is_code(const ElfSection *section)
{
    const uint64_t flags = SHF_ALLOC | SHF_EXECINSTR;
    return (section->header.sh_flags & flags) == flags;
}

/* elf_sections.c */
bool elf_read_sections(ElfFile *file, Error *error);
const ElfSection *elf_section_named(const ElfFile *file, const char *name);
const ElfSection *elf_section_of_type(const ElfFile *file, unsigned type);
/* `bytes` lies within the file. */
ElfTable elf_table(ElfFile *file, Bytes bytes, Elf_Type type);

/* elf_dynamic.c */
/* The value of an entry of the dynamic segment, or 0. */
uint64_t elf_dynamic_value(const ElfFile *file, int64_t tag);
/* The file's bytes from a link address to the end of its segment. */
Bytes elf_bytes_at(const ElfFile *file, uint64_t address);
void elf_imply_sections(ElfFile *file);

/* elf_symbols.c */
bool elf_symbol_at(ElfFile *file, const ElfSymbols *symbols, int index, ElfSymbol *symbol,
                   Error *error);
bool elf_read_symbols(ElfFile *file, Error *error);

/* elf_imports.c */
void elf_read_descriptor_relocations(ElfFile *file);
/* The pointer that is stored at a link address, or 0. */
uint64_t elf_pointer_at(const ElfFile *file, uint64_t address);
bool elf_read_imports(ElfFile *file, Error *error);

/* elf_plt.c */
void elf_add_stubs(ElfFile *file);

/* elf_unwind.c */
void elf_add_function_starts(const ElfFile *file);
