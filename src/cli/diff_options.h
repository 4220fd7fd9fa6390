/* The command line of anyprof diff. */
#pragma once

#include "cli/console_options.h"
#include "cli/input_options.h"
#include "report/diff/report.h"

typedef struct {
    InputOptions input;
    CompareOptions compare;
    DiffReport report; /* Only its limit is set. */
    const DiffFormat *format;
    bool splits_processes, fails_inconclusive;

    StringArray operands;
    bool has_vs;
    size_t base_count; /* The operands of the base, which come first. */
} DiffOptions;

/* It also prints the help or the version if the console then wants one. */
bool parse_diff_options(DiffOptions *options, Console *console, int argc, char **argv,
                        Error *error);
void diff_options_free(DiffOptions *options);
