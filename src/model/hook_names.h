/* The names of the profiler's own code, as compilers, C libraries and linkers spell them. */
#pragma once

#include <stdbool.h>

/* Systems differ in how many underscores and dots they put before the same name. */
const char *name_without_prefix(const char *name);

/* Whether it is the function that -pg calls on entry, or an import or PLT entry for that. */
bool name_is_mcount(const char *name);
/* The same, or a stub that a linker put on the way to it. */
bool name_leads_to_mcount(const char *name);
/* Whether time in it is the profiler's: any hook, its helpers, and the stubs that lead to them. */
bool name_is_overhead(const char *name);
