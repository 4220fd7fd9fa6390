#include "cli/console_options.h"

#define FIELD(name) offsetof(Console, name)

const Option console_options[] = {
    {'o', "output", TAKES_VALUE, "FILE", "write the report here, whole or not at all",
     option_set_text, FIELD(output_path)},
    {0, "strict", TAKES_NOTHING, NULL, "make any warning an error", option_set_flag,
     FIELD(is_strict)},
    {0},
};

const Option help_options[] = {
    {'h', "help", TAKES_NOTHING, NULL, "print this help", option_set_flag, FIELD(wants_help)},
    {'v', "version", TAKES_NOTHING, NULL, "print the version", option_set_flag,
     FIELD(wants_version)},
    {0},
};
