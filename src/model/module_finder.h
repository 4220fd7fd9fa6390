/* How analysis reaches the libraries that a recording names. `load` supplies it. */
#pragma once

#include "model/generated_code.h"
#include "model/image.h"

typedef struct {
    const Mapping *mapping;
    const Target *target;
    const Image *program; /* NULL if none is known yet. */
    /* Whether a file is the one that ran. One of another name `needs_proof`, and no reason. NULL
     * leaves it to the name and the build id. */
    bool (*is_sought)(void *context, const Image *image, bool needs_proof, Error *error);
    void *context;
} ModuleQuery;

typedef struct {
    /* Returns the image with its extents found, the same one each time; or NULL, with the reason
     * and no advice. */
    Image *(*find)(void *context, const ModuleQuery *query, Error *error);
    /* Fills in `code`, and returns whether the process left any names of its own. */
    bool (*find_generated)(void *context, const Recording *recording, GeneratedCode *code);
    void *context;
} ModuleFinder;

/* Run-time address less link address, within the mapping. */
uint64_t mapping_offset(const Mapping *mapping, const Image *image);
