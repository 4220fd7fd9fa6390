/* Lines from a Mach-O debug map: the linker leaves DWARF in the object files, and lists which
 * object each function came from. An object is opened when one of its functions is asked for. */
#pragma once

#include "formats/debug/debug_reader.h"

bool debug_map_is_in(const Image *image);
/* NULL if the context allows no file to be opened. */
LineSource *debug_map_open(const Image *image, const DebugContext *context);
