/* The options about reading executables and profiles, which every reporting command has. */
#pragma once

#include "cli/option_table.h"
#include "driver/input_options.h"

/* Each has an InputOptions as its target. */
extern const Option gnu_input_options[], own_input_options[], selection_options[];

void input_options_free(InputOptions *options);
