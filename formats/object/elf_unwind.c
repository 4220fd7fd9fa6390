/* The functions that ELF's unwind tables show and its symbols do not. */
#include "formats/object/eh_frame.h"
#include "formats/object/elf_file.h"

static void read_eh_frame(const ElfFile *file, SymbolArray *starts)
{
    const ElfSection *frames = elf_section_named(file, ".eh_frame");
    const ElfSection *header = elf_section_named(file, ".eh_frame_hdr");
    if (frames) {
        eh_frame_find_functions(file->image, frames->bytes, frames->header.sh_addr, starts);
    } else if (header) {
        uint64_t address = eh_frame_address(file->image, header->bytes, header->header.sh_addr);
        if (address)
            eh_frame_find_functions(file->image, elf_bytes_at(file, address), address, starts);
    }
}

/* Each entry begins with a 31-bit distance to its function. Neighbours that unwind alike share
 * one entry, so it shows only some of the functions. */
static void read_arm_index(const ElfFile *file, SymbolArray *starts)
{
    const ElfSection *index = elf_section_named(file, ".ARM.exidx");
    if (!index)
        return;
    Cursor cursor = elf_cursor(file, index->bytes);
    cursor.origin = index->header.sh_addr;
    while (cursor_left(&cursor) >= 8) {
        uint32_t place = (uint32_t)cursor_position(&cursor), distance = cursor_u32(&cursor);
        distance |= (distance & UINT32_C(1) << 30) << 1;
        ARRAY_PUSH(starts, (Symbol){.address = (place + distance) & ~UINT32_C(1)});
        cursor_skip(&cursor, 4);
    }
}

void elf_add_function_starts(const ElfFile *file)
{
    AUTO_ARRAY SymbolArray starts = {0};
    read_eh_frame(file, &starts);
    /* Some entries mark the padding after a function, which is only worth it without symbols. */
    if (file->image->is_stripped)
        read_arm_index(file, &starts);
    reader_add_function_starts(file->image, &starts);
}
