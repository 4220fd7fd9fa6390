/* Which module an address is in at this moment. Modules are found when an address in them is first
 * seen, so dlopen is left alone: standing in for it would change whose run path it searches. */
#pragma once

#include "runtime/system.h"

typedef struct {
    uintptr_t start, code_start, code_end;
    uintptr_t unwind_index, unwind_start, unwind_end; /* As in LoadedElf. */
    uint64_t identity;                                /* A hash of the file's path and inode. */
    uint64_t fingerprint;                             /* A hash of its first bytes in memory. */
    uint64_t confirmed;     /* The number of unloads when it was last seen; UINT64_MAX if gone. */
    uint64_t expiry;        /* Code that is no ELF file is looked up again after this time. */
    uint16_t number;        /* In the recording. */
    uint8_t flags;          /* As in the recording. */
    uintptr_t loader_entry; /* Where the process began, if this is the dynamic linker. */
    bool is_elf, is_go;
    bool is_initial; /* Loaded before the recorder started. */
} Module;

/* Records the program itself. */
void modules_start(void);
void modules_reset(void);

/* Both are called inside the recorder, without the lock, and return NULL if the address is not in
 * code. The second is for guesses: after one that was wrong, it looks for no new module for a
 * while. */
const Module *module_at(uintptr_t address);
const Module *doubtful_module_at(uintptr_t address);
/* This one looks for no new module at all. */
const Module *known_module_at(uintptr_t address);

/* For a process that may have met no address yet. */
void modules_name_program(void);

/* These bracket dlclose. In between, what was true of an address a moment ago may not be now. */
/* Whoever walks another thread's stack holds this, and does not walk during an unload. */
extern Lock unload_lock;
void modules_begin_unload(void);
void modules_end_unload(void);
bool modules_are_unloading(void);

static inline uint16_t module_number(const Module *module)
{
    return module ? module->number : 0;
}
