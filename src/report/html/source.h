/* The source files in the page: as much of their text as is worth its size. */
#pragma once

#include "base/json_output.h"
#include "report/html/lines.h"

/* Writes the "files" array, with one item for each of `files`. */
void data_source_files(Json *data, const Report *report, const StringSet *files,
                       const LineTimes *lines);
