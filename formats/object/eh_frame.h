/* The extents of functions according to .eh_frame, which strip leaves because exceptions need it.
 */
#pragma once

#include "model/image.h"

/* Appends a nameless symbol for each function described in `frames`, which is at `address`. It
 * stops at damage, since the image is usable without. */
void eh_frame_find_functions(const Image *image, Bytes frames, uint64_t address,
                             SymbolArray *starts);

/* The address of .eh_frame according to .eh_frame_hdr, or 0. */
uint64_t eh_frame_address(const Image *image, Bytes header, uint64_t header_address);

/* Read a value in one of .eh_frame's encodings. For a pointer the cursor's origin is an address. */
uint64_t eh_frame_number(Cursor *cursor, uint8_t encoding);
uint64_t eh_frame_pointer(Cursor *cursor, uint8_t encoding);
