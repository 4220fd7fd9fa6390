/* The options that every command has. */
#pragma once

#include "cli/option_table.h"
#include "driver/console.h"

/* -o and --strict; -h and -v. Both have a Console as their target. */
extern const Option console_options[], help_options[];
