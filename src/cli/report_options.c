#include "cli/report_options.h"

#include "base/numbers.h"
#include "base/text.h"
#include "config.h"

enum { DEFAULT_WIDTH = 80, DEFAULT_TABLE_LENGTH = 10 };

#define FIELD(name) offsetof(MainOptions, name)

static SymspecLists *lists_of(Symspecs *symspecs, GprofPart part, const char *symspec)
{
    switch (part) {
    case PART_FLAT:
        return &symspecs->flat;
    case PART_GRAPH:
        return symspec_is_arc(symspec) ? &symspecs->arcs : &symspecs->graph;
    case PART_COUNTS:
        return &symspecs->counts;
    case PART_ANNOTATED:
        return &symspecs->annotated;
    default:
        return &symspecs->source;
    }
}

static bool switch_on(void *target, const Option *option, const char *value, UNUSED Error *error)
{
    MainOptions *options = target;
    GprofPart part = (GprofPart)option->field;
    options->report.parts |= part;
    options->named_parts |= part;
    if (value)
        ARRAY_PUSH(&lists_of(&options->report.symspecs, part, value)->include, value);
    return true;
}

/* With a symspec it switches the part on, less what that names. */
static bool switch_off(void *target, const Option *option, const char *value, Error *error)
{
    MainOptions *options = target;
    GprofPart part = (GprofPart)option->field;
    switch_on(target, option, NULL, error);
    if (value)
        ARRAY_PUSH(&lists_of(&options->report.symspecs, part, value)->exclude, value);
    else
        options->report.parts &= ~part;
    return true;
}

static bool order_files(void *target, const Option *option, const char *value, Error *error)
{
    ((MainOptions *)target)->report.ordering_map = value;
    return switch_on(target, option, NULL, error);
}

static bool add_to_graph_and_time(void *target, const Option *option, const char *value,
                                  Error *error)
{
    SymspecLists *time = &((MainOptions *)target)->report.symspecs.time;
    ARRAY_PUSH(option->letter == 'E' ? &time->exclude : &time->include, value);
    return option_add_text(target, option, value, error);
}

static void add_source_folders(MainOptions *options, const char *list)
{
    for (size_t length; *list; list += length + (list[length] == ':')) {
        length = strcspn(list, ":");
        if (length)
            ARRAY_PUSH(&options->input.paths.source_folders,
                       arena_copy(&options->arena, list, length));
    }
}

static bool add_search_path(void *target, UNUSED const Option *option, const char *value,
                            UNUSED Error *error)
{
    add_source_folders(target, value);
    return true;
}

static bool set_tracing(void *target, const Option *option, const char *value, Error *error)
{
    uint64_t level;
    if (value && !parse_unsigned(value, 0, &level))
        return FAIL(error, "'%s' is not a whole number", value);
    return option_set_flag(target, option, value, error);
}

static void put_format_names(Output *out)
{
    for (size_t i = 0; report_format_at(i); i++)
        put_format(out, "%s%s", i ? ", " : "", report_format_at(i)->name);
}

static bool set_format(void *target, UNUSED const Option *option, const char *value, Error *error)
{
    if ((((MainOptions *)target)->format = report_format_named(value)))
        return true;
    CLEANUP(output_free) Output names = {0};
    put_format_names(&names);
    return FAIL(error, "unknown format '%s'; choose from %s", value, output_text(&names));
}

static bool set_rows(void *target, UNUSED const Option *option, const char *value, Error *error)
{
    static const char *const names[] = {"function", "line", "file", "module", "process", "thread"};
    MainOptions *options = target;
    if (options->has_rows && !text_equal(value, names[options->report.rows]))
        return FAIL(error, "given twice; choose one kind of row, and select the other with "
                           "--process, --thread or --focus");
    options->has_rows = true;
    for (size_t i = 0; i < LENGTH_OF(names); i++) {
        options->report.rows = (RowKind)i;
        if (text_equal(value, names[i]))
            return true;
    }
    return FAIL(error,
                "cannot group by '%s'; choose function, line, file, module, process or thread",
                value);
}

static bool set_order(void *target, UNUSED const Option *option, const char *value, Error *error)
{
    MainOptions *options = target;
    options->has_order = true;
    options->report.sorts_by_total = text_equal(value, "total");
    return text_equal(value, "total") || text_equal(value, "self") ||
           FAIL(error, "cannot sort by '%s'; choose self or total", value);
}

