/* Stands a folder's names in for a module that is gone, rebuilt or has less to tell than it had. */
#pragma once

#include "base/hash.h"
#include "formats/kept/names.h"
#include "model/recording.h"

typedef struct {
    Names names;
    const char *fault;   /* Why they cannot be used; NULL if they can. */
    const Image *judged; /* The module's file that was last held against them, */
    bool is_as_good;     /* and the verdict. */
} KeptModule;

/* Ready for use when zeroed. Thousands of processes name one module, so its file is read once. */
typedef struct {
    StringSet paths;
    ARRAY(KeptModule *) modules; /* One for each path; NULL where there is no file. */
} KeptNames;

/* Returns `found`, which is the module's own file or NULL, or what `folder` keeps of the mapping's
 * module. If it returns NULL, it may have added to the reason in `error`. */
Image *kept_names_or(KeptNames *kept, Image *found, const char *folder, const Mapping *mapping,
                     Error *error);
void kept_names_free(KeptNames *kept);
