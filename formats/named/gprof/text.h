/* Reads a saved text report: the flat profile and call graph as GNU, BSD and Apple gprof and
 * anyprof print them. */
#pragma once

#include "formats/stream_format.h"

extern const StreamFormat gprof_text_format;
