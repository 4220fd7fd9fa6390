/* The summary's lines about the phases and the hottest path. */
#include "analysis/graph/outline.h"
#include "report/labels.h"
#include "report/summary/top_page.h"

enum { LONGEST_PATH = 6, PATH_END = 3 };

static void add_phases(Page *page, const Outline *outline)
{
    const Phase *phases = outline->phases.items;
    size_t count = outline->phases.count;
    AUTO_FREE uint32_t *functions = allocate(2 * count, sizeof *functions);
    for (size_t i = 0; i < count; i++) {
        functions[i] = phases[i].function;
        functions[count + i] = phases[i].caller;
    }
    AUTO_FREE const char **names =
        short_labels(&page->arena, page->report->profile, functions, 2 * count);
    const char *text = "", *separator = "";
    for (size_t i = 0; i < count; i++) {
        text = arena_format(&page->arena, "%s%s%s %.0f%%", text, separator, names[i],
                            100 * phases[i].ticks / page->report->graph->total);
        bool is_last = i + 1 == count || phases[i + 1].caller != phases[i].caller;
        if (is_last)
            text = arena_format(&page->arena, "%s (under %s)", text, names[count + i]);
        separator = is_last ? "; " : ", ";
    }
    page_say(page, STYLE_BOLD, "Phases: ", "%s", text);
}

/* Where the innermost phase is on the path, short of its end; or 0. */
static size_t position_of_phase(const Outline *outline)
{
    const uint32_t *path = outline->path.items;
    for (size_t phase = outline->phases.count; phase-- > 0;)
        for (size_t i = 1; i + PATH_END < outline->path.count; i++)
            if (path[i] == outline->phases.items[phase].function &&
                path[i - 1] == outline->phases.items[phase].caller)
                return i;
    return 0;
}

/* A long path keeps its phase or else its start, and its end. */
static void add_hottest_path(Page *page, const Outline *outline)
{
    size_t length = outline->path.count,
           first = length > LONGEST_PATH ? position_of_phase(outline) : 0;
    size_t skipped = length - first > LONGEST_PATH ? length - first - 1 - PATH_END : 0;
    AUTO_ARRAY IndexArray shown = {0};
    for (size_t i = first; i < length; i += i == first ? skipped + 1 : 1)
        ARRAY_PUSH(&shown, outline->path.items[i]);
    AUTO_FREE const char **labels =
        short_labels(&page->arena, page->report->profile, shown.items, shown.count);
    AUTO_FREE const char **names = allocate(length - first, sizeof *names);
    for (size_t i = 0; i < shown.count; i++)
        names[i ? i + skipped : 0] = labels[i];
    page_say(page, STYLE_BOLD, "Hottest path: ", "%s (%.0f%%)",
             page_path(page, names, length - first),
             100 * outline->path_ticks / page->report->graph->total);
}

void top_add_outline(Page *page)
{
    const double least_share = 0.01;
    const Graph *graph = page->report->graph;
    if (!graph->has_stacks || page->total <= 0)
        return;
    CLEANUP(outline_free) Outline outline = outline_make(graph);
    if (outline.phases.count)
        add_phases(page, &outline);
    if (outline.path.count > 1 && outline.path_ticks >= least_share * graph->total)
        add_hottest_path(page, &outline);
}
