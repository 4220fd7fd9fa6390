/* Source positions from whatever debug information an image holds or points to: DWARF, a debug
 * map or stabs. Damage is reported once, as a warning, and what can still be read is used. */
#pragma once

#include "formats/debug/debug_reader.h"

/* NULL if the image has no debug information. Both arguments must outlive the result. */
LineSource *debug_info_open(const Image *image, const DebugContext *context);

bool debug_info_is_in(const Image *image);
