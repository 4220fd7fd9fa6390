/* Lines and inlining from DWARF 2 to 5. A unit's line table is read when an address in it is first
 * asked for, and its tree of functions only when inlining is. */
#pragma once

#include "formats/debug/debug_reader.h"

bool dwarf_is_in(const Image *image);
/* NULL, after a warning, if nothing can be read. */
LineSource *dwarf_source_open(const Image *image, const DebugContext *context);
