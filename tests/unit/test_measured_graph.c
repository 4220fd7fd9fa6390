/* Inclusive time from stacks, against sums worked out from the stacks below. */
#include "tests/unit/unit.h"

#include "analysis/graph/graph.h"
#include "model/builder.h"

enum { MAIN, A, B, LEAF };

/* `path` names the functions from the outermost in, as digits. */
static void add_stack(Profile *profile, const char *path, uint64_t ticks)
{
    uint32_t stack = NO_INDEX;
    for (; path[1]; path++)
        stack = profile_stack(profile, (Stack){(uint32_t)(*path - '0'), stack});
    profile_add_sample(profile, (Sample){(uint32_t)(*path - '0'), stack, NO_INDEX,
                                         profile_clock(profile, NO_INDEX, cpu_clock(1, 1)), NO_TIME,
                                         0, ticks});
}

static void build(Profile *profile, Graph *graph)
{
    static const char *const names[] = {"main", "a", "b", "leaf"};
    Error error;
    profile->has_stacks = true;
    uint32_t module = profile_module(profile, (Module){.path = "program", .is_program = true});
    for (uint32_t i = 0; i < LENGTH_OF(names); i++) {
        profile_function(profile, (Function){.symbol = names[i], .address = i, .module = module});
        profile_location(profile, (Location){i, i, NO_INDEX, i});
    }
    add_stack(profile, "013", 1);
    add_stack(profile, "023", 100);
    add_stack(profile, "0111", 10);
    add_stack(profile, "012123", 1000);
    assert_true(profile_finish(profile, false, &error));
    assert_true(profile_choose_metric(profile, NULL, &error));
    profile_name_functions(profile, DEMANGLE_NONE, true);
    graph_build(graph, profile, &(GraphOptions){0}, NULL);
}

static void assert_edge(const Graph *graph, uint32_t caller, uint32_t callee, int self,
                        int children)
{
    FOR_EACH (edge, &graph->edges) {
        if (edge->caller == caller && edge->callee == callee) {
            assert_true(edge->self == self && edge->children == children);
            return;
        }
    }
    fail();
}

TEST(recursion_counts_once_and_callers_get_what_they_caused)
{
    Profile profile = {0};
    Graph graph;
    build(&profile, &graph);
    const Node *nodes = graph.nodes.items;
    assert_int_equal(graph.nodes.count, 4);
    assert_true(nodes[MAIN].self == 0 && nodes[MAIN].children == 1111);
    assert_true(nodes[A].self == 10 && nodes[A].children == 1001);
    assert_true(nodes[B].self == 0 && nodes[B].children == 1100);
    assert_true(nodes[LEAF].self == 1101 && nodes[LEAF].children == 0);
    assert_edge(&graph, MAIN, A, 10, 1001);
    assert_edge(&graph, MAIN, B, 0, 100);
    assert_edge(&graph, A, B, 0, 1000);
    assert_edge(&graph, A, LEAF, 1, 0);
    assert_edge(&graph, B, LEAF, 1100, 0);
    graph_free(&graph);
    profile_free(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recursion_counts_once_and_callers_get_what_they_caused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
