/* The recorders, each in a file of its name. */
#pragma once

#include "record/run.h"

extern const BackEnd preload_back_end, perf_back_end, sample_back_end, xctrace_back_end;

/* Why the loader will not take our library into this program, as in "is linked statically"; NULL if
 * it will. */
const char *preload_obstacle(const char *program);
