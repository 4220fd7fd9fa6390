/* The part of libelf's interface that the ELF reader uses, for systems without a usable libelf,
 * such as macOS. It only decodes records in place; what they mean is the reader's business. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "formats/object/elf_numbers.h"

typedef struct Elf Elf;
typedef struct Elf_Scn Elf_Scn;
typedef struct Elf_Data Elf_Data;
typedef uint32_t Elf32_Word;

typedef enum {
    ELF_T_PHDR,
    ELF_T_SHDR,
    ELF_T_SYM,
    ELF_T_REL,
    ELF_T_RELA,
    ELF_T_NHDR,
    ELF_T_WORD,
} Elf_Type;

typedef struct {
    uint8_t e_ident[EI_NIDENT];
    uint16_t e_type, e_machine, e_phnum, e_shnum, e_shstrndx;
    uint32_t e_flags;
    uint64_t e_entry, e_phoff, e_shoff;
} GElf_Ehdr;

typedef struct {
    uint32_t p_type, p_flags;
    uint64_t p_offset, p_vaddr, p_filesz, p_memsz;
} GElf_Phdr;

typedef struct {
    uint32_t sh_name, sh_type, sh_link;
    uint64_t sh_flags, sh_addr, sh_offset, sh_size;
} GElf_Shdr;

typedef struct {
    uint32_t st_name;
    uint8_t st_info;
    uint16_t st_shndx;
    uint64_t st_value, st_size;
} GElf_Sym;

typedef struct {
    uint64_t r_offset, r_info;
} GElf_Rel;

typedef struct {
    uint64_t r_offset, r_info;
    int64_t r_addend;
} GElf_Rela;

typedef struct {
    uint32_t n_namesz, n_descsz, n_type;
} GElf_Nhdr;

#define GELF_ST_BIND(info) ((info) >> 4)
#define GELF_ST_TYPE(info) ((info) % 16)
#define GELF_R_SYM(info) ((info) >> 32)
#define GELF_R_TYPE(info) ((uint32_t)(info))

/* Hidden, since an old libdwarf brings the real libelf along. */
#pragma GCC visibility push(hidden)
unsigned elf_version(unsigned version);
Elf *elf_memory(char *bytes, size_t size);
int elf_end(Elf *elf);
size_t gelf_fsize(Elf *elf, Elf_Type type, size_t count, unsigned version);
GElf_Ehdr *gelf_getehdr(Elf *elf, GElf_Ehdr *header);
GElf_Phdr *gelf_getphdr(Elf *elf, int index, GElf_Phdr *header);
int elf_getshdrnum(Elf *elf, size_t *count);
int elf_getshdrstrndx(Elf *elf, size_t *index);
/* The result lasts until the next call. */
Elf_Scn *elf_getscn(Elf *elf, size_t index);
GElf_Shdr *gelf_getshdr(Elf_Scn *section, GElf_Shdr *header);
Elf_Data *elf_getdata_rawchunk(Elf *elf, int64_t offset, size_t size, Elf_Type type);
GElf_Sym *gelf_getsymshndx(Elf_Data *symbols, Elf_Data *section_indexes, int index,
                           GElf_Sym *symbol, Elf32_Word *section_index);
GElf_Rel *gelf_getrel(Elf_Data *data, int index, GElf_Rel *entry);
GElf_Rela *gelf_getrela(Elf_Data *data, int index, GElf_Rela *entry);
size_t gelf_getnote(Elf_Data *data, size_t offset, GElf_Nhdr *note, size_t *owner_offset,
                    size_t *value_offset);
#pragma GCC visibility pop
