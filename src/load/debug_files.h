/* Finds an image's debug information, wherever it is kept. */
#pragma once

#include "base/diagnostics.h"
#include "load/search_paths.h"
#include "model/image.h"

/* Sets image->lines, which looks for lines only when first asked. An image that has lost symbols
 * gets them at once, if a matching debug file has them. The image must stay where it is, and
 * `paths` must last as long as its lines are in use. */
void debug_attach(Image *image, const SearchPaths *paths);
/* What is wrong with its debug information is said only once the image is known to be used.
 * `diagnostics` must last as `paths` does. Other images are left alone. */
void debug_report_to(const Image *image, Diagnostics *diagnostics);
/* Looks for the image's separate debug file. */
bool debug_file_has_lines(const Image *image);
