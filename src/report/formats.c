/* The table of output formats. */
#include "report/report.h"

#include "base/text.h"
#include "formats/snapshot/snapshot.h"
#include "report/export/exports.h"
#include "report/gprof/text.h"
#include "report/html/html.h"
#include "report/rows.h"
#include "report/summary/csv.h"
#include "report/summary/top.h"

static LineDetail lines_of_functions(UNUSED const ReportOptions *options)
{
    return LINES_OF_FUNCTIONS;
}

static LineDetail lines_of_locations(UNUSED const ReportOptions *options)
{
    return LINES_OF_LOCATIONS;
}

static LineDetail json_lines(const ReportOptions *options)
{
    return options->shows_unused ? LINES_OF_ALL_CODE : LINES_OF_LOCATIONS;
}

static bool json_write(const Report *report, Output *out, UNUSED Error *error)
{
    snapshot_write(report->graph, report->diagnostics, report->options->shows_unused, out);
    return true;
}

static const ReportFormat formats[] = {
    {.name = "gprof",
     .summary = "GNU gprof's flat profile and call graph (default)",
     .lines_needed = gprof_lines,
     .write = gprof_write},
    {.name = "top",
     .summary = "a summary on one screen",
     .shows_no_graph = true,
     .has_rows = true,
     .has_limit = true,
     .lines_needed = rows_lines,
     .write = top_write},
    {.name = "tree",
     .summary = "the call tree on one screen",
     .shows_no_graph = true,
     .has_limit = true,
     .lines_needed = lines_of_functions,
     .write = tree_write},
    {.name = "csv",
     .summary = "the summary's rows, for spreadsheets and scripts",
     .shows_no_graph = true,
     .has_rows = true,
     .has_limit = true,
     .lines_needed = rows_lines,
     .write = csv_write},
    {.name = "markdown",
     .summary = "the summary as Markdown",
     .shows_no_graph = true,
     .has_rows = true,
     .has_limit = true,
     .lines_needed = rows_lines,
     .write = markdown_write},
    {.name = "html",
     .summary = "one page with a flame graph, callers and source",
     .keeps_all = true,
     .keeps_times = true,
     .lines_needed = lines_of_locations,
     .write = html_write},
    {.name = "json",
     .summary = "a snapshot, for scripts and as input to later reports",
     .keeps_all = true,
     .keeps_times = true,
     .is_snapshot = true,
     .lines_needed = json_lines,
     .write = json_write},
    {.name = "callgrind",
     .summary = "for KCachegrind and callgrind_annotate",
     .lines_needed = lines_of_locations,
     .write = callgrind_write},
    {.name = "pprof",
     .summary = "for go tool pprof",
     .is_binary = true,
     .lines_needed = lines_of_locations,
     .write = pprof_write},
    {.name = "dot",
     .summary = "the heaviest calls, for Graphviz",
     .has_limit = true,
     .lines_needed = lines_of_functions,
     .write = dot_write},
    {.name = "folded",
     .summary = "stacks, for flamegraph.pl and speedscope",
     .shows_no_graph = true,
     .lines_needed = lines_of_functions,
     .write = folded_write},
};

const ReportFormat *report_format_at(size_t index)
{
    return index < LENGTH_OF(formats) ? &formats[index] : NULL;
}

const ReportFormat *report_format_named(const char *name)
{
    for (size_t i = 0; i < LENGTH_OF(formats); i++)
        if (text_equal(formats[i].name, name))
            return &formats[i];
    return NULL;
}
