/* Passes text through another program. */
#pragma once

#include "base/output.h"

/* The program's path, which the caller frees; or NULL. Only PATH's absolute folders count. */
char *filter_find(const char *name);

/* `words` ends with NULL. It fails unless the program succeeds within 5 seconds of CPU time, 2 GiB
 * of memory and 256 MiB of output, and is never silent for 20 seconds. */
bool filter_run(const char *path, const char *const *words, const char *input, Output *output);
