#include "config.h"

#ifndef HAVE_LIBELF

#include "formats/object/elf_builtin.h"

#include "base/arena.h"
#include "base/cursor.h"
#include "base/numbers.h"

struct Elf_Scn {
    Cursor header;
};

struct Elf_Data {
    Cursor entries;
};

struct Elf {
    Cursor file;
    GElf_Ehdr header;
    Elf_Scn section;
    Arena tables;
};

static size_t size_of(Elf_Type type, unsigned word_size)
{
    static const uint8_t sizes[][2] = {
        [ELF_T_PHDR] = {32, 56}, [ELF_T_SHDR] = {40, 64}, [ELF_T_SYM] = {16, 24},
        [ELF_T_REL] = {8, 16},   [ELF_T_RELA] = {12, 24}, [ELF_T_NHDR] = {12, 12},
        [ELF_T_WORD] = {4, 4}};
    return sizes[type][word_size == 8];
}

/* One entry of the table that begins at `offset`. It has failed unless the entry is whole. */
static Cursor entry_of(Cursor table, uint64_t offset, Elf_Type type, uint32_t index)
{
    size_t size = size_of(type, table.word_size);
    cursor_skip(&table, offset);
    cursor_skip(&table, (uint64_t)index * size);
    return cursor_take(&table, size);
}

static bool read_header(Cursor cursor, GElf_Ehdr *header)
{
    memcpy(header->e_ident, cursor_bytes(&cursor, EI_NIDENT).data, EI_NIDENT);
    header->e_type = cursor_u16(&cursor);
    header->e_machine = cursor_u16(&cursor);
    cursor_u32(&cursor); /* The version again. */
    header->e_entry = cursor_word(&cursor);
    header->e_phoff = cursor_word(&cursor);
    header->e_shoff = cursor_word(&cursor);
    header->e_flags = cursor_u32(&cursor);
    cursor_skip(&cursor, 4); /* Like libelf, this goes by the standard sizes of records. */
    header->e_phnum = cursor_u16(&cursor);
    cursor_skip(&cursor, 2);
    header->e_shnum = cursor_u16(&cursor);
    header->e_shstrndx = cursor_u16(&cursor);
    return !cursor.failed;
}

unsigned elf_version(unsigned version)
{
    return version;
}

Elf *elf_memory(char *bytes, size_t size)
{
    if (size < EI_NIDENT || bytes[EI_VERSION] != EV_CURRENT ||
        (bytes[EI_CLASS] != ELFCLASS32 && bytes[EI_CLASS] != ELFCLASS64) ||
        (bytes[EI_DATA] != ELFDATA2LSB && bytes[EI_DATA] != ELFDATA2MSB))
        return NULL;
    Elf elf = {.file = cursor_over((Bytes){(uint8_t *)bytes, size}, bytes[EI_DATA] == ELFDATA2MSB,
                                   bytes[EI_CLASS] == ELFCLASS64 ? 8 : 4)};
    return read_header(elf.file, &elf.header) ? memcpy(allocate(1, sizeof elf), &elf, sizeof elf)
                                              : NULL;
}

int elf_end(Elf *elf)
{
    if (elf)
        arena_free(&elf->tables);
    free(elf);
    return 0;
}

size_t gelf_fsize(Elf *elf, Elf_Type type, size_t count, UNUSED unsigned version)
{
    return count * size_of(type, elf->file.word_size);
}

GElf_Ehdr *gelf_getehdr(Elf *elf, GElf_Ehdr *header)
{
    *header = elf->header;
    return header;
}

GElf_Phdr *gelf_getphdr(Elf *elf, int index, GElf_Phdr *header)
{
    Cursor cursor = entry_of(elf->file, elf->header.e_phoff, ELF_T_PHDR, (uint32_t)index);
    header->p_type = cursor_u32(&cursor);
    if (cursor.word_size == 8)
        header->p_flags = cursor_u32(&cursor);
    header->p_offset = cursor_word(&cursor);
    header->p_vaddr = cursor_word(&cursor);
    cursor_word(&cursor); /* The physical address. */
    header->p_filesz = cursor_word(&cursor);
    header->p_memsz = cursor_word(&cursor);
    if (cursor.word_size == 4)
        header->p_flags = cursor_u32(&cursor);
    return elf->header.e_phoff && !cursor.failed ? header : NULL;
}

Elf_Scn *elf_getscn(Elf *elf, size_t index)
{
    elf->section.header = entry_of(elf->file, elf->header.e_shoff, ELF_T_SHDR, (uint32_t)index);
    return &elf->section;
}

