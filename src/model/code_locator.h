/* How a reader of names uses the addresses that its file also has: where a module's own file is at
 * hand, that gives functions, lines and inlined frames. analysis/attribute/locator.h supplies it.
 */
#pragma once

#include "model/recording.h"

/* Indexes are into the reader's profile, and addresses are run-time addresses. */
typedef struct {
    /* Returns a number for `locate`, and sets `module`; or returns NO_INDEX, adding nothing and
     * saying nothing, if the file is not at hand and verified. A build id verifies a file. With
     * none, only the executable that the user named is taken, for a mapping that is_program. */
    uint32_t (*open)(void *context, const Mapping *mapping, uint32_t *module);
    /* Returns the location. For a caller, give an address inside the call: the return address
     * less 1. Where the file has no symbol the result is NO_INDEX if the reader `has_name` of its
     * own, which it then adds to `module`, and otherwise in a function such as <unknown 0x1f40>. */
    uint32_t (*locate)(void *context, uint32_t opened, uint64_t address, bool has_name);
    void *context;
} CodeLocator;

/* Both allow a zeroed locator, which finds nothing. */

static inline uint32_t code_open(const CodeLocator *code, const Mapping *mapping, uint32_t *module)
{
    return code->open ? code->open(code->context, mapping, module) : NO_INDEX;
}

static inline uint32_t code_locate(const CodeLocator *code, uint32_t opened, uint64_t address,
                                   bool has_name)
{
    return opened == NO_INDEX ? NO_INDEX : code->locate(code->context, opened, address, has_name);
}
