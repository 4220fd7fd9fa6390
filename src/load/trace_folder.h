/* The .trace folder that Instruments saves. Its layout is private, so only xctrace can read it. */
#pragma once

#include "base/diagnostics.h"
#include "base/file.h"

bool path_is_trace_folder(const char *path);
/* Has xctrace export the samples of the latest run as XML. If that cannot be done here, the error
 * gives the command to run on a Mac. */
bool trace_folder_export(const char *path, File *xml, Diagnostics *diagnostics, Error *error);
