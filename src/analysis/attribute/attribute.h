/* Adds recordings to a profile, one at a time: every tick and call goes to a location. */
#pragma once

#include "analysis/attribute/binding.h"
#include "analysis/checks/findings.h"
#include "analysis/fit/fit.h"
#include "model/module_finder.h"

/* Fill in the first four; the rest starts zeroed. */
typedef struct {
    Profile *profile;
    Diagnostics *diagnostics;
    ModuleFinder finder;
    BindingOptions options;

    ARRAY(Binding *) bindings;
    /* Processes of one program repeat each other's arcs: from (site, callee) to the Call. */
    PairMap known_arcs;
    const Image *known_arcs_image;
    Findings of_many;        /* The samples of the processes that share the file in hand. */
    Module idle_program;     /* Names the profile if no address falls in any program. */
    bool counts_all_modules; /* Some recording did. */
} Attribution;

/* `fit->image` is NULL if the recording's own mappings must find the program. The images must
 * outlive the profile. The error does not name the file. */
bool attribute_recording(Attribution *attribution, const Recording *recording, const Fit *fit,
                         const char *name, Error *error);

/* Adds the functions that `omits_unused` left out. */
void attribution_add_unused(Attribution *attribution);

/* Completes the functions' source positions, once all recordings are in. */
void attribution_finish(Attribution *attribution);
void attribution_free(Attribution *attribution);
