/* Results saved earlier, which need no executable: snapshots and gprof's text reports. */
#pragma once

#include "base/cursor.h"
#include "base/diagnostics.h"
#include "model/profile.h"

typedef struct {
    const char *description; /* Such as "an anyprof snapshot". */
    bool is_exact;           /* False for a text report, whose times are rounded. */
    bool (*recognise)(Bytes bytes);
    /* Adds the file's contents to the profile, which may already hold others. After an error the
     * profile is as it was. `name` names a process that the file does not. The error says what
     * the file seems to be and where it went wrong, but not its name. */
    bool (*read)(Bytes bytes, const char *name, Profile *profile, Diagnostics *diagnostics,
                 Error *error);
} SavedFormat;

/* NULL if the bytes are neither. Safe to call from several threads. */
const SavedFormat *saved_format_of(Bytes bytes);
