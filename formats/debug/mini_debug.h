/* MiniDebugInfo: a symbol table in an xz-compressed ELF file in the .gnu_debugdata section. */
#pragma once

#include "model/image.h"

/* Leaves `file` empty, and succeeds, if the image has none or this build has no liblzma. */
bool mini_debug_open(const Image *image, ImageFile *file, Error *error);