static bool set_limit(void *target, const Option *option, const char *value, Error *error)
{
    ((MainOptions *)target)->report.has_limit = true;
    return option_set_unsigned(target, option, value, error);
}

/* Without a value it is GNU's abbreviation of --ignore-non-functions. */
static bool set_ignore(void *target, const Option *option, const char *value, Error *error)
{
    ((MainOptions *)target)->input.binding.hides_labels |= !value;
    return !value || option_add_text(target, option, value, error);
}

static bool set_inlined_line(void *target, UNUSED const Option *option, const char *value,
                             Error *error)
{
    ReportOptions *report = &((MainOptions *)target)->report;
    report->has_inlined_line = true;
    return inlined_line_named(value, &report->inlined_line) ||
           FAIL(error, "'%s' is not innermost, own or outermost", value);
}

static const Option part_options[] = {
    {'p', "flat-profile", MAY_TAKE_VALUE, "SYMSPEC", "the flat profile", switch_on, PART_FLAT},
    {'P', "no-flat-profile", MAY_TAKE_VALUE, "SYMSPEC", "none, or one without SYMSPEC", switch_off,
     PART_FLAT},
    {'q', "graph", MAY_TAKE_VALUE, "SYMSPEC", "the call graph", switch_on, PART_GRAPH},
    {'B', NULL, TAKES_NOTHING, NULL, "the same as -q", switch_on, PART_GRAPH},
    {'Q', "no-graph", MAY_TAKE_VALUE, "SYMSPEC", "none, or one without SYMSPEC", switch_off,
     PART_GRAPH},
    {'A', "annotated-source", MAY_TAKE_VALUE, "SYMSPEC", "source with call counts", switch_on,
     PART_ANNOTATED},
    {'J', "no-annotated-source", MAY_TAKE_VALUE, "SYMSPEC", "none, or without SYMSPEC", switch_off,
     PART_ANNOTATED},
    {'C', "exec-counts", MAY_TAKE_VALUE, "SYMSPEC", "a list of call and block counts", switch_on,
     PART_COUNTS},
    {'Z', "no-exec-counts", MAY_TAKE_VALUE, "SYMSPEC", "none, or one without SYMSPEC", switch_off,
     PART_COUNTS},
    {'i', "file-info", TAKES_NOTHING, NULL, "the records in each profile", switch_on,
     PART_FILE_INFO},
    {'s', "sum", TAKES_NOTHING, NULL, "add the profiles up into gmon.sum", switch_on, PART_SUM},
    {'r', "function-ordering", TAKES_NOTHING, NULL, "a link order for the functions", switch_on,
     PART_FUNCTION_ORDER},
    {'R', "file-ordering", TAKES_VALUE, "MAP", "a link order for the object files", order_files,
     PART_FILE_ORDER},
    {0},
};

static const Option own_part_options[] = {
    {0, "source", MAY_TAKE_VALUE, "SYMSPEC", "the hot source, with time beside each line",
     switch_on, PART_SOURCE},
    {0, "disassemble", TAKES_NOTHING, NULL, "the same, with its instructions", option_set_flag,
     FIELD(report.disassembles)},
    {0},
};

static const Option graph_options[] = {
    {'e', NULL, TAKES_VALUE, "SYMSPEC", "hide its entry", option_add_text,
     FIELD(report.symspecs.graph.exclude)},
    {'f', NULL, TAKES_VALUE, "SYMSPEC", "show only it and what it calls", option_add_text,
     FIELD(report.symspecs.graph.include)},
    {'N', "no-time", TAKES_VALUE, "SYMSPEC", "do not count its time", option_add_text,
     FIELD(report.symspecs.time.exclude)},
    {'n', "time", TAKES_VALUE, "SYMSPEC", "count only its time and its callees'", option_add_text,
     FIELD(report.symspecs.time.include)},
    {'E', NULL, TAKES_VALUE, "SYMSPEC", "both -e and -N", add_to_graph_and_time,
     FIELD(report.symspecs.graph.exclude)},
    {'F', NULL, TAKES_VALUE, "SYMSPEC", "both -f and -n", add_to_graph_and_time,
     FIELD(report.symspecs.graph.include)},
    {'k', NULL, TAKES_VALUE, "FROM/TO", "drop these calls", option_add_text,
     FIELD(report.symspecs.arcs.exclude)},
    {'c', "static-call-graph", TAKES_NOTHING, NULL, "add the calls that the code could make",
     option_set_flag, FIELD(input.binding.finds_static_calls)},
    {0},
};

