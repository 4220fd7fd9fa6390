/* Asks the kernel what is mapped at an address. Unlike the loader's own list, this can be read
 * from a signal handler, and its paths are absolute. */
#pragma once

#include "runtime/system.h"

typedef struct {
    uintptr_t start, end;
    uint64_t offset, inode;
    bool is_readable, is_executable;
    const char *path;       /* Empty for anonymous memory. Valid until the next call. */
    uintptr_t file_start;   /* Where the same file's first page can be read, or 0. */
    uintptr_t earlier_file; /* The same, of whichever file comes last before it. */
} Region;

/* Needs the lock. */
bool region_at(uintptr_t address, Region *region);
