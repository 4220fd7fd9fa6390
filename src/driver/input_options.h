/* How executables and profiles are read, and which part of them is wanted. */
#pragma once

#include "analysis/attribute/binding.h"
#include "analysis/fit/fit.h"
#include "analysis/select/select.h"
#include "formats/profile/profile_format.h"
#include "load/workspace.h"

typedef struct {
    SearchPaths paths;
    ExecutableOptions executable;
    FitOptions fit;
    BindingOptions binding; /* The command sets `lines` and `describes_unused`. */
    bool allows_mismatch;
    const ProfileFormat *format; /* NULL to tell by content. */
    SampleSelection selection;
    /* What the report asks for, beyond one metric's sums. */
    bool needs_tracks, needs_all, needs_times;
    bool is_for_snapshot; /* Nothing may be joined or coarsened. */
} InputOptions;

/* Whether one is given that only an executable with its raw profiles can obey. */
static inline bool input_options_need_originals(const InputOptions *options)
{
    return options->binding.finds_static_calls || options->binding.hides_statics ||
           options->executable.symbol_list;
}