static const Option layout_options[] = {
    {'b', "brief", TAKES_NOTHING, NULL, "leave out the explanations", option_set_flag,
     FIELD(report.is_brief)},
    {'l', "line", TAKES_NOTHING, NULL, "report lines instead of functions", option_set_flag,
     FIELD(report.by_line)},
    {'z', "display-unused-functions", TAKES_NOTHING, NULL,
     "list functions with no time or calls too", option_set_flag, FIELD(report.shows_unused)},
    {'T', "traditional", TAKES_NOTHING, NULL, "use BSD's layout", option_set_flag,
     FIELD(report.is_traditional)},
    {'w', "width", TAKES_VALUE, "N", "the width of the index (80)", option_set_unsigned,
     FIELD(report.index_width)},
    {'L', "print-path", TAKES_NOTHING, NULL, "show whole source paths", option_set_flag,
     FIELD(report.prints_paths)},
    {0, "inline-file-names", TAKES_NOTHING, NULL, "put file and line after each name",
     option_set_flag, FIELD(report.prints_file_names)},
    {'I', "directory-path", TAKES_VALUE, "DIRS", "look here for sources", add_search_path, 0},
    {'x', "all-lines", TAKES_NOTHING, NULL, "with -A, give every line a count", option_set_flag,
     FIELD(report.annotates_all_lines)},
    {'y', "separate-files", TAKES_NOTHING, NULL, "with -A, write FILE-ann for each file",
     option_set_flag, FIELD(report.separates_files)},
    {'m', "min-count", TAKES_VALUE, "N", "with -A, mark counts below N (1)", option_set_count,
     FIELD(report.least_count)},
    {'t', "table-length", TAKES_VALUE, "N", "with -A, list the top N lines (10)",
     option_set_unsigned, FIELD(report.table_length)},
    {'d', "debug", MAY_TAKE_VALUE, "N", "show what was read and how it fits", set_tracing,
     FIELD(is_tracing)},
    {0},
};

static const Option ignore_options[] = {
    {0, "ignore", MAY_TAKE_VALUE, "REGEX", "leave out this function or library", set_ignore,
     FIELD(input.selection.ignore)},
    {0},
};

static const Option format_options[] = {
    {0, "format", TAKES_VALUE, "NAME", "one of the formats below", set_format, 0},
    {0, "by", TAKES_VALUE, "ROWS", "function, line, file, module, process, thread", set_rows, 0},
    {0, "sort", TAKES_VALUE, "ORDER", "by self or by total time", set_order, 0},
    {0, "invert", TAKES_NOTHING, NULL, "show the tree of each function's callers", option_set_flag,
     FIELD(report.is_inverted)},
    {0, "limit", TAKES_VALUE, "N", "show N rows; 0 for all", set_limit, FIELD(report.limit)},
    {0, "inlined-line", TAKES_VALUE, "WHICH", "innermost, own or outermost", set_inlined_line, 0},
    {0, "no-source", TAKES_NOTHING, NULL, "put no source text in a page", option_set_flag,
     FIELD(report.omits_source)},
    {0},
};

static void put_help(const OptionGroup *groups, const char *program, Output *out)
{
    put_text(out, "anyprof reports where a program spent its time. Most work takes these:\n"
                  "\n"
                  "  anyprof ./program gmon.out                flat profile and call graph\n"
                  "  anyprof record -o prof -- ./program       record it, with no rebuild\n"
                  "  anyprof prof --format=top                 one screen; or perf.data, pprof...\n"
                  "  anyprof prof --format=html -o prof.html   a page to explore\n"
                  "  anyprof diff base --vs new                what changed; it can gate a build\n"
                  "\n");
    put_format(out, "Usage: %s [options] [executable [profile...]]\n", program);
    put_text(out, "       anyprof diff [options] BASE... --vs NEW...\n"
                  "       anyprof record [options] -- command [argument...]\n"
                  "\n"
                  "The defaults are a.out and gmon.out.\n"
                  "Operands may come in any order; a bundle stands for its executable, and a\n"
                  "folder for its profiles. A SYMSPEC is a function, FILE, FILE:LINE or\n"
                  "FILE:FUNCTION; where it is optional it must be attached, as in -pmain.\n");
    put_options_help(groups, out);
    put_text(out, "\nFormats:\n");
    for (size_t i = 0; report_format_at(i); i++)
        put_format(out, "  %-12s%s\n", report_format_at(i)->name, report_format_at(i)->summary);
    put_text(out, "\nSee anyprof(1), 'anyprof diff --help' and 'anyprof record --help'.\n");
}

