/* Names for Linux's own code, from a list such as /proc/kallsyms. */
#pragma once

#include "model/image.h"
#include "model/recording.h"

/* Ready for use when zeroed. It holds one kernel. */
typedef struct {
    bool was_sought;
    Image image; /* Without symbols if none were found. */
} KernelSymbols;

/* From the first of `lists` that is there, or from this machine if it runs that very kernel. */
Image *kernel_symbols(KernelSymbols *kernel, const Mapping *mapping, const Target *target,
                      const StringArray *lists);
void kernel_symbols_free(KernelSymbols *kernel);
