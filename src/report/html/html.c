#include "report/html/html.h"

#include <math.h>

#include "analysis/graph/flame.h"
#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"
#include "report/html/data.h"
#include "report/html/processes.h"
#include "report/html/source.h"
#include "report/labels.h"

/* Lines are kept for this many functions by self time, and as many by total time. */
enum { FUNCTIONS_WITH_LINES = 2000 };

static const unsigned char PAGE[] = {
#include "profile_page.inc"
    0};

typedef struct {
    const Graph *graph;
    Output data;
    Rows rows;
    /* The page's functions: the rows, and then those that only calls and frames refer to. */
    IndexArray functions;
    uint32_t *places; /* By function, its position there. */
    bool *has_lines;
    StringSet files;
} Page;

static void page_free(Page *page)
{
    output_free(&page->data);
    rows_free(&page->rows);
    ARRAY_FREE(&page->functions);
    free(page->places);
    free(page->has_lines);
    string_set_free(&page->files);
}

static void list_function(Page *page, uint32_t function)
{
    if (page->places[function] != NO_INDEX)
        return;
    page->places[function] = (uint32_t)page->functions.count;
    ARRAY_PUSH(&page->functions, function);
}

static void list_functions(Page *page, const Flame *flame)
{
    page->places = allocate_indexes(page->graph->profile->functions.count);
    FOR_EACH (row, &page->rows)
        list_function(page, row->function);
    FOR_EACH (edge, &page->graph->edges) {
        list_function(page, edge->caller);
        list_function(page, edge->callee);
    }
    FOR_EACH (frame, &flame->frames)
        if (frame->kind == FRAME_FUNCTION)
            list_function(page, frame->node);
}

static int compare_totals(uint32_t a, uint32_t b, const void *context)
{
    const Page *page = context;
    const Node *first = &page->graph->nodes.items[page->functions.items[a]],
               *second = &page->graph->nodes.items[page->functions.items[b]];
    return COMPARE(second->self + second->children, first->self + first->children);
}

static void choose_functions_with_lines(Page *page)
{
    page->has_lines = allocate(page->graph->profile->functions.count, sizeof *page->has_lines);
    AUTO_FREE uint32_t *by_total = sorted_order(page->functions.count, compare_totals, page);
    AUTO_FREE uint32_t *ranks = invert_order(by_total, page->functions.count);
    FOR_EACH (function, &page->functions) {
        uint32_t place = page->places[*function];
        page->has_lines[*function] = SMALLER(place, ranks[place]) < FUNCTIONS_WITH_LINES;
    }
}

static void add_time(Page *page, const char *key, double ticks)
{
    data_number(&page->data, key, ticks > 0 ? graph_time(page->graph, ticks) : 0);
}

static void add_summary(Page *page)
{
    const Graph *graph = page->graph;
    const Profile *profile = graph->profile;
    Output *data = &page->data;
    data_text(data, "unit", profile->unit ? profile->unit : "seconds");
    data_number(data, "rate", profile->rate);
    add_time(page, "total", graph->total);
    add_time(page, "overhead", graph->overhead);
    data_number(data, "samples", (double)graph_sample_count(graph));
    data_flag(data, "isMeasured", graph->is_measured);
    data_flag(data, "hasTotals", page->rows.has_totals);
    const Module *program = profile_main_module(profile);
    data_open(data, "modules", '[');
    FOR_EACH (module, &profile->modules) {
        data_open(data, NULL, '{');
        data_text(data, "name", path_base(module->path));
        data_text(data, "path", module->path);
        data_text(data, "arch", module->arch);
        data_text(data, "buildId", module->build_id);
        data_flag(data, "isProgram", module->is_program);
        data_flag(data, "isMain", module == program);
        put_char(data, '}');
    }
    put_char(data, ']');
}

