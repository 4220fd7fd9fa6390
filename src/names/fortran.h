/* The names that gfortran, flang and Intel's compilers give to procedures in a scope. */
#pragma once

#include "base/arena.h"

/* Returns module::procedure, with any suffix such as ._omp_fn.0; or NULL for another symbol. */
const char *demangle_fortran(Arena *arena, const char *symbol);
