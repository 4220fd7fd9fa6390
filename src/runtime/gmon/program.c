/* Where the executable was loaded, and which build it is. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/gmon/gmon.h"

static void add_code(GmonProgram *program, uintptr_t low, uintptr_t size)
{
    uintptr_t high = (low + size + GMON_BIN_WIDTH - 1) / GMON_BIN_WIDTH * GMON_BIN_WIDTH;
    if (!program->high || low < program->low)
        program->low = low / GMON_BIN_WIDTH * GMON_BIN_WIDTH;
    if (high > program->high)
        program->high = high;
}

static void set_build_id(GmonProgram *program, const void *id, size_t size)
{
    if (size < GMON_BUILD_ID_SIZE || size > sizeof program->build_id)
        return;
    memcpy(program->build_id, id, size);
    program->build_id_size = (uint8_t)size;
}

static const char *absolute(const char *path)
{
    static char resolved[PATH_MAX];
    return realpath(path, resolved) ? resolved : "";
}

#ifdef __APPLE__

#include <crt_externs.h>
#include <mach-o/dyld.h>
#include <mach-o/loader.h>

const char *anyprof_gmon_find_path(void)
{
    char path[PATH_MAX];
    uint32_t size = sizeof path;
    return _NSGetExecutablePath(path, &size) == 0 ? absolute(path) : "";
}

static void read_text_segment(GmonProgram *program, const struct segment_command_64 *segment,
                              uintptr_t header)
{
    program->slide = header - segment->vmaddr;
    const struct section_64 *sections = (const void *)(segment + 1);
    for (uint32_t i = 0; i < segment->nsects; i++)
        if (sections[i].flags & (S_ATTR_PURE_INSTRUCTIONS | S_ATTR_SOME_INSTRUCTIONS))
            add_code(program, sections[i].addr + program->slide, sections[i].size);
}

GmonProgram anyprof_gmon_find_program(void)
{
    GmonProgram program = {0};
    const struct mach_header_64 *header = _NSGetMachExecuteHeader();
    const struct load_command *command = (const void *)(header + 1);
    for (uint32_t i = 0; i < header->ncmds; i++) {
        const struct segment_command_64 *segment = (const void *)command;
        if (command->cmd == LC_SEGMENT_64 && strcmp(segment->segname, SEG_TEXT) == 0)
            read_text_segment(&program, segment, (uintptr_t)header);
        const struct uuid_command *id = (const void *)command;
        if (command->cmd == LC_UUID)
            set_build_id(&program, id->uuid, sizeof id->uuid);
        command = (const void *)((const char *)command + command->cmdsize);
    }
    return program;
}

#else

#include <link.h>

const char *anyprof_gmon_find_path(void)
{
    return absolute("/proc/self/exe");
}

static size_t padded(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static void read_notes(GmonProgram *program, const ElfW(Phdr) * segment)
{
    const char *notes = (const char *)(program->slide + segment->p_vaddr);
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_filesz;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t value = padded(at + sizeof *note + note->n_namesz, alignment);
        at = padded(value + note->n_descsz, alignment);
        if (at <= segment->p_filesz && note->n_type == NT_GNU_BUILD_ID &&
            note->n_namesz == sizeof "GNU" && memcmp(note + 1, "GNU", sizeof "GNU") == 0)
            set_build_id(program, notes + value, note->n_descsz);
    }
}

static int read_first_module(struct dl_phdr_info *module, size_t size, void *result)
{
    (void)size;
    GmonProgram *program = result;
    program->slide = module->dlpi_addr;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            add_code(program, program->slide + segment->p_vaddr, segment->p_memsz);
        if (segment->p_type == PT_NOTE)
            read_notes(program, segment);
    }
    return 1;
}

GmonProgram anyprof_gmon_find_program(void)
{
    GmonProgram program = {0};
    dl_iterate_phdr(read_first_module, &program);
    return program;
}

#endif
