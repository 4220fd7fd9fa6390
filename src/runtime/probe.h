/* Reads memory that may not be mapped. */
#pragma once

#include "runtime/system.h"

typedef struct {
    uintptr_t page; /* The last that was good. 0 before each use. */
    /* NULL, or room for SMALLEST_PAGE bytes, through which probe_word reads what another thread
     * may unmap at any moment. */
    char *copy;
} Probe;

bool probe_range(Probe *probe, uintptr_t address, size_t size);
bool probe_word(Probe *probe, uintptr_t address, uintptr_t *word);
/* Slower than a probe, but safe even if another thread is unmapping the memory. */
bool copy_unstable(void *to, uintptr_t from, size_t size);
