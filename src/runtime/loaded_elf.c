#include "runtime/loaded_elf.h"

#include <elf.h>
#include <string.h>

#include "runtime/probe.h"

enum { LONGEST_BUILD_ID = 256 };

typedef struct {
    const Elf64_Phdr *begin, *end;
} Segments;

static bool find_segments(uintptr_t file_start, Segments *segments)
{
    Probe probe = {0};
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file_start;
    if (!header || !probe_range(&probe, file_start, sizeof *header) ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_phentsize != sizeof(Elf64_Phdr))
        return false;
    segments->begin = (const Elf64_Phdr *)(file_start + header->e_phoff);
    segments->end = segments->begin + header->e_phnum;
    return probe_range(&probe, (uintptr_t)segments->begin, header->e_phnum * sizeof(Elf64_Phdr));
}

static bool is_code(const Elf64_Phdr *segment)
{
    return segment->p_type == PT_LOAD && segment->p_flags & PF_X;
}

/* From the code's own mapping, since the first page may be mapped several times. */
static bool find_slide(Segments segments, uintptr_t address, uint64_t offset, uintptr_t *slide)
{
    for (const Elf64_Phdr *segment = segments.begin; segment < segments.end; segment++) {
        if (is_code(segment) && offset - segment->p_offset < segment->p_filesz) {
            *slide = address - (segment->p_vaddr + offset - segment->p_offset);
            return true;
        }
    }
    return false;
}

static void read_notes(const Elf64_Phdr *segment, uintptr_t at, LoadedElf *elf)
{
    uintptr_t end = at + segment->p_filesz;
    uintptr_t padding = segment->p_align == 8 ? 7 : 3;
    if (!probe_range(&(Probe){0}, at, segment->p_filesz))
        return;
    while (at + sizeof(Elf64_Nhdr) <= end) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)at;
        uintptr_t contents = (at + sizeof *note + note->n_namesz + padding) & ~padding;
        if (contents + note->n_descsz > end)
            return;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0 &&
            note->n_descsz <= LONGEST_BUILD_ID) {
            elf->build_id = (const uint8_t *)contents;
            elf->build_id_size = note->n_descsz;
        }
        elf->is_go |= note->n_namesz >= sizeof "Go" && memcmp(note + 1, "Go", sizeof "Go") == 0;
        at = (contents + note->n_descsz + padding) & ~padding;
    }
}

static void widen(uintptr_t *start, uintptr_t *end, uintptr_t address, size_t size)
{
    if (!*end || address < *start)
        *start = address;
    if (address + size > *end)
        *end = address + size;
}

/* The address of the file's first byte, less the slide. */
static uintptr_t link_base(Segments segments)
{
    for (const Elf64_Phdr *segment = segments.begin; segment < segments.end; segment++)
        if (segment->p_type == PT_LOAD)
            return segment->p_vaddr - segment->p_offset;
    return 0;
}

static bool is_loaded_at(uintptr_t base, uintptr_t file_start)
{
    return probe_range(&(Probe){0}, base, sizeof(Elf64_Ehdr)) &&
           memcmp((const void *)base, (const void *)file_start, sizeof(Elf64_Ehdr)) == 0;
}

/* V8 maps a part of its own code a second time. The rest of the file does not lie around it. */
static void describe_copy(const Region *region, Segments segments, LoadedElf *elf)
{
    elf->start = elf->code_start = region->start;
    elf->end = elf->code_end = region->end;
    for (const Elf64_Phdr *segment = segments.begin; segment < segments.end; segment++)
        if (segment->p_type == PT_NOTE)
            read_notes(segment, region->file_start + segment->p_offset, elf);
}

bool loaded_elf_read(const Region *region, uintptr_t address, LoadedElf *elf)
{
    *elf = (LoadedElf){0};
    Segments segments;
    if (!find_segments(region->file_start, &segments) ||
        !find_slide(segments, address, region->offset + (address - region->start), &elf->slide))
        return false;
    if (!is_loaded_at(elf->slide + link_base(segments), region->file_start)) {
        describe_copy(region, segments, elf);
        return true;
    }
    elf->entry = elf->slide + ((const Elf64_Ehdr *)region->file_start)->e_entry;
    for (const Elf64_Phdr *segment = segments.begin; segment < segments.end; segment++) {
        uintptr_t at = elf->slide + segment->p_vaddr;
        if (segment->p_type == PT_LOAD)
            widen(&elf->start, &elf->end, at, segment->p_memsz);
        if (is_code(segment))
            widen(&elf->code_start, &elf->code_end, at, segment->p_memsz);
        if (segment->p_type == PT_GNU_EH_FRAME)
            elf->unwind_index = at;
        if (segment->p_type == PT_NOTE)
            read_notes(segment, at, elf);
    }
    for (const Elf64_Phdr *segment = segments.begin; segment < segments.end; segment++) {
        uintptr_t at = elf->slide + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && elf->unwind_index - at < segment->p_filesz)
            widen(&elf->unwind_start, &elf->unwind_end, at, segment->p_filesz);
    }
    return true;
}

bool loaded_elf_expects(uintptr_t file_start, uintptr_t address, uint64_t *offset, uintptr_t *last)
{
    Segments segments;
    if (!find_segments(file_start, &segments))
        return false;
    uintptr_t slide = file_start - link_base(segments);
    bool has_code = false;
    for (const Elf64_Phdr *segment = segments.begin; segment < segments.end; segment++) {
        uintptr_t at = slide + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_filesz)
            *last = at;
        if (is_code(segment) && address - at < segment->p_filesz) {
            *offset = segment->p_offset + (address - at);
            has_code = true;
        }
    }
    return has_code;
}
