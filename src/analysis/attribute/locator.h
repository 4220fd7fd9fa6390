/* Serves a reader of names from the program's and libraries' own files. */
#pragma once

#include "analysis/attribute/binding.h"
#include "model/code_locator.h"
#include "model/module_finder.h"

typedef struct {
    Binding *binding;
    uint64_t offset; /* From a link address to a run-time address. */
} OpenedCode;

/* Fill in the first four; the rest starts zeroed. It must stay where it is while it is in use. */
typedef struct {
    Profile *profile;
    const BindingOptions *options;
    ModuleFinder finder;
    ImageFile *executable; /* The one that the user named, or NULL. */

    ARRAY(Binding *) bindings;
    ARRAY(OpenedCode) opened;
    bool was_asked, used_executable;
} Locator;

CodeLocator locator_interface(Locator *locator);
/* Completes the functions' source positions, once the reader is done. */
void locator_finish(Locator *locator);
void locator_free(Locator *locator);
