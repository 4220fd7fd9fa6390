/* The options about reading executables and profiles, which every reporting command has. */
#pragma once

#include "analysis/attribute/binding.h"
#include "analysis/fit/fit.h"
#include "cli/option_table.h"
#include "formats/profile/profile_format.h"
#include "load/workspace.h"

typedef struct {
    SearchPaths paths;
    ExecutableOptions executable;
    FitOptions fit;
    BindingOptions binding; /* The command sets `lines` and `describes_unused`. */
    bool allows_mismatch;
    const ProfileFormat *format; /* NULL to tell by content. */
} InputOptions;

/* Both have an InputOptions as their target. */
extern const Option gnu_input_options[], own_input_options[];

/* Whether one is given that a snapshot or a saved report cannot obey. */
bool input_options_need_originals(const InputOptions *options);
void input_options_free(InputOptions *options);
