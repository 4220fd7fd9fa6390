/* Fetches files by build id from the debuginfod servers in DEBUGINFOD_URLS, and only from those. */
#pragma once

#include "base/cursor.h"
#include "base/diagnostics.h"

typedef enum { SERVED_DEBUG_FILE, SERVED_EXECUTABLE, SERVED_SOURCE } ServedKind;

typedef struct {
    ServedKind kind;
    Bytes build_id;
    const char *path; /* Of the module or the source file, as it was recorded. */
} ServedFile;

/* The file's path in the client's cache, which the caller frees; or NULL. After one failure to
 * reach the servers, which `diagnostics` remembers, they are not asked again. */
char *debug_server_fetch(ServedFile file, Diagnostics *diagnostics);
