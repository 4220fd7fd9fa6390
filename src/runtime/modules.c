#include "runtime/modules.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "runtime/loaded_elf.h"
#include "runtime/probe.h"
#include "runtime/store.h"
#include "runtime/table.h"

enum {
    FINGERPRINT_WORDS = 128, /* Enough for the headers and, as linkers place it, the build id. */
    SEARCH_INTERVAL = NANOSECONDS / 10,
};

#define GONE UINT64_MAX

/* Entries are only ever added, so they are read without the lock. */
static Module modules[RECORDER_MAX_MODULES];
static size_t module_count;
Lock unload_lock;
static uint64_t unloads_finished, unloads_running;
static uintptr_t program_code, loader_start;
static uintptr_t initial_code[1024]; /* An address in each module that was there at the start. */
static size_t initial_count;

static uint64_t fingerprint_at(uintptr_t start, bool may_vanish)
{
    uint64_t copy[FINGERPRINT_WORDS], hash = 1;
    if (may_vanish ? !copy_unstable(copy, start, sizeof copy)
                   : !probe_range(&(Probe){0}, start, sizeof copy))
        return 0;
    const uint64_t *words = may_vanish ? copy : (const uint64_t *)start;
    for (size_t i = 0; i < FINGERPRINT_WORDS; i++)
        hash = hash_step(hash, words[i]);
    return hash;
}

/* The fingerprint catches what the C library unloads without calling dlclose, such as iconv's
 * modules, and what another thread loads while dlclose is still returning. */
static bool is_current(const Module *module)
{
    if (module->flags)
        return true;
    bool may_vanish = modules_are_unloading();
    if (LOAD(module->confirmed) != LOAD(unloads_finished))
        return false;
    if (!module->is_elf)
        return read_clock(CLOCK_MONOTONIC_COARSE) < LOAD(module->expiry);
    return (module->is_initial && !may_vanish) ||
           fingerprint_at(module->start, may_vanish) == module->fingerprint;
}

static bool holds(const Module *module, uintptr_t address)
{
    return address >= module->code_start && address < module->code_end;
}

const Module *known_module_at(uintptr_t address)
{
    for (Module *module = modules, *end = modules + LOAD(module_count); module < end; module++) {
        if (!holds(module, address))
            continue;
        if (is_current(module))
            return module;
        if (LOAD(module->confirmed) != GONE)
            STORE(module->confirmed, GONE);
    }
    return NULL;
}

static bool write_record(const Module *module, const LoadedElf *elf, const char *path)
{
    size_t path_size = strlen(path) + 1;
    size_t size = sizeof(ModuleRecord) + elf->build_id_size + path_size;
    size = (size + RECORDER_ALIGNMENT - 1) & -(size_t)RECORDER_ALIGNMENT;
    ModuleRecord *record = store_reserve(size, RECORDER_ALIGNMENT);
    if (!record)
        return false;
    record->head = (RecordHead){RECORD_MODULE, module->flags, 0, (uint32_t)size};
    record->start = elf->start;
    record->end = elf->end;
    record->slide = elf->slide;
    record->build_id_size = elf->build_id_size;
    if (elf->build_id_size)
        memcpy(record + 1, elf->build_id, elf->build_id_size);
    memcpy((char *)(record + 1) + elf->build_id_size, path, path_size);
    store_commit();
    return true;
}

static Module describe(const Region *region, uintptr_t address, LoadedElf *elf)
{
    Module module = {.is_elf = loaded_elf_read(region, address, elf), .identity = region->inode};
    if (!module.is_elf) {
        elf->start = elf->code_start = elf->slide = region->start;
        elf->end = elf->code_end = region->end;
    }
    module.start = elf->start;
    module.is_go = elf->is_go;
    module.loader_entry = elf->start == loader_start ? elf->entry : 0;
    module.code_start = elf->code_start;
    module.code_end = elf->code_end;
    module.unwind_index = elf->unwind_index;
    module.unwind_start = elf->unwind_start;
    module.unwind_end = elf->unwind_end;
    module.fingerprint = module.is_elf ? fingerprint_at(elf->start, false) : 0;
    for (const char *letter = region->path; *letter; letter++)
        module.identity = hash_step(module.identity, (uint8_t)*letter);
    module.flags = holds(&module, program_code)               ? MODULE_IS_PROGRAM
                   : holds(&module, (uintptr_t)modules_start) ? MODULE_IS_RECORDER
                                                              : 0;
    for (size_t i = 0; i < initial_count; i++)
        module.is_initial |= holds(&module, initial_code[i]);
    module.confirmed = GONE;
    return module;
}

