/* ELF's section headers, and the image's sections that come of them. */
#include <inttypes.h>
#include <limits.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/object/elf_file.h"

enum {
    MAX_SECTION_HEADERS = 1 << 20,
    /* Above this, the linker has kept a section for each function, and the image merges them. */
    CROWDED = 256,
    COMPRESSED_WITH_ZSTD = 2,
};

const ElfSection *elf_section_named(const ElfFile *file, const char *name)
{
    FOR_EACH (section, &file->sections)
        if (text_equal(section->name, name))
            return section;
    return NULL;
}

const ElfSection *elf_section_of_type(const ElfFile *file, unsigned type)
{
    FOR_EACH (section, &file->sections)
        if (section->header.sh_type == type)
            return section;
    return NULL;
}

ElfTable elf_table(ElfFile *file, Bytes bytes, Elf_Type type)
{
    file->table_bytes += bytes.size;
    if (++file->table_count > MAX_SECTIONS || file->table_bytes / 2 > file->image->bytes.size)
        return (ElfTable){0};
    size_t entry_size = type == ELF_T_NHDR ? 1 : gelf_fsize(file->elf, type, 1, EV_CURRENT);
    size_t count = SMALLER(bytes.size / entry_size, INT_MAX);
    Elf_Data *data = count ? elf_getdata_rawchunk(file->elf, bytes.data - file->image->bytes.data,
                                                  count * entry_size, type)
                           : NULL;
    return (ElfTable){data, data ? (int)count : 0};
}

static bool read_headers(ElfFile *file, Error *error)
{
    /* libelf takes a table that is cut short for no table at all. */
    size_t count = LARGER(file->header.e_shnum, 1);
    Bytes table;
    if (!reader_slice(file->image, file->header.e_shoff,
                      gelf_fsize(file->elf, ELF_T_SHDR, count, EV_CURRENT), "the section headers",
                      &table, error))
        return false;
    bool is_sound = elf_getshdrnum(file->elf, &count) == 0 && count;
    if (!reader_check_count(count, MAX_SECTION_HEADERS, "section headers", error))
        return false;
    for (size_t i = 0; i < count && is_sound; i++) {
        ElfSection section = {.name = ""};
        is_sound = gelf_getshdr(elf_getscn(file->elf, i), &section.header);
        const GElf_Shdr *header = &section.header;
        if (header->sh_type != SHT_NOBITS && header->sh_type != SHT_NULL && header->sh_size &&
            !reader_slice(file->image, header->sh_offset, header->sh_size, "a section",
                          &section.bytes, error))
            return false;
        ARRAY_PUSH(&file->sections, section);
    }
    return is_sound || FAIL(error, "the section headers at offset %" PRIu64 " are damaged",
                            file->header.e_shoff);
}

static void name_sections(ElfFile *file)
{
    size_t index;
    if (elf_getshdrstrndx(file->elf, &index) != 0 || index >= file->sections.count)
        return;
    Bytes names = file->sections.items[index].bytes;
    if (!bytes_string_at(names, names.size - 1))
        return;
    FOR_EACH (section, &file->sections) {
        const char *name = bytes_string_at(names, section->header.sh_name);
        section->name = name ? name : "";
    }
}

/* Takes the compression header off a section's bytes. Bytes in an unknown form are withheld. */
static void describe_compression(const ElfFile *file, Section *section)
{
    Cursor cursor = elf_cursor(file, section->bytes);
    uint32_t method = cursor_u32(&cursor);
    cursor_skip(&cursor, cursor.word_size - 4);
    section->size = cursor_word(&cursor);
    cursor_word(&cursor); /* Alignment. */
    section->compression = method == COMPRESSED_WITH_ZSTD ? COMPRESSION_ZSTD : COMPRESSION_ZLIB;
    cursor.failed |= method != COMPRESSED_WITH_ZSTD && method != ELFCOMPRESS_ZLIB;
    section->bytes = cursor_bytes(&cursor, cursor_left(&cursor));
}

/* Extends `last` over `next` if that follows it by the same distance in memory and in the file. */
static bool merge_code(Section *last, const Section *next)
{
    enum { LARGEST_PADDING = 4096 };
    uint64_t distance = next->address - last->address;
    if (!last->is_code || !next->is_code || next->address < last->address ||
        distance - last->size > LARGEST_PADDING || !last->bytes.size != !next->bytes.size)
        return false;
    if (next->bytes.size) {
        if (next->bytes.data < last->bytes.data ||
            (uint64_t)(next->bytes.data - last->bytes.data) != distance)
            return false;
        last->bytes.size = (size_t)distance + next->bytes.size;
    }
    last->size = distance + next->size;
    return true;
}

static void add_section(const ElfFile *file, const ElfSection *from)
{
    Image *image = file->image;
    Section section = {.name = from->name,
                       .address = from->header.sh_addr,
                       .size = from->header.sh_size,
                       .bytes = from->bytes,
                       .is_code = elf_section_is_code(from)};
    if (!section.size || from->header.sh_type == SHT_NULL)
        return;
    if (from->header.sh_flags & SHF_COMPRESSED)
        describe_compression(file, &section);
    else
        reader_describe_zdebug(image, &section);
    if (file->sections.count > CROWDED && image->sections.count) {
        bool is_data = !section.is_code && (from->header.sh_flags & SHF_ALLOC);
        if (is_data || merge_code(ARRAY_LAST(&image->sections), &section))
            return;
    }
    ARRAY_PUSH(&image->sections, section);
}

static bool check_segments_are_whole(const ElfFile *file, Error *error)
{
    Bytes bytes;
    FOR_EACH (segment, &file->image->segments)
        if (segment->file_size && !reader_slice(file->image, segment->file_offset,
                                                segment->file_size, "a segment", &bytes, error))
            return false;
    return true;
}

bool elf_read_sections(ElfFile *file, Error *error)
{
    file->has_section_headers = file->header.e_shoff != 0;
    if (file->has_section_headers) {
        if (!read_headers(file, error))
            return false;
        name_sections(file);
    } else {
        if (!check_segments_are_whole(file, error))
            return false;
        elf_imply_sections(file);
    }
    FOR_EACH (section, &file->sections)
        add_section(file, section);
    return reader_check_count(file->image->sections.count, MAX_SECTIONS, "separate sections",
                              error);
}
