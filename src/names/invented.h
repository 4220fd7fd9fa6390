/* The names that stand in where code has no symbol. Results are in the arena, or the symbol. */
#pragma once

#include "base/arena.h"

/* Leads from such a name to its caller's, as in "libz.so.1+0x4990, under deflate". */
#define UNDER_MARK ", under "

/* Such as <unknown 0x4990>. */
bool symbol_is_unnamed_code(const char *symbol);
/* For that, libz.so.1+0x4990 if the module is a file. */
const char *unnamed_code_name(Arena *arena, const char *symbol, const char *module_path);

/* <vdso> for <[vdso]>, which is all of the module [vdso]. */
const char *whole_module_name(Arena *arena, const char *symbol);
