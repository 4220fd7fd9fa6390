#include "report/html/processes.h"

#include "analysis/graph/split.h"
#include "base/numbers.h"
#include "base/sort.h"
#include "report/html/samples.h"
#include "report/labels.h"

enum { MOST_FUNCTIONS = 50 };

static Split split_as_the_summary_does(const Graph *graph)
{
    return split_make(
        graph->profile,
        (SplitOptions){.graph = graph, .finds_activities = true, .prefers_own_work = true});
}

static void add_bystanders(Json *data, const Split *split)
{
    json_open(data, "bystanders", '[');
    FOR_EACH (part, &split->parts)
        if (part->is_bystander)
            json_index(data, NULL, part->process);
    json_close(data, ']');
}

static void add_steps(Json *data, const Graph *graph, const IndexArray *functions)
{
    AUTO_FREE ActivityStep *steps = activity_steps(graph->profile);
    if (!steps)
        return;
    json_open(data, "activitySteps", '[');
    FOR_EACH (function, functions)
        for (size_t state = 0; state < ACTIVITY_STATES; state++)
            json_index(data, NULL, steps[*function].next[state]);
    json_close(data, ']');
    CLEANUP(split_free) Split split = split_as_the_summary_does(graph);
    add_bystanders(data, &split);
}

static void add_heat_row(Json *data, uint32_t place, bool is_runtime, const double *times,
                         size_t count)
{
    json_open(data, NULL, '{');
    json_index(data, "fn", place);
    json_mark(data, "isRuntime", is_runtime);
    json_open(data, "times", '[');
    for (size_t i = 0; i < count; i++)
        json_rounded(data, NULL, times[i]);
    json_close(data, ']');
    json_close(data, '}');
}

typedef struct {
    const Rows *rows;
    const double *own_work;
} Ranking;

static int compare_own_work(uint32_t a, uint32_t b, const void *context)
{
    const Ranking *ranking = context;
    const Row *rows = ranking->rows->items;
    return COMPARE(ranking->own_work[rows[b].function], ranking->own_work[rows[a].function]);
}

/* Returns the positions of the rows with the most own work, and then the most time. */
static IndexArray choose_rows(const Split *split, const Rows *rows)
{
    IndexArray chosen = {0};
    for (uint32_t i = 0; i < rows->count && rows->items[i].self > 0; i++)
        ARRAY_PUSH(&chosen, i);
    if (split->own_work)
        sort_indexes(chosen.items, chosen.count, compare_own_work,
                     &(Ranking){rows, split->own_work});
    chosen.count = SMALLER(chosen.count, MOST_FUNCTIONS);
    return chosen;
}

static void add_heat_rows(Json *data, const Split *split, const Rows *rows)
{
    AUTO_ARRAY IndexArray chosen = choose_rows(split, rows);
    size_t count = split->parts.count;
    if (!chosen.count || !count)
        return;
    AUTO_FREE uint32_t *row_of = allocate_indexes(split->profile->functions.count);
    for (uint32_t i = 0; i < chosen.count; i++)
        row_of[rows->items[chosen.items[i]].function] = i;
    AUTO_FREE double *totals = allocate(count, sizeof *totals);
    AUTO_FREE double *times = allocate(chosen.count * count, sizeof *times);
    for (size_t i = 0; i < count; i++) {
        totals[i] = part_activity(split, i, ACTIVITY_OWN);
        FOR_EACH (figure, &split->parts.items[i].figures)
            if (row_of[figure->function] != NO_INDEX)
                times[row_of[figure->function] * count + i] =
                    profile_amount(split->profile, figure->weight);
    }
    add_heat_row(data, NO_INDEX, false, totals, count);
    for (size_t i = 0; i < chosen.count; i++)
        add_heat_row(data, chosen.items[i],
                     split_is_runtime(split, rows->items[chosen.items[i]].function),
                     times + i * count, count);
}

static void add_heat(Json *data, const Graph *graph, const Rows *rows)
{
    CLEANUP(split_free) Split split = split_as_the_summary_does(graph);
    add_bystanders(data, &split);
    json_open(data, "heat", '{');
    json_mark(data, "isParallel", split.is_parallel);
    json_open(data, "rows", '[');
    if (split_check(graph->profile, (SplitOptions){0}, &(Error){0}))
        add_heat_rows(data, &split, rows);
    json_close(data, ']');
    json_close(data, '}');
}

void data_processes(Json *data, const Graph *graph, const Rows *rows, const IndexArray *functions)
{
    const Profile *profile = graph->profile;
    CLEANUP(arena_free) Arena arena = {0};
    AUTO_FREE const char **labels = process_labels(&arena, profile);
    json_open(data, "processes", '[');
    for (size_t i = 0; i < profile->processes.count; i++)
        json_text(data, NULL, labels[i]);
    json_close(data, ']');
    if (page_has_samples(graph) && !profile_pooled_process(profile))
        add_steps(data, graph, functions);
    else
        add_heat(data, graph, rows);
}
