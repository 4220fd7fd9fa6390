/* Opens executables and finds libraries, and keeps them for as long as profiles refer to them. */
#pragma once

#include <sys/types.h>

#include "load/kept_names.h"
#include "load/kernel_symbols.h"
#include "load/operands.h"
#include "load/search_paths.h"
#include "model/module_finder.h"

typedef struct {
    ImageFile file;
    const char *path;
    dev_t device;
    ino_t inode;
    uint64_t identity;   /* By identify_file, if it was opened by its path. */
    bool is_overwritten; /* In place, so its mapped bytes are now another file's. */
    bool is_prepared;    /* Its debug information is attached and its extents are found. */
} OpenFile;

/* Fill in the first two; the rest starts zeroed. */
typedef struct {
    const SearchPaths *paths;
    Diagnostics *diagnostics;

    ARRAY(OpenFile *) files;
    const char *profile_folder; /* Libraries may have been copied along with the profiles. */
    Arena arena;
    KeptNames kept;
    KernelSymbols kernel;
} Workspace;

typedef struct {
    const char *arch;        /* Keep only this slice; NULL for all. */
    const char *symbol_list; /* The path of a list that replaces the symbols, or NULL. */
} ExecutableOptions;

/* Takes over operand->file. The error names the file. */
ImageFile *workspace_open_executable(Workspace *workspace, Operand *operand,
                                     ExecutableOptions options, Error *error);
/* The slice of a library that suits the target, which is that of `program` unless that is NULL. */
Image *workspace_open_library(Workspace *workspace, const char *path, const Target *target,
                              const Image *program, Error *error);
/* The build with this id, if it is open under any path or is at this one now; else NULL. Without an
 * id, the first that was seen at the path, unless that has one. */
Image *workspace_open_build(Workspace *workspace, const char *path, Bytes id, const Target *target);

ModuleFinder workspace_finder(Workspace *workspace);
/* Once profiles are loaded only the images' names are in use, so this frees the other pages. */
void workspace_release_code(const Workspace *workspace);
void workspace_free(Workspace *workspace);
