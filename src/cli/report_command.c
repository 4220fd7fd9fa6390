#include "cli/report_command.h"

#include "analysis/checks/merging.h"
#include "base/text.h"
#include "cli/report_options.h"
#include "cli/response_files.h"
#include "driver/inputs.h"
#include "driver/raw_profiles.h"
#include "formats/object/object_list.h"
#include "load/source_files.h"
#include "report/rows.h"

static bool is_gprof_layout(const MainOptions *options)
{
    return options->format == report_format_at(0);
}

typedef struct {
    Console *console;
    MainOptions options;
    RawProfiles raw;
    Inputs inputs;
    Profile profile;
    Graph graph;
    ObjectMap object_map;
    const ProfileFormat *sum_format; /* NULL for GNU's. */
} Run;

static void run_free(Run *run)
{
    object_map_free(&run->object_map);
    graph_free(&run->graph);
    profile_free(&run->profile);
    raw_profiles_free(&run->raw);
    inputs_free(&run->inputs);
    main_options_free(&run->options);
}

static bool open_source(const void *context, const char *recorded_path, File *file)
{
    const Run *run = context;
    Console *console = run->console;
    if (!source_file_open(recorded_path, &run->options.input.paths, file))
        return source_file_fetch(recorded_path, &run->profile, &console->diagnostics, file);
    console->would_replace_source |= console->out.path && file_is_at(file, console->output_path);
    return true;
}

static void survey_sources(const void *context, SourceFacts *facts)
{
    source_files_survey(&((const Run *)context)->inputs.workspace, facts);
}

static const Image *image_of(const void *context, const Module *module)
{
    return source_image_of(&((const Run *)context)->inputs.workspace, module);
}

/* Whether any report needs the profile: -i and -s do not. */
static bool needs_profile(const MainOptions *options)
{
    unsigned parts = options->report.parts;
    return !is_gprof_layout(options) || !parts || parts & ~(PART_FILE_INFO | PART_SUM);
}

static bool lists_unused(const ReportOptions *report)
{
    return report->shows_unused || report->parts & (PART_ANNOTATED | PART_FUNCTION_ORDER);
}

static bool selects_by_name(const MainOptions *options)
{
    return symspecs_are_given(&options->report.symspecs) ||
           selection_narrows(&options->input.selection);
}

static bool is_flat_profile_alone(const MainOptions *options)
{
    return is_gprof_layout(options) && asks_only_for_flat_profile(&options->report);
}

static void ask_for_details(MainOptions *options)
{
    BindingOptions *binding = &options->input.binding;
    binding->lines = options->format->lines_needed(&options->report);
    options->input.needs_tracks = rows_are_parts(options->report.rows);
    options->input.needs_all = options->format->keeps_all;
    if (is_gprof_layout(options) && binding->style == DEMANGLE_AUTO)
        binding->style = DEMANGLE_AS_GNU;
    options->input.needs_times = options->format->keeps_times;
    options->input.is_for_snapshot = options->format->is_snapshot;
    binding->describes_unused =
        lists_unused(&options->report) || options->report.parts & PART_FILE_ORDER;
    if (symspecs_are_given(&options->report.symspecs)) {
        binding->describes_unused = true;
        if (binding->lines < LINES_OF_FUNCTIONS)
            binding->lines = LINES_OF_FUNCTIONS;
    }
    binding->omits_aliases = binding->lines < LINES_OF_LOCATIONS && !selects_by_name(options) &&
                             !options->format->keeps_all;
    binding->omits_unused = (is_flat_profile_alone(options) || options->format->shows_no_graph) &&
                            !binding->describes_unused && !selects_by_name(options);
}

static bool read_object_map(Run *run, Error *error)
{
    const char *path = run->options.report.ordering_map;
    CLEANUP(file_close) File file = {0};
    if (!path)
        return true;
    ARRAY_PUSH(&run->inputs.paths_read, path);
    return file_open(&file, path, error) &&
           (object_list_read(file.bytes, &run->object_map, error) ||
            FAIL_WITHIN(error, "%s", path));
}

static bool check_saved_inputs(const Run *run, Error *error)
{
    bool needs_originals = run->options.report.parts & (PART_SUM | PART_FILE_INFO) ||
                           input_options_need_originals(&run->options.input);
    if (!run->inputs.saved_count)
        return true;
    if (needs_originals)
        return FAIL(error, "-s, -i, -c, -a and -S need the executable and its raw profiles, not a "
                           "snapshot or a saved report; --format=json adds snapshots up");
    if (lists_unused(&run->options.report))
        check_unused_functions(&run->profile, &run->console->diagnostics);
    return true;
}

static bool load(Run *run, Error *error)
{
    MainOptions *options = &run->options;
    ask_for_details(options);
    if (options->report.parts & PART_SUM) { /* -O then names the layout to write. */
        run->sum_format = options->input.format;
        options->input.format = NULL;
    }
    run->raw = (RawProfiles){.report = &options->report,
                             .style = options->input.binding.style,
                             .is_tracing = options->is_tracing,
                             .console = run->console};
    Inputs *inputs = &run->inputs;
    *inputs = (Inputs){.options = &options->input,
                       .console = run->console,
                       .observer = raw_profiles_observer(&run->raw),
                       .only_observes = !needs_profile(options),
                       .leaves_unnamed = !selects_by_name(options)};
    return read_object_map(run, error) &&
           inputs_open(inputs, options->operands.items, options->operands.count, error) &&
           inputs_use_defaults(inputs, error) &&
           inputs_load(inputs, inputs->operands.profiles.items, inputs->operands.profiles.count,
                       &run->profile, error) &&
           check_saved_inputs(run, error);
}

