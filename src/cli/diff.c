#include "cli/diff.h"

#include <stdio.h>

#include "base/text.h"
#include "cli/diff_options.h"
#include "cli/response_files.h"
#include "driver/diff_sides.h"

enum { EXIT_REGRESSION = 2, EXIT_INCONCLUSIVE = 3 };

static int exit_status(const DiffOptions *options, Verdict verdict)
{
    if (verdict == VERDICT_REGRESSION)
        return EXIT_REGRESSION;
    return verdict == VERDICT_INCONCLUSIVE && options->fails_inconclusive ? EXIT_INCONCLUSIVE
                                                                          : EXIT_SUCCESS;
}

/* A job's log should say why it failed when the report went to a file, and CSV has no verdict. */
static void repeat_verdict(const DiffOptions *options, const Console *console,
                           const Comparison *comparison)
{
    bool is_in_file = console->output_path && !text_equal(console->output_path, "-");
    bool is_unsaid =
        text_equal(options->format->name, "csv") && comparison->verdict != VERDICT_PASS;
    if (!is_unsaid && !(is_in_file && exit_status(options, comparison->verdict)))
        return;
    CLEANUP(arena_free) Arena arena = {0};
    fprintf(stderr, "%s: %s\n", console->program, diff_verdict_sentence(&arena, comparison));
}

static int compare_sides(const DiffOptions *options, Console *console, Error *error)
{
    console->progress = progress_start();
    CLEANUP(side_paths_free) SidePaths paths = {.normalizes = options->compare.normalizes};
    CLEANUP(sides_free)
    Sides sides = {.options = {&options->input, options->compare, options->operands,
                               options->base_count, options->splits_processes},
                   .console = console,
                   .trials.paths = options->format->shows_paths ? &paths : NULL};
    CLEANUP(comparison_free) Comparison comparison = {0};
    if (!sides_load(&sides, error))
        return EXIT_FAILURE;
    progress_show(console->progress, "Comparing", 0, 0);
    if (!compare_trials(&comparison, &sides.trials, &options->compare, &console->diagnostics,
                        error) ||
        !console_start_report(console, &sides.paths_read, false, error))
        return EXIT_FAILURE;
    DiffReport report = options->report;
    report.comparison = &comparison;
    report.diagnostics = &console->diagnostics;
    options->format->write(&report, &console->out);
    if (!console_finish_report(console, error))
        return EXIT_FAILURE;
    progress_stop(&console->progress);
    repeat_verdict(options, console, &comparison);
    return exit_status(options, comparison.verdict);
}

static int run(Console *console, int argc, char **argv, Error *error)
{
    CLEANUP(command_line_free) CommandLine line = {0};
    CLEANUP(diff_options_free) DiffOptions options = {0};
    if (!expand_response_files(&line, argc, argv, error) ||
        !parse_diff_options(&options, console, (int)line.words.count - 1, line.words.items, error))
        return EXIT_FAILURE;
    if (console->wants_help || console->wants_version)
        return EXIT_SUCCESS;
    return compare_sides(&options, console, error);
}

int diff_main(int argc, char **argv)
{
    Console console = {.program = "anyprof diff"};
    Error error;
    int status = run(&console, argc, argv, &error);
    console_close(&console, status == EXIT_FAILURE ? &error : NULL);
    return status;
}
