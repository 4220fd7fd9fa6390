/* Decides which functions of different builds are the same one: those of one module and name and,
 * where a build has several of that name, of one source file. */
#pragma once

#include "analysis/compare/trials.h"

/* Adds a named row to the comparison for each. Returns each identity's row; the caller frees it. */
uint32_t *match_functions(Comparison *comparison, Trials *trials, Diagnostics *diagnostics);
