/* Turns one recording's run-time addresses into places in modules. A library is looked for only
 * when an address falls in it. */
#pragma once

#include "analysis/attribute/attribute.h"

/* A link address in a module. */
typedef struct {
    Binding *binding;
    uint64_t address;
    bool is_in_no_file;
} Place;

typedef struct {
    uint64_t start, end, offset;
    Binding *binding; /* NULL until it is needed. */
} PlacedMapping;

typedef struct {
    Attribution *attribution;
    const Recording *recording;
    const Fit *fit;
    Binding *program;        /* NULL unless unmapped addresses are the executable's. */
    Binding *unknown;        /* For addresses in no module; NULL until there is one. */
    PlacedMapping *mappings; /* As in the recording. */
    uint32_t *by_address;
} AddressSpace;

void address_space_open(AddressSpace *space, Attribution *attribution, const Recording *recording,
                        const Fit *fit);
void address_space_close(AddressSpace *space);

/* `mapping` is as in Frame. An address in no module goes to one called <unknown>. */
Place address_space_find(AddressSpace *space, uint64_t address, uint32_t mapping);
