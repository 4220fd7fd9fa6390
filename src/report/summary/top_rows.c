/* The summary's table of functions, lines, files or modules. */
#include "report/summary/top_page.h"

#include <inttypes.h>
#include <math.h>

#include "names/short_names.h"
#include "report/labels.h"

enum { FOOTER_LINES = 3 };

typedef struct {
    Page *page;
    RowKind kind;
    const Rows *rows;
    size_t count;   /* Of the rows that are shown. */
    double longest; /* The most self time of any. */
    const char **names, **places;
    bool has_calls, has_places, has_cycles, has_shared_lines, has_uncounted, has_divided_calls;
} Listing;

static const Node *row_node(const Listing *listing, const Row *row)
{
    return &listing->page->report->graph->nodes.items[row->function];
}

static const char **function_names(Listing *listing)
{
    Page *page = listing->page;
    AUTO_FREE uint32_t *functions = rows_functions(listing->rows, listing->count);
    const char **names = row_labels(&page->arena, page->report->profile, functions, listing->count);
    for (size_t i = 0; listing->kind == BY_FUNCTION && i < listing->count; i++) {
        const Node *node = row_node(listing, &listing->rows->items[i]);
        listing->has_calls |= node->has_counts;
        bool is_divided = node_function(page->report->graph, node)->has_unknown_calls;
        listing->has_divided_calls |= is_divided;
        listing->has_uncounted |= !node->has_counts && !is_divided;
        if (node->cycle != NO_INDEX) {
            names[i] = arena_format(&page->arena, "%s <cycle>", names[i]);
            listing->has_cycles = true;
        }
    }
    return names;
}

static const char **line_names(Listing *listing)
{
    Arena *arena = &listing->page->arena;
    const char **names = function_names(listing);
    AUTO_FREE const char **wholes = allocate(listing->count, sizeof *wholes);
    for (size_t i = 0; i < listing->count; i++)
        wholes[i] = listing->rows->items[i].inlined ? listing->rows->items[i].inlined : "";
    AUTO_FREE const char **inlined = shorten_names(arena, wholes, listing->count);
    for (size_t i = 0; i < listing->count; i++) {
        const Row *row = &listing->rows->items[i];
        if (row->inlined)
            names[i] = arena_format(arena, "%s inlined in %s", inlined[i], names[i]);
        if (row->function_count > 1)
            names[i] = arena_format(arena, "%s +%" PRIu32, names[i], row->function_count - 1);
        listing->has_shared_lines |= row->function_count > 1;
    }
    return names;
}

/* The file and line, or else the module where that says something. */
static const char **find_places(Listing *listing)
{
    const Profile *profile = listing->page->report->profile;
    Arena *arena = &listing->page->arena;
    AUTO_FREE const char **paths = allocate(listing->count, sizeof *paths);
    for (size_t i = 0; i < listing->count; i++) {
        const Row *row = &listing->rows->items[i];
        paths[i] = row->file ? row->file : profile->modules.items[row->module].path;
        listing->has_places |= row->file || row->module;
    }
    const char **places = shorten_paths(paths, listing->count);
    for (size_t i = 0; i < listing->count; i++) {
        const Row *row = &listing->rows->items[i];
        if (row->line)
            places[i] = arena_format(arena, "%s:%" PRIu32, places[i], row->line);
        else if (!row->file && listing->kind != BY_MODULE)
            places[i] = module_place(arena, places[i]);
    }
    return places;
}

static void add_columns(const Listing *listing, Table *table)
{
    static const char *const titles[] = {
        [BY_LINE] = "Line", [BY_FILE] = "File", [BY_MODULE] = "Module"};
    Page *page = listing->page;
    page_add_share_columns(page, table, "Self");
    if (listing->rows->has_totals)
        table_add_column(table, page->report->graph->is_measured ? "Total" : "~Total",
                         COLUMN_NUMBER, 0);
    if (listing->has_calls)
        table_add_column(table, "Calls", COLUMN_NUMBER, 1);
    if (listing->kind != BY_FUNCTION)
        table_add_column(table, titles[listing->kind], COLUMN_NAME, 0);
    if (listing->names)
        table_add_column(table, "Function", COLUMN_NAME, 0);
    if (listing->kind == BY_FUNCTION && listing->has_places)
        table_add_column(table, "Source", COLUMN_NAME, 4);
}

