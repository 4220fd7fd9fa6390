/* The files of names that other profilers write, each read by a file of that name. */
#pragma once

#include "formats/stream_format.h"

extern const StreamFormat callgrind_format, folded_format, perf_script_format, pprof_format;
