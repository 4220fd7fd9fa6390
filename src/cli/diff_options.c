#include "cli/diff_options.h"

#include <math.h>

#include "base/numbers.h"
#include "base/text.h"
#include "config.h"

#define FIELD(name) offsetof(DiffOptions, name)
#define USUAL_NOISE 0.15

static bool start_new_side(void *target, UNUSED const Option *option, UNUSED const char *value,
                           Error *error)
{
    DiffOptions *options = target;
    if (options->has_vs)
        return FAIL(error, "given twice; there are only two sides");
    options->has_vs = true;
    options->base_count = options->operands.count;
    return true;
}

static bool set_trials(void *target, UNUSED const Option *option, const char *value, Error *error)
{
    ((DiffOptions *)target)->splits_processes = text_equal(value, "process");
    return text_equal(value, "process") || text_equal(value, "operand") ||
           FAIL(error, "unknown kind '%s'; choose operand or process", value);
}

static bool set_percentage(void *target, const Option *option, const char *value, Error *error)
{
    AUTO_FREE char *digits =
        format_string("%.*s", (int)strlen(value) - text_ends_with(value, "%"), value);
    double percent;
    if (!parse_real(digits, &percent) || !isfinite(percent) || signbit(percent))
        return FAIL(error, "'%s' is not a percentage; write it as 10 or 2.5", value);
    *(double *)option_field(target, option) = percent / 100;
    return true;
}

static bool set_format(void *target, UNUSED const Option *option, const char *value, Error *error)
{
    DiffOptions *options = target;
    options->format = diff_format_named(value);
    if (options->format)
        return true;
    CLEANUP(output_free) Output names = {0};
    for (size_t i = 0; diff_format_at(i); i++)
        put_format(&names, "%s%s", i ? ", " : "", diff_format_at(i)->name);
    return FAIL(error, "unknown format '%s'; choose one of %s", value, output_text(&names));
}

static bool set_limit(void *target, const Option *option, const char *value, Error *error)
{
    ((DiffOptions *)target)->report.has_limit = true;
    return option_set_unsigned(target, option, value, error);
}

static const Option side_options[] = {
    {0, "vs", TAKES_NOTHING, NULL, "end the base's operands and start the new side's",
     start_new_side, 0},
    {0, "trials", TAKES_VALUE, "KIND", "a trial is each operand (default) or process", set_trials,
     0},
    {0, "normalize", TAKES_NOTHING, NULL, "compare shares, for machines of unequal speed",
     option_set_flag, FIELD(compare.normalizes)},
    {0, "noise", TAKES_VALUE, "PCT", "how runs vary, under three trials (default 15)",
     set_percentage, FIELD(compare.noise)},
    {0},
};

static const Option ignore_options[] = {
    {0, "ignore", TAKES_VALUE, "REGEX", "leave out this function or library", option_add_text,
     FIELD(input.selection.ignore)},
    {0},
};

static const Option gate_options[] = {
    {0, "fail-over", TAKES_VALUE, "PCT", "exit 2 if time clearly grew by more", set_percentage,
     FIELD(compare.time_threshold)},
    {0, "fail-calls-over", TAKES_VALUE, "PCT", "exit 2 if calls grew by more", set_percentage,
     FIELD(compare.calls_threshold)},
    {0, "fail-inconclusive", TAKES_NOTHING, NULL, "exit 3 if the trials cannot tell",
     option_set_flag, FIELD(fails_inconclusive)},
    {0},
};

static const Option output_options[] = {
    {0, "format", TAKES_VALUE, "NAME", "one of the formats below", set_format, 0},
    {0, "limit", TAKES_VALUE, "N", "show N rows, and any regression; 0 for all", set_limit,
     FIELD(report.limit)},
    {0},
};

static void put_help(const OptionGroup *groups, Output *out)
{
    put_text(out, "Usage: anyprof diff [options] BASE... --vs NEW...\n"
                  "       anyprof diff [options] BASE NEW\n"
                  "\n"
                  "Compares each function's CPU time and calls. A side is an executable with\n"
                  "its profiles, or profiles that need none. Each profile or folder is one trial,\n"
                  "and three or more a side measure the noise between runs.\n");
    put_options_help(groups, out);
    put_text(out, "\nFormats:\n");
    for (size_t i = 0; diff_format_at(i); i++)
        put_format(out, "  %-12s%s\n", diff_format_at(i)->name, diff_format_at(i)->summary);
    put_text(out, "\nSee anyprof-diff(1).\n");
}

static bool check_combination(DiffOptions *options, Error *error)
{
    if (!options->has_vs && options->operands.count == 2)
        options->base_count = 1;
    if (!options->base_count || options->base_count == options->operands.count)
        return FAIL(error, "name two sides, as in 'anyprof diff base.json new.json' or 'anyprof "
                           "diff old/program old/gmon.out --vs new/program new/gmon.out'");
    if (options->fails_inconclusive && !compare_has_gate(&options->compare))
        return FAIL(error, "--fail-inconclusive needs --fail-over or --fail-calls-over");
    return true;
}

bool parse_diff_options(DiffOptions *options, Console *console, int argc, char **argv, Error *error)
{
    options->compare =
        (CompareOptions){.time_threshold = NAN, .calls_threshold = NAN, .noise = USUAL_NOISE};
    options->format = diff_format_at(0);
    options->input.binding.lines = LINES_OF_FUNCTIONS;
    const OptionGroup groups[] = {
        {"What to compare", side_options, options, false},
        {"Selection", selection_options, &options->input, false},
        {NULL, ignore_options, options, false},
        {"The gate", gate_options, options, false},
        {"Output", output_options, options, false},
        {NULL, console_options, console, false},
        {"Input", gnu_input_options, &options->input, false},
        {NULL, own_input_options, &options->input, false},
        {"General", help_options, console, false},
        {0},
    };
    if (!parse_options(groups, argc, argv, &options->operands, error))
        return false;
    if (!console->wants_help && !console->wants_version) {
        options->input.needs_tracks = options->splits_processes;
        options->input.selection.window.is_by_process = options->splits_processes;
        return check_combination(options, error);
    }
    output_to_stdout(&console->out);
    if (console->wants_help)
        put_help(groups, &console->out);
    else
        put_text(&console->out, PACKAGE_STRING "\n");
    return output_finish(&console->out, error);
}

void diff_options_free(DiffOptions *options)
{
    input_options_free(&options->input);
    ARRAY_FREE(&options->operands);
}
