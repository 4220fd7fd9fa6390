/* The file as the dynamic linker sees it, which is all there is once section headers are gone. */
#include "base/numbers.h"
#include "formats/object/elf_file.h"

static Bytes bytes_of_segment(const ElfFile *file, const GElf_Phdr *segment)
{
    Bytes bytes = {0};
    bytes_slice(file->image->bytes, segment->p_offset, segment->p_filesz, &bytes);
    return bytes;
}

uint64_t elf_dynamic_value(const ElfFile *file, int64_t tag)
{
    FOR_EACH (segment, &file->segments) {
        if (segment->p_type != PT_DYNAMIC)
            continue;
        Cursor cursor = elf_cursor(file, bytes_of_segment(file, segment));
        for (uint64_t found; (found = cursor_word(&cursor)) != DT_NULL;) {
            uint64_t value = cursor_word(&cursor);
            if (found == (uint64_t)tag)
                return value;
        }
        break;
    }
    return 0;
}

Bytes elf_bytes_at(const ElfFile *file, uint64_t address)
{
    Bytes bytes = {0};
    FOR_EACH (segment, &file->image->segments) {
        uint64_t offset = address - segment->address;
        if (offset < segment->file_size &&
            bytes_slice(file->image->bytes, segment->file_offset + offset,
                        segment->file_size - offset, &bytes))
            break;
    }
    return bytes;
}

/* A GNU hash table has no count: the last symbol ends the chain of the highest bucket. */
static uint64_t count_hashed_symbols(Cursor table)
{
    uint32_t buckets = cursor_u32(&table), first = cursor_u32(&table);
    uint64_t filter_words = cursor_u32(&table), last = 0;
    cursor_skip(&table, 4 + filter_words * table.word_size);
    for (uint32_t i = 0; i < buckets && !table.failed; i++) {
        uint32_t start = cursor_u32(&table);
        last = LARGER(last, start);
    }
    if (last < first)
        return first;
    cursor_skip(&table, (last - first) * 4);
    while (!(cursor_u32(&table) & 1) && !table.failed)
        last++;
    return table.failed ? 0 : last + 1;
}

static uint64_t count_dynamic_symbols(const ElfFile *file)
{
    uint64_t address = elf_dynamic_value(file, DT_GNU_HASH);
    Bytes hashes = elf_bytes_at(file, address);
    if (address && hashes.data)
        return count_hashed_symbols(elf_cursor(file, hashes));
    address = elf_dynamic_value(file, DT_HASH);
    Cursor table = elf_cursor(file, elf_bytes_at(file, address));
    cursor_u32(&table); /* Buckets. */
    return address ? cursor_u32(&table) : 0;
}

static void imply_table(ElfFile *file, unsigned type, int64_t tag, uint64_t size, unsigned link)
{
    uint64_t address = elf_dynamic_value(file, tag);
    ElfSection section = {.name = ""};
    if (address && bytes_slice(elf_bytes_at(file, address), 0, size, &section.bytes))
        section.header = (GElf_Shdr){.sh_type = type,
                                     .sh_flags = SHF_ALLOC,
                                     .sh_addr = address,
                                     .sh_size = size,
                                     .sh_link = link};
    ARRAY_PUSH(&file->sections, section);
}

static void imply_from_segment(ElfFile *file, const GElf_Phdr *segment)
{
    ElfSection section = {.header = {.sh_type = SHT_PROGBITS,
                                     .sh_flags = SHF_ALLOC,
                                     .sh_addr = segment->p_vaddr,
                                     .sh_size = segment->p_filesz},
                          .bytes = bytes_of_segment(file, segment)};
    if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
        section.name = ".text";
        section.header.sh_flags |= SHF_EXECINSTR;
    } else if (segment->p_type == PT_NOTE) {
        section.name = ".note";
        section.header.sh_type = SHT_NOTE;
    } else if (segment->p_type == PT_GNU_EH_FRAME) {
        section.name = ".eh_frame_hdr";
    } else if (segment->p_type == PT_ARM_EXIDX && file->header.e_machine == EM_ARM) {
        section.name = ".ARM.exidx";
    } else {
        return;
    }
    ARRAY_PUSH(&file->sections, section);
}

void elf_imply_sections(ElfFile *file)
{
    enum { NAMES, SYMBOLS };
    uint64_t symbol_size = gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
    imply_table(file, SHT_STRTAB, DT_STRTAB, elf_dynamic_value(file, DT_STRSZ), 0);
    imply_table(file, SHT_DYNSYM, DT_SYMTAB, count_dynamic_symbols(file) * symbol_size, NAMES);
    imply_table(file, SHT_RELA, DT_RELA, elf_dynamic_value(file, DT_RELASZ), SYMBOLS);
    imply_table(file, SHT_REL, DT_REL, elf_dynamic_value(file, DT_RELSZ), SYMBOLS);
    imply_table(file, elf_dynamic_value(file, DT_PLTREL) == DT_RELA ? SHT_RELA : SHT_REL, DT_JMPREL,
                elf_dynamic_value(file, DT_PLTRELSZ), SYMBOLS);
    FOR_EACH (segment, &file->segments)
        imply_from_segment(file, segment);
}
