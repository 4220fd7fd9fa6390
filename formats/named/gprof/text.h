/* Reads a saved text report: the flat profile and call graph as GNU, BSD and Apple gprof and
 * anyprof print them. */
#pragma once

#include "formats/named/named_format.h"

extern const SavedFormat gprof_text_format;