/* An option that the format has no use for is refused, not ignored. */
static bool check_combination(MainOptions *options, Error *error)
{
    const ReportOptions *report = &options->report;
    bool narrows = selection_narrows(&options->input.selection) && !report->parts;
    if (!options->format && report->is_inverted)
        options->format = report_format_named("tree");
    if (report->is_inverted && options->format != report_format_named("tree"))
        return FAIL(error, "--invert applies to the format tree");
    if (!options->format)
        options->format = options->has_rows || options->has_order || report->has_limit || narrows
                              ? report_format_named("top")
                              : report_format_at(0);
    bool is_gprof = options->format == report_format_at(0);
    if (options->has_rows && !options->format->has_rows)
        return FAIL(error, "--by applies to the formats top, csv and markdown");
    if (options->has_order && !options->format->has_rows)
        return FAIL(error, "--sort applies to the formats top, csv and markdown");
    if (report->has_limit && !options->format->has_limit)
        return FAIL(error, "--limit applies to the formats top, tree, csv, markdown and dot");
    if (report->parts & (PART_SUM | PART_FILE_INFO) && selection_cuts(&options->input.selection))
        return FAIL(
            error,
            "-s and -i are about whole files, and take no selection; --format=json saves a part");
    if (!is_gprof && report->parts & ~(PART_FLAT | PART_GRAPH | PART_SUM))
        return FAIL(error,
                    "-A, -C, -i, -r, -R and --source print text of their own, which cannot be "
                    "a part of --format=%s",
                    options->format->name);
    if (report->parts & PART_FUNCTION_ORDER && report->parts & PART_FILE_ORDER)
        return FAIL(error, "choose either --function-ordering or --file-ordering");
    return true;
}

bool parse_main_options(MainOptions *options, Console *console, int argc, char **argv, Error *error)
{
    ReportOptions *report = &options->report;
    *report = (ReportOptions){
        .index_width = DEFAULT_WIDTH, .least_count = 1, .table_length = DEFAULT_TABLE_LENGTH};
    const OptionGroup groups[] = {
        {"What to print", part_options, options, true},
        {NULL, own_part_options, options, false},
        {"The call graph", graph_options, options, true},
        {"Layout", layout_options, options, true},
        {"Selection", selection_options, &options->input, false},
        {NULL, ignore_options, options, false},
        {"Other formats", format_options, options, false},
        {"Input", gnu_input_options, &options->input, true},
        {NULL, own_input_options, &options->input, false},
        {"General", console_options, console, false},
        {NULL, help_options, console, true},
        {0},
    };
    if (!parse_options(groups, argc, argv, &options->operands, error))
        return false;
    if (console->wants_help || console->wants_version) {
        output_to_stdout(&console->out);
        if (console->wants_help)
            put_help(groups, console->program, &console->out);
        else
            put_text(&console->out, PACKAGE_STRING "\n");
        return output_finish(&console->out, error);
    }
    const char *search_path = getenv("GPROF_PATH");
    add_source_folders(options, search_path ? search_path : "");
    if (report->disassembles)
        report->parts |= PART_SOURCE;
    report->index_width = LARGER(report->index_width, 1);
    if (report->by_line && !options->has_rows)
        report->rows = BY_LINE;
    report->lists_every_thread = options->input.selection.threads.count;
    return check_combination(options, error);
}

void main_options_free(MainOptions *options)
{
    input_options_free(&options->input);
    symspecs_free(&options->report.symspecs);
    ARRAY_FREE(&options->operands);
    arena_free(&options->arena);
}

bool choose_parts(MainOptions *options, const Profile *profile, Error *error)
{
    unsigned *parts = &options->report.parts;
    bool has_graph = profile_names_callers(profile) || profile->has_stacks;
    if (*parts & PART_FLAT && !profile_has_time(profile))
        return FAIL(
            error, "the profile has no histogram, so there is no flat profile; -q shows its calls");
    if (*parts & PART_GRAPH && !has_graph)
        return FAIL(error,
                    "the profile has no calls, so there is no call graph; -p shows its times");
    if (!*parts) {
        *parts = (profile_has_time(profile) ? PART_FLAT : 0) | (has_graph ? PART_GRAPH : 0);
        *parts = (*parts ? *parts : PART_COUNTS) & ~options->named_parts;
    }
    return true;
}