/* A library that returns to the same place keeps its number, so reloading does not grow the file.
 */
static Module *find_or_add(const Region *region, uintptr_t address)
{
    LoadedElf elf;
    Module found = describe(region, address, &elf);
    for (Module *old = modules; old < modules + module_count; old++) {
        if (old->start == found.start && old->code_end == found.code_end &&
            old->identity == found.identity && old->fingerprint == found.fingerprint)
            return old;
    }
    if (module_count == RECORDER_MAX_MODULES ||
        !write_record(&found, &elf, found.is_elf ? region->path : "[anonymous]"))
        return NULL;
    found.number = (uint16_t)(module_count + 1);
    modules[module_count] = found;
    STORE(module_count, found.number);
    return &modules[found.number - 1];
}

/* To get huge pages, programs replace their code with a copy in anonymous memory. The pages of the
 * file on both sides of it tell whose it is. */
static bool code_region_at(uintptr_t address, Region *region)
{
    if (!region_at(address, region) || !region->is_executable)
        return false;
    uintptr_t file = region->earlier_file, last = 0;
    uint64_t offset = 0;
    if (region->file_start || !loaded_elf_expects(file, address, &offset, &last))
        return true;
    if (!region_at(last, region) || region->file_start != file)
        return region_at(address, region);
    region->start = address;
    region->offset = offset;
    return true;
}

static const Module *discover(uintptr_t address)
{
    LOCKED;
    uint64_t unloads = LOAD(unloads_finished);
    Region region;
    if (!code_region_at(address, &region))
        return NULL;
    Module *module = find_or_add(&region, address);
    if (module) {
        STORE(module->expiry, read_clock(CLOCK_MONOTONIC_COARSE) + SEARCH_INTERVAL);
        STORE(module->confirmed, unloads);
    }
    return module;
}

/* The program comes first in every file, even if it is never sampled. */
void modules_name_program(void)
{
    if (!LOAD(module_count))
        discover(program_code);
}

const Module *module_at(uintptr_t address)
{
    modules_name_program();
    const Module *module = known_module_at(address);
    return module || !probe_range(&(Probe){0}, address, 1) ? module : discover(address);
}

const Module *doubtful_module_at(uintptr_t address)
{
    static uint64_t next_search;
    const Module *module = known_module_at(address);
    if (module || !probe_range(&(Probe){0}, address, 1))
        return module;
    uint64_t now = read_clock(CLOCK_MONOTONIC_COARSE);
    if (now >= LOAD(next_search) && !(module = discover(address)))
        STORE(next_search, now + SEARCH_INTERVAL);
    return module;
}

static int note_initial(struct dl_phdr_info *loaded, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &loaded->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            initial_code[initial_count++] = loaded->dlpi_addr + segment->p_vaddr;
            break;
        }
    }
    return initial_count == COUNT_OF(initial_code);
}

void modules_start(void)
{
    dl_iterate_phdr(note_initial, NULL);
    program_code = initial_code[0];
    loader_start = getauxval(AT_BASE);
    if (!module_at(program_code) && store_is_usable())
        COMPLAIN("cannot read /proc/self/maps, so no address can be named; mount /proc");
}

void modules_reset(void)
{
    module_count = 0;
    unloads_running = 0;
    unload_lock = (Lock){0};
}

void modules_begin_unload(void)
{
    ADD(unloads_running, 1);
    SECTION;
    HOLDING(unload_lock);
}

void modules_end_unload(void)
{
    ADD(unloads_finished, 1);
    if (LOAD(unloads_running)) /* It is 0 if a destructor forked. */
        ADD(unloads_running, -1);
}

bool modules_are_unloading(void)
{
    return __atomic_load_n(&unloads_running, __ATOMIC_SEQ_CST) != 0;
}
