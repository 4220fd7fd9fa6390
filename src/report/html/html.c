#include "report/html/html.h"

#include <math.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"
#include "report/html/data.h"
#include "report/html/processes.h"
#include "report/html/samples.h"
#include "report/html/source.h"
#include "report/labels.h"

/* Lines are kept for this many functions by self time, and as many by total time. */
enum { FUNCTIONS_WITH_LINES = 2000 };

static const unsigned char PAGE[] = {
#include "profile_page.inc"
    0};

typedef struct {
    const Graph *graph;
    Output text;
    Json data;
    Rows rows;
    /* The page's functions: the rows, and then those that only calls and frames refer to. */
    IndexArray functions;
    uint32_t *places; /* By function, its position there. */
    bool *has_lines;
    StringSet files;
} Page;

static void page_free(Page *page)
{
    output_free(&page->text);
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

/* With samples, the page finds callers in the stacks and needs only the counts. */
static bool is_edge_needed(const Graph *graph, const Edge *edge)
{
    return edge->count || !page_has_samples(graph);
}

static void list_sampled_functions(Page *page)
{
    const Profile *profile = page->graph->profile;
    FOR_EACH (stack, &profile->stacks)
        list_function(page, function_at(profile, stack->location));
    FOR_EACH (sample, &profile->other_samples)
        list_function(page, function_at(profile, sample->location));
    FOR_EACH (sample, &profile->samples)
        list_function(page, function_at(profile, sample->location));
}

static void list_functions(Page *page, const Flame *flame)
{
    page->places = allocate_indexes(page->graph->profile->functions.count);
    FOR_EACH (row, &page->rows)
        list_function(page, row->function);
    FOR_EACH (edge, &page->graph->edges) {
        if (!is_edge_needed(page->graph, edge))
            continue;
        list_function(page, edge->caller);
        list_function(page, edge->callee);
    }
    FOR_EACH (frame, &flame->frames)
        if (frame->kind == FRAME_FUNCTION)
            list_function(page, frame->node);
    json_count(&page->data, "listed", page->functions.count);
    if (page_has_samples(page->graph))
        list_sampled_functions(page);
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
    const Profile *profile = page->graph->profile;
    page->has_lines = allocate(profile->functions.count, sizeof *page->has_lines);
    AUTO_FREE uint32_t *by_total = sorted_order(page->functions.count, compare_totals, page);
    AUTO_FREE uint32_t *ranks = invert_order(by_total, page->functions.count);
    FOR_EACH (function, &page->functions) {
        uint32_t place = page->places[*function];
        page->has_lines[*function] =
            SMALLER(place, ranks[place]) < FUNCTIONS_WITH_LINES &&
            !profile->modules.items[profile->functions.items[*function].module].is_profiler;
    }
}

static void add_time(Page *page, const char *key, double ticks)
{
    json_rounded(&page->data, key, ticks > 0 ? graph_time(page->graph, ticks) : 0);
}

static void add_summary(Page *page)
{
    const Graph *graph = page->graph;
    const Profile *profile = graph->profile;
    Json *data = &page->data;
    add_time(page, "overhead", graph->overhead);
    json_rounded(data, "samples", graph_sample_count(graph));
    json_mark(data, "hasSamples", page_has_samples(graph));
    json_mark(data, "hasStacks", graph->has_stacks);
    json_mark(data, "isMeasured", graph->is_measured);
    json_mark(data, "hasTotals", page->rows.has_totals);
    json_mark(data, "hasLostCalls", profile->has_lost_calls);
    const Module *program = profile_main_module(profile);
    json_open(data, "modules", '[');
    FOR_EACH (module, &profile->modules) {
        json_open(data, NULL, '{');
        json_text(data, "name", path_base(module->path));
        json_text(data, "arch", module->arch);
        json_text(data, "buildId", module->build_id);
        json_mark(data, "isProgram", module->is_program);
        json_mark(data, "isMain", module == program);
        json_close(data, '}');
    }
    json_close(data, ']');
}

static void add_function(Page *page, size_t place, const char *label)
{
    Json *data = &page->data;
    uint32_t index = page->functions.items[place];
    const Node *node = &page->graph->nodes.items[index];
    const Function *function = node_function(page->graph, node);
    json_open(data, NULL, '{');
    json_text(data, "label", label);
    json_text(data, "name", function->name);
    json_index(data, "module", function->module);
    json_index(data, "file",
               function->file ? string_set_add(&page->files, function->file) : NO_INDEX);
    json_index(data, "line", function->line);
    add_time(page, "self", node->self);
    add_time(page, "total", node->self + node->children);
    json_rounded(data, "error",
                 place < page->rows.count ? sqrt(page->rows.items[place].variance) : 0);
    json_rounded(data, "calls", node->has_counts ? (double)node->calls : NAN);
    json_rounded(data, "selfCalls", (double)node->self_calls);
    json_index(data, "cycle", page_cycle(page->graph, node->cycle));
    json_mark(data, "isLeftOut", !node->is_in_flat || function->is_only_caller);
    json_mark(data, "hasLostTime", function->has_lost_time);
    json_mark(data, "hasLines", page->has_lines[index]);
    json_close(data, '}');
}

static void add_functions(Page *page)
{
    CLEANUP(arena_free) Arena arena = {0};
    AUTO_FREE const char **labels =
        short_labels(&arena, page->graph->profile, page->functions.items, page->functions.count);
    json_open(&page->data, "functions", '[');
    for (size_t i = 0; i < page->functions.count; i++)
        add_function(page, i, labels[i]);
    json_close(&page->data, ']');
}

static void add_edges(Page *page)
{
    json_open(&page->data, "edges", '[');
    FOR_EACH (edge, &page->graph->edges) {
        if (!is_edge_needed(page->graph, edge))
            continue;
        json_index(&page->data, NULL, page->places[edge->caller]);
        json_index(&page->data, NULL, page->places[edge->callee]);
        json_rounded(&page->data, NULL, (double)edge->count);
        add_time(page, NULL, edge->self + edge->children);
    }
    json_close(&page->data, ']');
}

static void add_source(Page *page, const Report *report, const LineTimes *lines)
{
    Json *data = &page->data;
    json_open(data, "lines", '[');
    FOR_EACH (line, lines) {
        json_open(data, NULL, '{');
        json_index(data, "fn", page->places[line->function]);
        json_index(data, "file", line->file);
        json_rounded(data, "line", line->line);
        add_time(page, "own", line->own);
        add_time(page, "inlined", line->inlined);
        add_time(page, "callees", line->callees);
        json_rounded(data, "calls", line->calls);
        json_close(data, '}');
    }
    json_close(data, ']');
    data_source_files(data, report, &page->files, lines);
}

bool html_write(const Report *report, Output *out, UNUSED Error *error)
{
    bool has_samples = page_has_samples(report->graph);
    CLEANUP(flame_free) Flame flame = {0};
    if (!has_samples)
        flame_build(&flame, report->graph, USUAL_FLAME_LIMITS);
    CLEANUP(page_free) Page page = {.graph = report->graph, .rows = rows_make(report, BY_FUNCTION)};
    page.data.out = &page.text;
    json_open(&page.data, NULL, '{');
    list_functions(&page, &flame);
    choose_functions_with_lines(&page);
    add_summary(&page);
    add_functions(&page);
    add_edges(&page);
    CLEANUP(lines_free) Lines lines = measure_lines(page.graph, page.has_lines, &page.files);
    CLEANUP(page_code_free) PageCode code = page_code_read(report, &page.rows);
    PageIndex index = {page.graph, page.places, &lines, &code};
    if (has_samples)
        data_samples(&page.data, &index);
    else
        data_estimate(&page.data, &index, &flame);
    add_source(&page, report, &lines.times);
    data_code(&page.data, &code, page.graph, &page.files);
    data_processes(&page.data, report->graph, &page.rows, &page.functions);
    data_diagnostics(&page.data, report->diagnostics);
    json_close(&page.data, '}');
    put_page_with_data(out, (const char *)PAGE, &page.text);
    return true;
}
