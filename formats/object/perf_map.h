/* perf-PID.map, in which a JIT compiler names its code: lines of "START SIZE NAME", with the
 * numbers in hexadecimal. */
#pragma once

#include "base/output.h"
#include "model/generated_code.h"

#define PERF_MAP_SUFFIX ".map"

/* A line of another form is passed over, as writers do not escape a line break in a name; so is an
 * unfinished last one. The map has no times, so code that it gives two names is left without. */
void perf_map_read(Bytes text, GeneratedCode *code);
void perf_map_put(const GeneratedFunction *function, Output *out);
