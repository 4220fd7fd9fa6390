/* What the readers of each kind of debug information are given, and share. */
#pragma once

#include "base/diagnostics.h"
#include "formats/debug/range_map.h"
#include "model/image.h"

typedef struct DebugContext DebugContext;

struct DebugContext {
    Diagnostics *diagnostics;
    /* Appends the places where a file that `referrer` names may be now, likeliest first. The build
     * id may be empty. If this is NULL, no file is ever opened. */
    void (*locate)(const DebugContext *context, const Image *referrer, const char *recorded_path,
                   Bytes build_id, Arena *arena, StringArray *places);
    const void *search_paths; /* For `locate`. */
};

/* Opens and reads a file that another file named. False if it is absent or no object file. */
bool debug_file_open(ImageFile *file, const char *path, Error *error);
/* Maps the code of each function symbol, up to the next one if it has no size, to its index. */
void map_function_extents(const Image *image, RangeMap *extents);
void debug_warn_damaged(const DebugContext *context, const Image *image, const char *detail);
/* Starts the answer for `address` as "nothing is known from here on". */
void line_span_clear(LineSpan *span);
