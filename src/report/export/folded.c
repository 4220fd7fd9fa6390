/* --format=folded: a line for each stack, with its frames and its number of samples. The format
 * has no comments, so an estimate says that it is one in its frames. */
#include "report/export/exports.h"

#include "report/export/parts.h"
#include "report/labels.h"

/* Real stacks are all written; the limits are for estimates, which can grow without bound. */
static const FlameLimits measured_limits = {.frames = SIZE_MAX, .depth = 1024};

/* A semicolon would end the frame, and flamegraph.pl takes a last word of digits for a count. */
static const char *escape(Arena *arena, const char *name)
{
    CLEANUP(output_free) Output text = {0};
    for (const char *at = name; *at; at++) {
        if (*at == ';' || (*at == ' ' && !at[1 + strspn(at + 1, "0123456789.")]))
            put_format(&text, "\\x%02x", *at);
        else
            put_char(&text, *at);
    }
    return arena_string(arena, output_text(&text));
}

/* Returns the labels by function, for those that have a frame. */
static const char **label_functions(Arena *arena, const Profile *profile, const Flame *flame)
{
    const char **labels = allocate(profile->functions.count, sizeof *labels);
    AUTO_ARRAY IndexArray functions = {0};
    FOR_EACH (frame, &flame->frames) {
        if (frame->kind == FRAME_FUNCTION && !labels[frame->node]) {
            labels[frame->node] = "";
            ARRAY_PUSH(&functions, frame->node);
        }
    }
    AUTO_FREE const char **names = short_labels(arena, profile, functions.items, functions.count);
    for (size_t i = 0; i < functions.count; i++)
        labels[functions.items[i]] = escape(arena, names[i]);
    return labels;
}

/* Readers need whole samples. Rounding function by function keeps each one's sum right. */
static uint64_t *count_samples(const Flame *flame)
{
    uint64_t *counts = allocate(flame->frames.count, sizeof *counts);
    AUTO_ARRAY IndexArray frames = frames_with_self_time(flame);
    Rounder rounder = {0};
    FOR_EACH (frame, &frames)
        counts[*frame] = round_carrying(&rounder, flame->frames.items[*frame].self);
    return counts;
}

bool folded_write(const Report *report, Output *out, UNUSED Error *error)
{
    const Graph *graph = report->graph;
    CLEANUP(flame_free) Flame flame;
    flame_build(&flame, graph, graph->has_stacks ? measured_limits : USUAL_FLAME_LIMITS);
    CLEANUP(arena_free) Arena arena = {0};
    AUTO_FREE const char **labels = label_functions(&arena, report->profile, &flame);
    AUTO_FREE uint64_t *counts = count_samples(&flame);

    CLEANUP(output_free) Output path = {0};
    AUTO_FREE size_t *path_lengths = allocate(flame.frames.count, sizeof *path_lengths);
    if (diagnostics_find_gap(report->diagnostics, GAP_MISMATCH))
        put_format(&path, "<%s>%s", MISMATCH_MARK, flame.is_estimate ? ";" : "");
    put_text(&path, flame.is_estimate ? ESTIMATE_FRAME : "");
    path_lengths[0] = path.length;
    for (size_t i = 1; i < flame.frames.count; i++) {
        const FlameFrame *frame = &flame.frames.items[i];
        path.length = path_lengths[frame->parent];
        put_text(&path, path.length ? ";" : "");
        put_text(&path,
                 frame->kind == FRAME_FUNCTION ? labels[frame->node] : frame_name(graph, frame));
        put_text(&path, frame->is_split ? " [split]" : "");
        path_lengths[i] = path.length;
        if (!counts[i])
            continue;
        put_bytes(out, path.buffer, path.length);
        put_char(out, ' ');
        put_unsigned(out, counts[i], 0);
        put_char(out, '\n');
    }
    return true;
}
