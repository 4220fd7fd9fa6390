/* Suggestions for a name that was mistyped. */
#pragma once

#include "names/symspec.h"

/* Returns up to three names or files, quoted and joined by commas, or "". The caller frees it. */
char *nearest_names(const char *typed, Subjects subjects);
