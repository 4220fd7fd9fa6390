/* Turns one recording's run-time addresses into places in modules. A library is looked for only
 * when an address falls in it. */
#pragma once

#include "analysis/attribute/attribute.h"

/* A link address in a module. */
typedef struct {
    Binding *binding;
    uint64_t address;
    bool is_in_no_file; /* And the process has not named its own code. */
} Place;

typedef struct {
    uint64_t start, end, offset;
    Binding *binding; /* NULL until it is needed. */
    bool is_anonymous;
} PlacedMapping;

typedef struct {
    Attribution *attribution;
    const Recording *recording;
    const Fit *fit;
    Binding *program;        /* NULL unless unmapped addresses are the executable's. */
    Binding *unknown;        /* For addresses in no module; NULL until there is one. */
    PlacedMapping *mappings; /* As in the recording. */
    uint32_t *by_address;
    uint32_t program_mapping; /* The first, or NO_INDEX. */

    /* What the process says of its anonymous memory, once an address falls there. */
    bool sought_generated, has_generated;
    GeneratedCode generated;
    Binding **generated_bindings; /* By function; each is NULL until it is needed. */
} AddressSpace;

void address_space_open(AddressSpace *space, Attribution *attribution, const Recording *recording,
                        const Fit *fit);
void address_space_close(AddressSpace *space);

/* `mapping` is as in Frame. An address in no module goes to one called <unknown>. */
Place address_space_find(AddressSpace *space, uint64_t address, uint32_t mapping);