GElf_Shdr *gelf_getshdr(Elf_Scn *section, GElf_Shdr *header)
{
    Cursor cursor = section->header;
    header->sh_name = cursor_u32(&cursor);
    header->sh_type = cursor_u32(&cursor);
    header->sh_flags = cursor_word(&cursor);
    header->sh_addr = cursor_word(&cursor);
    header->sh_offset = cursor_word(&cursor);
    header->sh_size = cursor_word(&cursor);
    header->sh_link = cursor_u32(&cursor);
    return cursor.failed ? NULL : header;
}

/* This number and the next are in section 0 when they are too large for the header. */
int elf_getshdrnum(Elf *elf, size_t *count)
{
    GElf_Shdr first;
    if (!gelf_getshdr(elf_getscn(elf, 0), &first))
        return -1;
    uint64_t stated = elf->header.e_shnum ? elf->header.e_shnum : first.sh_size;
    uint64_t room = elf->file.bytes.size - elf->header.e_shoff;
    *count = stated <= room / size_of(ELF_T_SHDR, elf->file.word_size) ? (size_t)stated : 0;
    return 0;
}

int elf_getshdrstrndx(Elf *elf, size_t *index)
{
    GElf_Shdr first;
    if (!gelf_getshdr(elf_getscn(elf, 0), &first))
        return -1;
    *index = elf->header.e_shstrndx == SHN_XINDEX ? first.sh_link : elf->header.e_shstrndx;
    return 0;
}

Elf_Data *elf_getdata_rawchunk(Elf *elf, int64_t offset, size_t size, UNUSED Elf_Type type)
{
    Cursor file = elf->file;
    cursor_skip(&file, (uint64_t)offset);
    Elf_Data *data = arena_allocate(&elf->tables, sizeof *data);
    data->entries = cursor_take(&file, size);
    return file.failed ? NULL : data;
}

GElf_Sym *gelf_getsymshndx(Elf_Data *symbols, Elf_Data *section_indexes, int index,
                           GElf_Sym *symbol, Elf32_Word *section_index)
{
    if (section_indexes) {
        Cursor extra = entry_of(section_indexes->entries, 0, ELF_T_WORD, (uint32_t)index);
        if (extra.failed)
            return NULL;
        *section_index = cursor_u32(&extra);
    }
    Cursor cursor = entry_of(symbols->entries, 0, ELF_T_SYM, (uint32_t)index);
    symbol->st_name = cursor_u32(&cursor);
    if (cursor.word_size == 4) {
        symbol->st_value = cursor_u32(&cursor);
        symbol->st_size = cursor_u32(&cursor);
    }
    symbol->st_info = cursor_u8(&cursor);
    cursor_u8(&cursor); /* Visibility. */
    symbol->st_shndx = cursor_u16(&cursor);
    if (cursor.word_size == 8) {
        symbol->st_value = cursor_u64(&cursor);
        symbol->st_size = cursor_u64(&cursor);
    }
    return cursor.failed ? NULL : symbol;
}

/* A narrow file has the symbol in 24 bits and the type in 8. */
static GElf_Rel read_relocation(Cursor *cursor)
{
    uint64_t offset = cursor_word(cursor), info = cursor_word(cursor);
    return (GElf_Rel){offset, cursor->word_size == 8 ? info : (info >> 8 << 32) | (info & 0xff)};
}

GElf_Rel *gelf_getrel(Elf_Data *data, int index, GElf_Rel *entry)
{
    Cursor cursor = entry_of(data->entries, 0, ELF_T_REL, (uint32_t)index);
    *entry = read_relocation(&cursor);
    return cursor.failed ? NULL : entry;
}

GElf_Rela *gelf_getrela(Elf_Data *data, int index, GElf_Rela *entry)
{
    Cursor cursor = entry_of(data->entries, 0, ELF_T_RELA, (uint32_t)index);
    GElf_Rel plain = read_relocation(&cursor);
    uint64_t addend = cursor_word(&cursor);
    *entry = (GElf_Rela){plain.r_offset, plain.r_info,
                         cursor.word_size == 8 ? (int64_t)addend : (int32_t)addend};
    return cursor.failed ? NULL : entry;
}

size_t gelf_getnote(Elf_Data *data, size_t offset, GElf_Nhdr *note, size_t *owner_offset,
                    size_t *value_offset)
{
    Cursor cursor = data->entries;
    cursor_skip(&cursor, offset);
    note->n_namesz = cursor_u32(&cursor);
    note->n_descsz = cursor_u32(&cursor);
    note->n_type = cursor_u32(&cursor);
    *owner_offset = cursor.offset;
    cursor_skip(&cursor, round_up(note->n_namesz, 4));
    *value_offset = cursor.offset;
    cursor_skip(&cursor, round_up(note->n_descsz, 4));
    return cursor.failed ? 0 : cursor.offset;
}

#endif
