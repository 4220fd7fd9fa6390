/* Finds the callers in a copy of a thread's registers and of the top of its stack, as Linux perf
 * events take them, with the unwind tables of images. It works on any host. */
#pragma once

#include "formats/unwind/call_frames.h"

typedef struct {
    Target target; /* x86 of either width, or AArch64. */
    /* The registers that are present, by perf's numbering, and 8 bytes for each of them. */
    uint64_t mask;
    Bytes registers;
    Bytes stack; /* From the stack pointer upwards. */
} UserState;

/* What a process has at an address. */
typedef struct {
    const Image *image; /* NULL if it is not at hand. */
    uint64_t link_address;
    /* Code that has no file, such as a JIT compiler's or the vdso, keeps frame pointers. */
    bool has_no_file;
} CodePlace;

typedef struct {
    bool (*find)(void *context, uint64_t address, CodePlace *place); /* False if not code. */
    void *context;
} CodeFinder;

typedef ARRAY(uint64_t) AddressArray;

/* Keeps what it has read of each image, which must outlive it. Ready for use when zeroed. */
typedef struct {
    ARRAY(CallFrames) tables;
    PairMap table_of_image, rule_at;
    ARRAY(FrameRule) rules;
    SavedRegisters saved;
} Unwinder;

/* Appends the address that was interrupted, and then return addresses outwards, up to `most` in
 * all. An address that a signal interrupted is given plus 1, as if it followed a call. Returns
 * whether the outermost frame was reached. */
bool unwind_stack(Unwinder *unwinder, const UserState *state, CodeFinder code, size_t most,
                  AddressArray *addresses);

void unwinder_free(Unwinder *unwinder);
