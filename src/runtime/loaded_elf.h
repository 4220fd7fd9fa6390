/* Reads the headers of an ELF file where the loader has mapped it. */
#pragma once

#include "runtime/maps.h"

typedef struct {
    uintptr_t start, end, slide;
    uintptr_t code_start, code_end;
    uintptr_t unwind_index;             /* .eh_frame_hdr, or 0. */
    uintptr_t unwind_start, unwind_end; /* The segment that holds it. */
    const uint8_t *build_id;
    size_t build_id_size;
    uintptr_t entry;
    bool is_go;
} LoadedElf;

/* False unless `address`, which lies in `region`, is in the code of an ELF file. */
bool loaded_elf_read(const Region *region, uintptr_t address, LoadedElf *elf);
/* Whether the file that starts at `file_start` would have code at `address`. If so, gives that
 * code's offset in the file, and where the file's last segment would be. */
bool loaded_elf_expects(uintptr_t file_start, uintptr_t address, uint64_t *offset, uintptr_t *last);
