#include "analysis/compare/side_paths.h"

#include "analysis/graph/flame.h"
#include "base/text.h"

/* Real stacks are kept whole, or a path could seem new for having been pruned on the other side. */
#define NO_FLAME_LIMITS ((FlameLimits){.frames = SIZE_MAX, .depth = UINT32_MAX})

static uint32_t copy_frame(Paths *paths, uint32_t parent, const FlameFrame *frame,
                           const PathRole *roles)
{
    if (frame->kind != FRAME_FUNCTION)
        return paths_child(paths, parent, frame->kind == FRAME_CYCLE ? PATH_CYCLE : PATH_GAP);
    PathRole role = roles[frame->node];
    uint32_t label = PATH_FIRST_IDENTITY + role.identity;
    if (role.identity == NO_INDEX ||
        (role.is_piece && parent && paths->frames.items[parent].label == label))
        return parent;
    return paths_child(paths, parent, label);
}

static void name_program(SidePaths *sides, const Profile *profile, Side side)
{
    const Module *program = profile_main_module(profile);
    if (!sides->programs[side] && program && !text_equal(program->path, UNKNOWN_PROGRAM))
        sides->programs[side] = arena_format(&sides->arena, "%s", path_base(program->path));
}

void side_paths_add(SidePaths *sides, const Profile *profile, const PathRole *roles, Side side,
                    size_t trials)
{
    name_program(sides, profile, side);
    CLEANUP(graph_free) Graph graph;
    graph_build(&graph, profile, &(GraphOptions){0}, NULL);
    if (graph.total <= 0)
        return;
    sides->is_estimate |= !graph.has_stacks;
    sides->lacks_callers |= !graph.has_stacks && !profile_names_callers(profile);
    CLEANUP(flame_free) Flame flame;
    flame_build(&flame, &graph, graph.has_stacks ? NO_FLAME_LIMITS : USUAL_FLAME_LIMITS);
    double worth = sides->normalizes ? (double)trials / graph.total : graph_time(&graph, 1);
    AUTO_FREE uint32_t *copies = allocate(flame.frames.count, sizeof *copies);
    for (size_t i = 1; i < flame.frames.count; i++) {
        const FlameFrame *frame = &flame.frames.items[i];
        copies[i] = copy_frame(&sides->paths, copies[frame->parent], frame, roles);
        if (frame->self > 0)
            ARRAY_PUSH(&sides->paths.cells,
                       (PathCell){copies[i], side, .weight = frame->self * worth});
    }
}

void side_paths_free(SidePaths *sides)
{
    paths_free(&sides->paths);
    arena_free(&sides->arena);
}
