#include "tests/unit/unit.h"

#include <math.h>

#include "analysis/graph/flame.h"
#include "model/builder.h"

enum { LENGTH = 100000 };

/* Function i calls function i + 1, and has i % 7 ticks. */
static void make_chain(Profile *profile, bool has_stacks, bool is_closed)
{
    Error error;
    profile_module(profile, (Module){.path = "chain", .is_program = true});
    uint32_t clock = profile_clock(profile, NO_INDEX, cpu_clock(100, 1));
    profile->has_stacks = has_stacks;
    uint32_t stack = NO_INDEX;
    for (uint32_t i = 0; i < LENGTH; i++) {
        profile_function(profile, (Function){.symbol = "link", .address = i});
        profile_location(profile, (Location){i, i, NO_INDEX, i});
        profile_add_sample(profile, (Sample){i, stack, NO_INDEX, clock, NO_TIME, 0, i % 7});
        if (has_stacks)
            stack = profile_stack(profile, (Stack){i, stack});
        else if (i + 1 < LENGTH || is_closed)
            profile_add_call(profile, (Call){i, (i + 1) % LENGTH, 1});
    }
    assert_true(profile_finish(profile, false, &error));
    assert_true(profile_choose_metric(profile, NULL, &error));
    profile_name_functions(profile, DEMANGLE_NONE, false);
}

static void check_chain(bool has_stacks, bool is_closed, FlameLimits limits)
{
    CLEANUP(profile_free) Profile profile = {0};
    make_chain(&profile, has_stacks, is_closed);
    CLEANUP(diagnostics_free) Diagnostics diagnostics = {0};
    CLEANUP(graph_free) Graph graph;
    graph_build(&graph, &profile, &(GraphOptions){0}, &diagnostics);
    CLEANUP(flame_free) Flame flame;
    flame_build(&flame, &graph, limits);

    assert_int_equal(flame.is_estimate, !has_stacks);
    bool has_gap = false;
    FOR_EACH (frame, &flame.frames)
        has_gap |= frame->kind == FRAME_GAP;
    assert_true(has_gap && flame.frames.count <= limits.frames + LENGTH + 1);
    AUTO_FREE double *self = allocate(LENGTH, sizeof *self);
    double total = 0;
    for (size_t i = 1; i < flame.frames.count; i++) {
        const FlameFrame *frame = &flame.frames.items[i];
        assert_true(frame->parent < i && frame->depth <= limits.depth + 2);
        assert_true(frame->depth <= frame[-1].depth + 1);
        assert_int_equal(frame->depth, flame.frames.items[frame->parent].depth + 1);
        if (frame->kind == FRAME_FUNCTION)
            self[frame->node] += frame->self;
        total += frame->self;
    }
    for (uint32_t i = 0; i < LENGTH; i++)
        assert_true(fabs(self[i] - i % 7) < 1e-9);
    assert_true(fabs(flame.frames.items[0].total - total) < 1e-6);
    /* The outermost caller still holds all the time. */
    assert_true(fabs(flame.frames.items[1].total - total) < 1e-6);
}

TEST(a_deep_chain_of_calls_keeps_its_time)
{
    check_chain(false, false, USUAL_FLAME_LIMITS);
    check_chain(false, false, (FlameLimits){.frames = 10, .depth = 1000});
}

TEST(a_large_cycle_keeps_its_time)
{
    check_chain(false, true, USUAL_FLAME_LIMITS);
}

TEST(a_deep_stack_keeps_its_time)
{
    check_chain(true, false, USUAL_FLAME_LIMITS);
    check_chain(true, false, (FlameLimits){.frames = 10, .depth = 1000});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_deep_chain_of_calls_keeps_its_time),
        cmocka_unit_test(a_large_cycle_keeps_its_time),
        cmocka_unit_test(a_deep_stack_keeps_its_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
