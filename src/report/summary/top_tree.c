/* The call tree on one screen. */
#include "analysis/graph/flame.h"
#include "base/numbers.h"
#include "base/sort.h"
#include "report/labels.h"
#include "report/summary/top_page.h"

enum { FOOTER_LINES = 3, LONGEST_CHAIN = 3 };

typedef enum { HIDDEN, STARTS_ROW, CONTINUES_ROW } Showing;

typedef struct {
    Page *page;
    Flame flame;
    /* By frame. Only those that are printed have names. */
    uint8_t *showings;
    const char **names;
} Tree;

static void tree_free(Tree *tree)
{
    flame_free(&tree->flame);
    free(tree->showings);
    free((void *)tree->names);
}

/* Whether the frame has all the time of the chain above it; or on a screen, all that matters. */
static bool carries_chain(const Tree *tree, size_t frame, size_t head)
{
    double share = tree->page->report->options->has_limit ? 0.9995 : 0.99;
    const FlameFrame *frames = tree->flame.frames.items;
    return head && frames[frame].parent == frame - 1 &&
           frames[frame].total >= share * frames[head].total;
}

static int compare_totals(uint32_t a, uint32_t b, const void *frames)
{
    return COMPARE(((const FlameFrame *)frames)[b].total, ((const FlameFrame *)frames)[a].total);
}

/* Fills `most` rows with the heaviest chains, and returns how many others there are. The sort is
 * stable and no child outweighs its parent, so a frame's callers are settled before it. */
static size_t choose_rows(Tree *tree, size_t most)
{
    const FlameFrame *frames = tree->flame.frames.items;
    size_t count = tree->flame.frames.count, rows = 0;
    AUTO_FREE uint32_t *order = sorted_order(count, compare_totals, frames);
    uint8_t *showings = tree->showings = allocate(count, sizeof *showings);
    AUTO_FREE uint32_t *heads = allocate(count, sizeof *heads);
    size_t hidden = 0;
    for (size_t i = 1; i < count; i++) {
        uint32_t frame = order[i], parent = frames[frame].parent;
        heads[frame] = carries_chain(tree, frame, heads[parent]) ? heads[parent] : frame;
        if (heads[frame] != frame) {
            showings[frame] = showings[parent] == HIDDEN ? HIDDEN : CONTINUES_ROW;
            continue;
        }
        /* Its caller must end a row, or it would seem to be called by the end of the chain. */
        bool breaks_chain = showings[parent + 1] == CONTINUES_ROW;
        rows += 1 + breaks_chain;
        hidden += rows > most;
        if (rows <= most)
            showings[frame] = showings[parent + 1] = STARTS_ROW;
    }
    return hidden;
}

static size_t end_of_row(const Tree *tree, size_t frame)
{
    while (frame + 1 < tree->flame.frames.count && tree->showings[frame + 1] == CONTINUES_ROW)
        frame++;
    return frame;
}

/* A long chain keeps its ends; or its start, if that leads to callers and no row hangs on it. */
static bool is_printed(const Tree *tree, size_t first, size_t last, size_t frame)
{
    const ReportOptions *options = tree->page->report->options;
    if (options->has_limit || last - first < LONGEST_CHAIN || frame == first)
        return true;
    bool has_rows = last + 1 < tree->flame.frames.count &&
                    tree->flame.frames.items[last + 1].parent == last &&
                    tree->showings[last + 1] != HIDDEN;
    return frame == (options->is_inverted && !has_rows ? first + 1 : last);
}

/* Names need only differ from the others that are printed. */
static void name_frames(Tree *tree)
{
    const Graph *graph = tree->page->report->graph;
    const FlameFrame *frames = tree->flame.frames.items;
    AUTO_ARRAY IndexArray named = {0};
    AUTO_ARRAY IndexArray functions = {0};
    tree->names = allocate(tree->flame.frames.count, sizeof *tree->names);
    for (uint32_t first = 1; first < tree->flame.frames.count; first++) {
        if (tree->showings[first] != STARTS_ROW)
            continue;
        size_t last = end_of_row(tree, first);
        for (uint32_t i = first; i <= last; i++) {
            if (!is_printed(tree, first, last, i))
                continue;
            tree->names[i] = frame_name(graph, &frames[i]);
            if (frames[i].kind != FRAME_FUNCTION)
                continue;
            ARRAY_PUSH(&named, i);
            ARRAY_PUSH(&functions, frames[i].node);
        }
    }
    AUTO_FREE const char **labels =
        short_labels(&tree->page->arena, graph->profile, functions.items, functions.count);
    for (size_t i = 0; i < named.count; i++)
        tree->names[named.items[i]] = labels[i];
}

static void add_chain(const Tree *tree, Table *table, size_t first, int level)
{
    Page *page = tree->page;
    const Graph *graph = page->report->graph;
    const FlameFrame *frames = tree->flame.frames.items;
    size_t last = end_of_row(tree, first);
    double self = 0;
    for (size_t i = first; i <= last; i++)
        self += frames[i].self;
    table_add_format(table, "%.1f%%", 100 * frames[first].total / graph->total)->style = STYLE_BOLD;
    table_add_bar(table, frames[first].total / graph->total)->style = STYLE_CYAN;
    page_add_time(page, table, graph_time(graph, frames[first].total));
    if (!page->report->options->is_inverted)
        page_add_time(page, table, graph_time(graph, self));
    const char *path = page_path(page, &tree->names[first], last - first + 1);
    table_add_text(table, arena_format(&page->arena, "%*s%s", 2 * level, "", path));
}

static void add_tree_footer(const Tree *tree, size_t hidden)
{
    Page *page = tree->page;
    if (hidden)
        page_say(page, STYLE_DIM, "",
                 "%s more branch%s: --limit=0 shows all, and --focus=NAME those of one function.",
                 page_count(page, hidden), hidden == 1 ? "" : "es");
    if (tree->flame.is_estimate)
        page_say(page, STYLE_DIM, "",
                 "~Total is estimated: there are no stacks, so callers share a function's time.");
}

void top_add_tree(Page *page)
{
    const ReportOptions *options = page->report->options;
    CLEANUP(tree_free) Tree tree = {.page = page};
    flame_build(&tree.flame, page->report->graph, USUAL_FLAME_LIMITS);
    if (options->is_inverted)
        flame_invert(&tree.flame);
    size_t count = tree.flame.frames.count;
    if (count < 2)
        return;
    size_t hidden = choose_rows(&tree, rows_shown(options, count, page_room(page, FOOTER_LINES)));
    name_frames(&tree);
    CLEANUP(table_free) Table table = {0};
    table_add_column(&table, "Share", COLUMN_NUMBER, 0);
    table_add_column(&table, "", COLUMN_BAR, 1);
    table_add_column(&table, tree.flame.is_estimate ? "~Total" : "Total", COLUMN_NUMBER, 0);
    if (!options->is_inverted)
        table_add_column(&table, "Self", COLUMN_NUMBER, 0);
    table_add_column(&table, options->is_inverted ? "Function and its callers" : "Function",
                     COLUMN_NAME, 0);
    AUTO_FREE int *levels = allocate(count, sizeof *levels);
    for (size_t i = 1; i < count; i++) {
        levels[i] = levels[tree.flame.frames.items[i].parent] + (tree.showings[i] == STARTS_ROW);
        if (tree.showings[i] == STARTS_ROW)
            add_chain(&tree, &table, i, levels[i] - 1);
    }
    page_add_table(page, &table);
    add_tree_footer(&tree, hidden);
}
