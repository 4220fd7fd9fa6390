#include "report/summary/top.h"

#include <math.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/text.h"
#include "model/activity.h"
#include "report/labels.h"
#include "report/summary/top_page.h"

enum { MOST_DIAGNOSTICS = 6 };

static void add_title(Page *page)
{
    const Profile *profile = page->report->profile;
    const Module *program = profile_main_module(profile);
    const char *name = program && program->path ? path_base(program->path) : "profile";
    size_t processes = profile->processes.count;
    Output *out = page->terminal.out;
    const char *details = arena_format(&page->arena, "%s process%s", page_count(page, processes),
                                       processes == 1 ? "" : "es");
    if (processes == 1 && !text_equal(path_base(profile->processes.items[0].name), name))
        details = path_base(profile->processes.items[0].name);
    if (program && program->arch)
        details = arena_format(&page->arena, "%s, %s", program->arch, details);
    if (!page->is_markdown) {
        page_say(page, STYLE_BOLD, "", "%s (%s)", name, details);
        return;
    }
    put_text(out, "### ");
    put_markdown_name(out, text_printable(&page->arena, name));
    put_markdown_text(out,
                      arena_format(&page->arena, " (%s)", text_printable(&page->arena, details)));
    put_char(out, '\n');
}

static void add_totals(Page *page)
{
    const Profile *profile = page->report->profile;
    const Graph *graph = page->report->graph;
    const Metric *metric = &profile->metric;
    double count = graph_sample_count(graph);
    const char *overhead = "";
    if (graph->overhead > 0)
        overhead = arena_format(&page->arena, ", plus %.*f of profiler overhead (%.1f%% of all)",
                                page->decimals, graph_time(graph, graph->overhead),
                                100 * graph->overhead / (graph->total + graph->overhead));
    const char *total = metric_counts_events(metric)
                            ? page_rounded(page, page->total)
                            : arena_format(&page->arena, "%.*f", page->decimals, page->total);
    bool says_what = text_equal(metric->name, METRIC_CPU)
                         ? profile->clocks.count > 1 &&
                               profile->clocks.items->metric != ARRAY_LAST(&profile->clocks)->metric
                         : !text_equal(metric->name, metric->unit);
    const char *unit = !says_what ? metric->unit
                                  : arena_format(&page->arena, "%s of %s", metric->unit,
                                                 metric_title(metric->name));
    const char *samples = isnan(count) || text_equal(unit, "samples")
                              ? ""
                              : arena_format(&page->arena, " in %s sample%s",
                                             page_rounded(page, count), count == 1 ? "" : "s");
    page_say(page, STYLE_PLAIN, "", "%s %s%s%s", total, unit, samples, overhead);
}

/* Idle threads wait in any program, so it is the clock that tells whether waiting matters. */
static void add_elapsed(Page *page)
{
    const double mostly_idle = 0.5;
    const Profile *profile = page->report->profile;
    double elapsed = profile_elapsed(profile),
           cpu = page->total + graph_time(page->report->graph, page->report->graph->overhead);
    if (elapsed <= 0 || profile->selection || !text_equal(profile->metric.name, METRIC_CPU))
        return;
    bool has_waits = false;
    FOR_EACH (clock, &profile->clocks)
        has_waits |= text_equal(clock->metric, METRIC_WAIT);
    page_say(page, STYLE_PLAIN, "", "%.*f seconds elapsed, with %.2f CPUs busy.%s", page->decimals,
             elapsed, cpu / elapsed,
             has_waits && cpu < mostly_idle * elapsed
                 ? " Most of it was off the CPU: --metric=wall shows where."
                 : "");
}

static void add_activities(Page *page)
{
    const double least_share = 0.005;
    const Profile *profile = page->report->profile;
    const Graph *graph = page->report->graph;
    AUTO_FREE uint8_t *activities = sample_activities(profile);
    double shares[ACTIVITY_COUNT] = {0};
    for (size_t i = 0; activities && graph->total > 0 && i < profile->samples.count; i++)
        shares[activities[i]] +=
            graph_sample_ticks(graph, &profile->samples.items[i]) / graph->total;
    const char *text = "";
    for (Activity activity = ACTIVITY_MPI; activity < ACTIVITY_UNPLACED; activity++)
        if (shares[activity] >= least_share)
            text = arena_format(&page->arena, "%s, %s %.1f%%", text, activity_title(activity),
                                100 * shares[activity]);
    if (!*text)
        return;
    if (shares[ACTIVITY_UNPLACED] >= least_share)
        text = arena_format(&page->arena, "%s, unplaced %.1f%% (system code with no known caller)",
                            text, 100 * shares[ACTIVITY_UNPLACED]);
    page_say(page, STYLE_PLAIN, "", "Own work %.1f%%%s.%s", 100 * shares[ACTIVITY_OWN], text,
             rows_are_parts(page->report->options->rows) ? ""
             : profile->processes.count > 1              ? " --by=process shows the balance."
                                                         : " --by=thread shows the balance.");
}

/* Warnings come first, unless standard error is about to put them on the same screen. */
static void add_diagnostics(Page *page, bool skips_warnings)
{
    size_t count = 0;
    for (int is_warning = !skips_warnings; is_warning >= 0; is_warning--) {
        FOR_EACH (diagnostic, page->report->diagnostics) {
            if ((diagnostic->severity == SEVERITY_WARNING) != is_warning)
                continue;
            if (++count <= MOST_DIAGNOSTICS || diagnostic->kind == DIAG_NARROWED)
                page_say(page, is_warning ? STYLE_YELLOW : STYLE_CYAN,
                         is_warning ? "warning: " : "note: ", "%s", diagnostic->message);
        }
    }
    if (count > MOST_DIAGNOSTICS)
        page_say(page, STYLE_DIM, "", "--format=json has all %s notes and warnings.",
                 page_count(page, page->report->diagnostics->count));
}

static void add_tables(Page *page)
{
    RowKind rows = page->report->options->rows;
    if (rows == BY_FUNCTION)
        top_add_outline(page);
    if (rows_are_parts(rows))
        top_add_parts(page);
    else
        top_add_rows(page);
}

static void write_page(const Report *report, Output *out, bool is_markdown,
                       void (*add_body)(Page *page))
{
    CLEANUP(output_free) Output text = {0};
    Page page = {.report = report,
                 .terminal = terminal_open(out),
                 .is_markdown = is_markdown,
                 .total = graph_time(report->graph, report->graph->total),
                 .decimals = metric_decimals(&report->profile->metric)};
    page.terminal.out = &text;
    add_title(&page);
    add_totals(&page);
    add_elapsed(&page);
    add_activities(&page);
    add_diagnostics(&page, !is_markdown && out->is_terminal && isatty(STDERR_FILENO));
    add_body(&page);
    put_bytes(out, text.buffer, text.length);
    terminal_close(&page.terminal);
    arena_free(&page.arena);
}

bool top_write(const Report *report, Output *out, UNUSED Error *error)
{
    write_page(report, out, false, add_tables);
    return true;
}

bool tree_write(const Report *report, Output *out, UNUSED Error *error)
{
    write_page(report, out, false, top_add_tree);
    return true;
}

bool markdown_write(const Report *report, Output *out, UNUSED Error *error)
{
    write_page(report, out, true, add_tables);
    return true;
}
