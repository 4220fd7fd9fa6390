/* --debug: a raw profile's records as they were read, and how they fit the executable. */
#pragma once

#include "analysis/fit/fit.h"

void put_trace(const char *path, const Recording *recording, const Fit *fit, Output *out);
