/* The folder that "perf record --threads" writes: "data" has the header, and the records of each
 * processor are in "data.0", "data.1" and so on. */
#pragma once

#include "formats/profile/perf/header.h"
#include "formats/profile/perf/unpacker.h"

/* Passes on the records of the files beside `path`, merged by time. Sets `is_cut` if one of them
 * ends within a record. */
bool perf_parts_read(const char *path, const PerfHeader *header, TakePerfRecord *take,
                     void *context, bool *is_cut, Error *error);