static void check_lines(const Run *run)
{
    const ReportOptions *report = &run->options.report;
    const Profile *profile = &run->profile;
    if (!report->by_line && profile->blocks.count && is_gprof_layout(&run->options))
        diagnose(&run->console->diagnostics, DIAG_UNUSED_BLOCKS,
                 "the profile's basic-block counts are shown only with -l");
    bool needs_lines = report->by_line || report->rows == BY_LINE || report->rows == BY_FILE ||
                       report->parts & PART_ANNOTATED ||
                       (report->parts & PART_SOURCE && !report->disassembles);
    bool has_lines = profile->sources.count || !profile->locations.count;
    FOR_EACH (function, &profile->functions)
        has_lines |= function->file != NULL;
    if (needs_lines && !has_lines)
        diagnose(
            &run->console->diagnostics, DIAG_NO_LINES,
            "there are no source lines to show; compile with -g, or give the debug file's folder "
            "with --debug-dir");
}

/* With -s alone, -o names the sum. */
static bool write_sum(const Run *run, Error *error)
{
    const char *format = run->sum_format ? run->sum_format->name : NULL;
    if (run->options.report.parts == PART_SUM && !needs_profile(&run->options) &&
        run->console->output_path)
        return gmon_sum_write(&run->raw.sum, format, &run->console->out, error);
    const char *report = run->console->output_path;
    CLEANUP(arena_free) Arena scratch = {0};
    if (report && text_equal(path_base(report), "gmon.sum") &&
        paths_are_same_file(path_folder(&scratch, report), "."))
        return FAIL(error, "-s writes gmon.sum; choose another name for the report");
    CLEANUP(output_free) Output out = {0};
    return output_to_file(&out, "gmon.sum", error) &&
           gmon_sum_write(&run->raw.sum, format, &out, error) && output_finish(&out, error);
}

/* Names come last, since other threads are at work on them meanwhile. */
static void analyse(Run *run)
{
    const ReportOptions *report = &run->options.report;
    const BindingOptions *binding = &run->options.input.binding;
    progress_show(run->console->progress, "Building the call graph", 0, 0);
    check_lines(run);
    GraphOptions options = {.by_line = report->by_line && is_gprof_layout(&run->options),
                            .inlined_line = report->inlined_line,
                            .symspecs = &report->symspecs,
                            .is_for_flat_profile = is_flat_profile_alone(&run->options) ||
                                                   run->options.format->has_rows,
                            .omits_stack_edges = run->options.format->shows_no_graph &&
                                                 !symspecs_are_given(&report->symspecs)};
    graph_build(&run->graph, &run->profile, &options, &run->console->diagnostics);
    if (run->inputs.leaves_unnamed)
        profile_name_functions(&run->profile, binding->style, binding->describes_unused);
}

static void point_to_summary(Output *out)
{
    enum { VERY_LONG = 1000 };
    output_flush(out);
    if (out->terminal_lines > VERY_LONG)
        put_format(out, "\nThat was %zu lines. --format=top has the gist on one screen.\n",
                   out->terminal_lines);
}

static bool write_reports(Run *run, Error *error)
{
    Console *console = run->console;
    const MainOptions *options = &run->options;
    if (needs_profile(options))
        analyse(run);
    Report report = {.profile = &run->profile,
                     .graph = &run->graph,
                     .options = &options->report,
                     .sources = {open_source, run, survey_sources, image_of},
                     .object_map = &run->object_map,
                     .diagnostics = &console->diagnostics};
    if ((options->format->has_rows && !rows_check(&report, error)) ||
        !console_start_report(console, &run->inputs.paths_read, options->format->is_binary,
                              error) ||
        (options->report.parts & PART_SUM && !write_sum(run, error)))
        return false;
    output_drain(&console->out, &run->raw.file_info);
    if (needs_profile(options) && !options->format->write(&report, &console->out, error))
        return false;
    if (is_gprof_layout(options))
        point_to_summary(&console->out);
    return console_finish_report(console, error);
}

static bool run_command(Console *console, int argc, char **argv, Error *error)
{
    CLEANUP(command_line_free) CommandLine line = {0};
    CLEANUP(run_free) Run run = {.console = console};
    if (!expand_response_files(&line, argc, argv, error) ||
        !parse_main_options(&run.options, console, (int)line.words.count - 1, line.words.items,
                            error))
        return false;
    if (console->wants_help || console->wants_version)
        return true;
    console->progress = progress_start();
    return load(&run, error) &&
           (!is_gprof_layout(&run.options) || choose_parts(&run.options, &run.profile, error)) &&
           write_reports(&run, error);
}

int report_main(int argc, char **argv)
{
    Console console = {.program = path_base(argv[0])};
    Error error;
    bool is_done = run_command(&console, argc, argv, &error);
    console_close(&console, is_done ? NULL : &error);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
