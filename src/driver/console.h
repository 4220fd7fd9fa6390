/* What a command says beside its report, and where that report goes. */
#pragma once

#include "base/diagnostics.h"
#include "base/output.h"
#include "base/progress.h"
#include "driver/pager.h"

/* Zeroed but for `program`. */
typedef struct {
    const char *program; /* The name that we were called by. */
    const char *output_path;
    bool is_strict, wants_help, wants_version;

    Diagnostics diagnostics;
    size_t printed; /* How many of them have been dealt with. */
    Progress *progress;
    Output out;
    FILE *pager;
    bool would_replace_source; /* Sources are read only as the report is written. */
} Console;

/* Opens `out`. It fails if there are warnings under --strict, or if the output file is one of
 * `inputs`. */
bool console_start_report(Console *console, const StringArray *inputs, bool is_binary,
                          Error *error);
bool console_finish_report(Console *console, Error *error);

/* Prints what is left of the warnings, and the error unless it is NULL. Frees the console. */
void console_close(Console *console, const Error *error);
