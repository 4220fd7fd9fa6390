/* The options of the main command: GNU gprof's, and ours for the other formats. */
#pragma once

#include "cli/console_options.h"
#include "cli/input_options.h"
#include "report/report.h"

typedef struct {
    InputOptions input;
    ReportOptions report; /* `parts` holds those switched on, which may be none. */
    unsigned named_parts; /* Those that an option switched on or off. */
    const ReportFormat *format;
    bool has_rows, has_order, is_tracing;
    StringArray operands;
    Arena arena;
} MainOptions;

/* It also prints the help or the version if the console then wants one. */
bool parse_main_options(MainOptions *options, Console *console, int argc, char **argv,
                        Error *error);
void main_options_free(MainOptions *options);

/* gprof's rule: the parts switched on or, if none is, those that the profile has data for. */
bool choose_parts(MainOptions *options, const Profile *profile, Error *error);