static void add_cells(const Listing *listing, Table *table, size_t index)
{
    Page *page = listing->page;
    const Row *row = &listing->rows->items[index];
    page_add_share_cells(page, table, (Share){row->self, row->variance, row->has_lost_time},
                         listing->longest);
    if (listing->rows->has_totals)
        page_add_time(page, table, row->total);
    if (listing->has_calls) {
        const Node *node = row_node(listing, row);
        uint64_t calls = node->calls + node->self_calls;
        const char *bound = page->report->profile->has_lost_calls ? page_at_least(page) : "";
        table_add_text(table,
                       calls ? arena_format(&page->arena, "%s%s", bound, page_count(page, calls))
                       : node->has_counts ? NULL
                                          : "-");
    }
    if (listing->kind != BY_FUNCTION)
        table_add_text(table, listing->places[index]);
    if (listing->names)
        table_add_text(table, listing->names[index]);
    if (listing->kind == BY_FUNCTION && listing->has_places)
        table_add_text(table, listing->places[index])->style = STYLE_DIM;
}

static void add_footer(const Listing *listing)
{
    static const char *const nouns[] = {
        [BY_FUNCTION] = "function", [BY_LINE] = "line", [BY_FILE] = "file", [BY_MODULE] = "module"};
    Page *page = listing->page;
    const Graph *graph = page->report->graph;
    page_say_rest(page, listing->rows, listing->count, nouns[listing->kind]);
    if (listing->rows->has_totals)
        page_say(
            page, STYLE_DIM, "", "%sTotal includes callees, %s%s.%s", graph->is_measured ? "" : "~",
            inclusive_method(graph), graph->is_measured ? "" : ": there are no stacks",
            listing->has_cycles ? " In a <cycle>, it leaves out the cycle's other members." : "");
    if (listing->has_calls && listing->has_divided_calls)
        page_say(page, STYLE_DIM, "",
                 "Calls of - are unknown: only some were selected, or they were not counted.");
    else if (listing->has_calls && listing->has_uncounted)
        page_say(page, STYLE_DIM, "",
                 "Calls of - were not counted: that code was built without -pg.");
    if (listing->has_shared_lines)
        page_say(page, STYLE_DIM, "", "+N: the line also has time in N other functions.");
    if ((listing->kind == BY_LINE || listing->kind == BY_FILE) && !listing->has_places)
        page_say(page, STYLE_DIM, "", "No source lines are known. They need a build with -g.");
}

void top_add_rows(Page *page)
{
    const ReportOptions *options = page->report->options;
    CLEANUP(rows_free) Rows rows = rows_make(page->report, options->rows);
    if (!rows.count)
        return;
    Listing listing = {.page = page,
                       .kind = options->rows,
                       .rows = &rows,
                       .count = rows_shown(options, rows.count, page_room(page, FOOTER_LINES))};
    for (size_t i = 0; i < listing.count; i++)
        listing.longest = fmax(listing.longest, rows.items[i].self);
    AUTO_FREE const char **places = find_places(&listing);
    listing.places = places;
    AUTO_FREE const char **names = listing.kind == BY_FUNCTION ? function_names(&listing)
                                   : listing.kind == BY_LINE   ? line_names(&listing)
                                                               : NULL;
    listing.names = names;
    CLEANUP(table_free) Table table = {0};
    add_columns(&listing, &table);
    for (size_t i = 0; i < listing.count; i++)
        add_cells(&listing, &table, i);
    page_add_table(page, &table);
    add_footer(&listing);
}
