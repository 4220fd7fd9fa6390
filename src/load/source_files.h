/* Finds the source files that debug information names, wherever they are now. */
#pragma once

#include "base/file.h"
#include "load/workspace.h"
#include "model/profile.h"

/* Tries the path as each --source-map rewrites it, under the sysroot and as recorded; then, if it
 * is relative, under each source folder; then its base name in each. */
bool source_file_open(const char *recorded_path, const SearchPaths *paths, File *file);

/* Adds what the open binaries' debug information says of the listed files. */
void source_files_survey(const Workspace *workspace, SourceFacts *facts);
/* Asks the debuginfod servers for the file, by each module that has a function in it. */
bool source_file_fetch(const char *recorded_path, const Profile *profile, Diagnostics *diagnostics,
                       File *file);

/* The open image that the module was made from, or NULL. */
const Image *source_image_of(const Workspace *workspace, const Module *module);