static void add_function(Page *page, size_t place, const char *label)
{
    Output *data = &page->data;
    uint32_t index = page->functions.items[place];
    const Node *node = &page->graph->nodes.items[index];
    const Function *function = node_function(page->graph, node);
    data_open(data, NULL, '{');
    data_text(data, "label", label);
    data_text(data, "name", function->name);
    data_index(data, "module", function->module);
    data_index(data, "file",
               function->file ? string_set_add(&page->files, function->file) : NO_INDEX);
    data_index(data, "line", function->line);
    add_time(page, "self", node->self);
    add_time(page, "total", node->self + node->children);
    data_number(data, "error",
                place < page->rows.count ? sqrt(page->rows.items[place].variance) : 0);
    data_number(data, "calls", node->has_counts ? (double)node->calls : NAN);
    data_number(data, "selfCalls", (double)node->self_calls);
    data_index(data, "cycle",
               node->cycle == NO_INDEX ? NO_INDEX
                                       : node->cycle - (uint32_t)page->graph->first_cycle + 1);
    data_flag(data, "isLeftOut", !node->is_in_flat || function->is_only_caller);
    data_flag(data, "hasLines", page->has_lines[index]);
    put_char(data, '}');
}

static void add_functions(Page *page)
{
    CLEANUP(arena_free) Arena arena = {0};
    AUTO_FREE const char **labels =
        short_labels(&arena, page->graph->profile, page->functions.items, page->functions.count);
    data_open(&page->data, "functions", '[');
    for (size_t i = 0; i < page->functions.count; i++)
        add_function(page, i, labels[i]);
    put_char(&page->data, ']');
}

static void add_edges(Page *page)
{
    data_open(&page->data, "edges", '[');
    FOR_EACH (edge, &page->graph->edges) {
        data_index(&page->data, NULL, page->places[edge->caller]);
        data_index(&page->data, NULL, page->places[edge->callee]);
        data_number(&page->data, NULL, (double)edge->count);
        add_time(page, NULL, edge->self + edge->children);
    }
    put_char(&page->data, ']');
}

static void add_frames(Page *page, const Flame *flame)
{
    static const char *const kinds[] = {[FRAME_ROOT] = "root",
                                        [FRAME_FUNCTION] = "function",
                                        [FRAME_CYCLE] = "cycle",
                                        [FRAME_GAP] = "gap"};
    Output *data = &page->data;
    data_open(data, "frames", '[');
    FOR_EACH (frame, &flame->frames) {
        data_open(data, NULL, '{');
        data_text(data, "kind", kinds[frame->kind]);
        data_index(data, "fn",
                   frame->kind == FRAME_FUNCTION ? page->places[frame->node] : NO_INDEX);
        data_index(data, "parent", frame->parent);
        add_time(page, "self", frame->self);
        add_time(page, "total", frame->total);
        data_flag(data, "isSplit", frame->is_split);
        put_char(data, '}');
    }
    put_char(data, ']');
}

static void add_source(Page *page, const Report *report)
{
    Output *data = &page->data;
    AUTO_ARRAY LineTimes lines = measure_lines(page->graph, page->has_lines, &page->files);
    data_open(data, "lines", '[');
    FOR_EACH (line, &lines) {
        data_open(data, NULL, '{');
        data_index(data, "fn", page->places[line->function]);
        data_index(data, "file", line->file);
        data_number(data, "line", line->line);
        add_time(page, "own", line->own);
        add_time(page, "inlined", line->inlined);
        add_time(page, "callees", line->callees);
        data_number(data, "calls", line->calls);
        put_char(data, '}');
    }
    put_char(data, ']');
    data_source_files(data, report, &page->files, &lines);
}

bool html_write(const Report *report, Output *out, UNUSED Error *error)
{
    CLEANUP(flame_free) Flame flame;
    flame_build(&flame, report->graph, USUAL_FLAME_LIMITS);
    CLEANUP(page_free) Page page = {.graph = report->graph, .rows = rows_make(report, BY_FUNCTION)};
    list_functions(&page, &flame);
    choose_functions_with_lines(&page);

    data_open(&page.data, NULL, '{');
    add_summary(&page);
    add_functions(&page);
    add_edges(&page);
    add_frames(&page, &flame);
    add_source(&page, report);
    data_processes(&page.data, report->graph, &page.rows);
    data_diagnostics(&page.data, report->diagnostics);
    put_char(&page.data, '}');
    put_page_with_data(out, (const char *)PAGE, &page.data);
    return true;
}
