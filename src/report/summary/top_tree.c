/* The call tree on one screen, and the summary's lines about phases and the hottest path. */
#include "analysis/graph/flame.h"
#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"
#include "names/short_names.h"
#include "report/labels.h"
#include "report/summary/top_page.h"

enum { FOOTER_LINES = 3, LONGEST_CHAIN = 3, LONGEST_PATH = 6, MOST_PHASES = 4 };

typedef struct {
    Page *page;
    Flame flame;
    const char **names; /* By frame. */
} Tree;

static void tree_free(Tree *tree)
{
    flame_free(&tree->flame);
    free((void *)tree->names);
}

static Tree tree_make(Page *page, bool is_inverted)
{
    const Graph *graph = page->report->graph;
    Tree tree = {.page = page};
    flame_build(&tree.flame, graph, USUAL_FLAME_LIMITS);
    if (is_inverted)
        flame_invert(&tree.flame);
    const FlameFrame *frames = tree.flame.frames.items;
    size_t count = tree.flame.frames.count;
    AUTO_FREE const char **wholes = allocate(count, sizeof *wholes);
    for (size_t i = 0; i < count; i++)
        wholes[i] = frame_name(graph, &frames[i]);
    tree.names = shorten_names(&page->arena, wholes, count);
    AUTO_FREE const char **qualifiers = function_qualifiers(&page->arena, graph->profile);
    for (size_t i = 0; i < count; i++)
        if (frames[i].kind == FRAME_FUNCTION)
            tree.names[i] = qualified_name(&page->arena, tree.names[i], qualifiers[frames[i].node]);
    return tree;
}

/* Whether the frame is its parent's largest child, and has at least this share of the parent. */
static bool carries(const Tree *tree, size_t frame, double share)
{
    const FlameFrame *frames = tree->flame.frames.items;
    return frame < tree->flame.frames.count && frames[frame].parent == frame - 1 &&
           frames[frame].total >= share * frames[frame - 1].total;
}

static bool continues_chain(const Tree *tree, size_t frame)
{
    const double all_but_rounding = 0.9995;
    return frame > 1 && carries(tree, frame, all_but_rounding);
}

/* The frames from `first` to `last`, less the middle if there are more than `most`. */
static const char *path_text(const Tree *tree, size_t first, size_t last, size_t most)
{
    Page *page = tree->page;
    bool has_unicode = page->is_markdown || page->terminal.has_unicode;
    const char *arrow = page->report->options->is_inverted ? (has_unicode ? "\u2190" : "<-")
                                                           : (has_unicode ? "\u2192" : "->");
    const char *text = tree->names[first];
    if (last - first >= most) {
        text = arena_format(&page->arena, "%s %s (%zu more)", text, arrow, last - first - most + 2);
        first = last - most + 2;
    }
    while (first++ < last)
        text = arena_format(&page->arena, "%s %s %s", text, arrow, tree->names[first]);
    return text;
}

static int compare_totals(uint32_t a, uint32_t b, const void *frames)
{
    return COMPARE(((const FlameFrame *)frames)[b].total, ((const FlameFrame *)frames)[a].total);
}

/* Marks the heads of the `most` heaviest chains, and returns how many others there are. The sort is
 * stable and no child outweighs its parent, so a chain's callers are marked before it. */
static size_t choose_chains(const Tree *tree, size_t most, bool *is_shown)
{
    size_t count = tree->flame.frames.count, chains = 0;
    AUTO_FREE uint32_t *order = sorted_order(count, compare_totals, tree->flame.frames.items);
    for (size_t i = 1; i < count; i++)
        if (!continues_chain(tree, order[i]))
            is_shown[order[i]] = chains++ < most;
    return chains - SMALLER(chains, most);
}

static void add_chain(const Tree *tree, Table *table, size_t first, int level)
{
    Page *page = tree->page;
    const Graph *graph = page->report->graph;
    const FlameFrame *frames = tree->flame.frames.items;
    size_t last = first;
    while (continues_chain(tree, last + 1))
        last++;
    table_add_format(table, "%.1f%%", 100 * frames[first].total / graph->total)->style = STYLE_BOLD;
    table_add_bar(table, frames[first].total / graph->total)->style = STYLE_CYAN;
    page_add_time(page, table, graph_time(graph, frames[first].total));
    if (!page->report->options->is_inverted)
        page_add_time(page, table, graph_time(graph, frames[last].self));
    size_t most = page->report->options->has_limit ? SIZE_MAX : LONGEST_CHAIN;
    table_add_text(table, arena_format(&page->arena, "%*s%s", 2 * level, "",
                                       path_text(tree, first, last, most)));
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
    CLEANUP(tree_free) Tree tree = tree_make(page, options->is_inverted);
    size_t count = tree.flame.frames.count;
    if (count < 2)
        return;
    AUTO_FREE bool *is_shown = allocate(count, sizeof *is_shown);
    size_t hidden =
        choose_chains(&tree, rows_shown(options, count, page_room(page, FOOTER_LINES)), is_shown);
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
        levels[i] = levels[tree.flame.frames.items[i].parent] + !continues_chain(&tree, i);
        if (is_shown[i])
            add_chain(&tree, &table, i, levels[i] - 1);
    }
    page_add_table(page, &table);
    add_tree_footer(&tree, hidden);
}

/* The phases are the callees of the first frame, on the way down, whose time forks. */
static void add_phases(const Tree *tree)
{
    const double nearly_all = 0.9, least_share = 0.03;
    const FlameFrame *frames = tree->flame.frames.items;
    size_t fork = 0, count = 0;
    while (carries(tree, fork + 1, nearly_all))
        fork++;
    const char *text = "";
    for (size_t i = fork + 1; i < tree->flame.frames.count && count < MOST_PHASES; i++)
        if (frames[i].parent == fork && frames[i].kind == FRAME_FUNCTION &&
            frames[i].total >= least_share * frames->total)
            text = arena_format(&tree->page->arena, "%s%s%s %.0f%%", text, count++ ? ", " : "",
                                tree->names[i], 100 * frames[i].total / frames->total);
    if (fork && count > 1)
        page_say(tree->page, STYLE_BOLD, "Phases: ", "%s (under %s)", text, tree->names[fork]);
}

static void add_hottest_path(const Tree *tree)
{
    const FlameFrame *frames = tree->flame.frames.items;
    size_t last = 0, first = 1;
    while (carries(tree, last + 1, 0) && frames[last + 1].total > frames[last].self)
        last++;
    for (size_t i = last; i > 1; i--)
        first = text_equal(tree->names[i], "main") ? i : first;
    if (last > first)
        page_say(tree->page, STYLE_BOLD, "Hottest path: ", "%s (%.0f%%)",
                 path_text(tree, first, last, LONGEST_PATH),
                 100 * frames[last].total / frames->total);
}

void top_add_outline(Page *page)
{
    if (!page->report->graph->has_stacks || page->total <= 0)
        return;
    CLEANUP(tree_free) Tree tree = tree_make(page, false);
    add_phases(&tree);
    add_hottest_path(&tree);
}
