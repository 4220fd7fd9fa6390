/* The formats that other programs read. */
#pragma once

#include "report/report.h"

bool callgrind_write(const Report *report, Output *out, Error *error);
bool dot_write(const Report *report, Output *out, Error *error);
bool folded_write(const Report *report, Output *out, Error *error);
bool pprof_write(const Report *report, Output *out, Error *error);
