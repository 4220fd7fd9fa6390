/* --format=dot: the heaviest part of the call graph, for Graphviz. Boxes grow and redden with self
 * time, and arrows thicken with the time that they carry. */
#include "report/export/exports.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "report/export/dot_pruning.h"
#include "report/labels.h"

/* In bytes. Graphviz refuses a string of more than 16 kB. */
enum { NAME_LINE = 32, LONGEST_NAME = 140, CAPTION_LINE = 150, LONGEST_TEXT = 2000 };

/* Writes text inside a quoted string, broken into lines that `line_end` ends unless it is NULL. */
static void put_escaped(Output *out, const char *text, size_t longest, size_t line,
                        const char *line_end)
{
    CLEANUP(arena_free) Arena scratch = {0};
    text = text_printable(&scratch, text);
    for (size_t at = 0, column = 0; text[at]; at++, column++) {
        bool starts_character = (text[at] & 0xc0) != 0x80;
        if (starts_character && at >= longest) {
            put_text(out, "...");
            return;
        }
        bool is_good_break = at && strchr(" :<(", text[at - 1]) && text[at] != ':';
        if (line_end && starts_character &&
            column >= (is_good_break ? line * 2 / 3 : line * 3 / 2)) {
            put_text(out, line_end);
            column = 0;
        }
        if (text[at] == '"' || text[at] == '\\')
            put_char(out, '\\');
        put_char(out, text[at]);
        put_text(out, text[at] == '&' ? "amp;" : "");
    }
}

static double share_of(const Graph *graph, double ticks)
{
    return graph->total > 0 ? fmin(ticks / graph->total, 1) : 0;
}

static void put_caption_line(Output *out, const char *text)
{
    put_escaped(out, text, LONGEST_TEXT / 4, CAPTION_LINE, "\\l");
    put_text(out, "\\l");
}

static void put_caption(Output *out, const Report *report, const Drawing *drawing)
{
    enum { MOST_DIAGNOSTICS = 4 };
    const Graph *graph = report->graph;
    const Profile *profile = report->profile;
    const Module *program = profile_main_module(profile);
    double shown = 0;
    FOR_EACH (node, &drawing->nodes)
        shown += graph->nodes.items[*node].self;
    AUTO_FREE char *summary =
        format_string("%s: %.2f %s. %zu of %zu functions, with %.1f%% of the self time.",
                      program ? path_base(program->path) : "profile",
                      graph_time(graph, graph->total), profile->metric.unit, drawing->nodes.count,
                      drawing->candidates, 100 * share_of(graph, shown));
    put_text(out, "  label=\"");
    put_caption_line(out, summary);
    put_caption_line(out, graph->is_measured ? graph->has_stacks
                                                   ? "Totals are measured from stacks."
                                                   : "Totals are measured call by call."
                                             : "Totals are estimated from call counts. Dashed: a "
                                               "callee's time was split among its callers.");
    put_caption_line(out, "Dotted: by way of functions that are not drawn.");
    for (size_t i = 0; i < report->diagnostics->count; i++) {
        const Diagnostic *diagnostic = &report->diagnostics->items[i];
        if (i < MOST_DIAGNOSTICS || diagnostic->kind == DIAG_NARROWED)
            put_caption_line(out, diagnostic->message);
    }
    put_text(out, " \";\n");
}

static void put_node(Output *out, const Graph *graph, size_t place, uint32_t index,
                     const char *label, double most_self)
{
    const Node *node = &graph->nodes.items[index];
    double heat = most_self > 0 ? sqrt(node->self / most_self) : 0;
    put_format(out, "  n%zu [label=\"", place);
    put_escaped(out, label, LONGEST_NAME, NAME_LINE, "\\n");
    put_format(out, "\\nself %.1f%%, total %.1f%%%s", 100 * share_of(graph, node->self),
               100 * share_of(graph, node->self + node->children),
               node->cycle == NO_INDEX ? "" : "\\n(in a cycle)");
    put_text(out, "\", tooltip=\"");
    put_escaped(out, node_function(graph, node)->name, LONGEST_TEXT, 0, NULL);
    put_format(out, "\", fontsize=%.0f, fillcolor=\"%.3f %.3f %.3f\"];\n", 11 + 7 * heat,
               0.14 - 0.12 * heat, 0.65 * heat, heat > 0 ? 1 : 0.96);
}

static void put_arrow(Output *out, const Graph *graph, const Arrow *arrow)
{
    const Edge *edge = &graph->edges.items[arrow->edge];
    double share = share_of(graph, edge->self + edge->children);
    bool is_split = !graph->is_measured && share > 0 &&
                    edge->count < graph->nodes.items[graph_group(graph, edge->callee)].calls;
    put_format(out, "  n%" PRIu32 " -> n%" PRIu32 " [label=\"", arrow->from, arrow->to);
    if (share > 0 && !arrow->is_indirect)
        put_format(out, " %.1f%%\\l", 100 * share);
    if (edge->count && !arrow->is_indirect)
        put_format(out, " %" PRIu64 " call%s\\l", edge->count, plural(edge->count));
    put_format(out, "\", penwidth=%.1f, weight=%.0f, color=\"0.03 %.3f 0.62\", style=%s];\n",
               1 + 4 * share, 1 + 20 * share, 0.9 * sqrt(share),
               arrow->is_indirect ? "dotted"
               : is_split         ? "dashed"
                                  : "solid");
}

bool dot_write(const Report *report, Output *out, UNUSED Error *error)
{
    const Graph *graph = report->graph;
    CLEANUP(drawing_free) Drawing drawing = drawing_choose(report);
    CLEANUP(arena_free) Arena arena = {0};
    AUTO_FREE const char **labels =
        short_labels(&arena, report->profile, drawing.nodes.items, drawing.nodes.count);
    double most_self = 0;
    FOR_EACH (node, &drawing.nodes)
        most_self = fmax(most_self, graph->nodes.items[*node].self);

    put_text(out,
             "digraph profile {\n"
             "  graph [fontname=Helvetica, fontsize=13, labelloc=t, labeljust=l, "
             "rankdir=LR, ranksep=0.25, nodesep=0.2, pad=0.2];\n"
             "  node [fontname=Helvetica, shape=box, style=\"filled,rounded\", color=gray50];\n"
             "  edge [fontname=Helvetica, fontsize=10, fontcolor=gray25, arrowsize=0.7];\n");
    put_caption(out, report, &drawing);
    for (size_t i = 0; i < drawing.nodes.count; i++)
        put_node(out, graph, i, drawing.nodes.items[i], labels[i], most_self);
    FOR_EACH (arrow, &drawing.arrows)
        put_arrow(out, graph, arrow);
    put_text(out, "}\n");
    return true;
}
