#include "report/html/processes.h"

#include "analysis/graph/spread.h"
#include "base/numbers.h"
#include "report/html/samples.h"
#include "report/labels.h"

enum { MOST_FUNCTIONS = 50 };

static void data_heat_row(Json *data, const Split *split, uint32_t function, const double *times)
{
    size_t count = split->parts.count;
    json_open(data, NULL, '{');
    json_index(data, "fn", function);
    json_open(data, "times", '[');
    for (size_t i = 0; i < count; i++)
        json_rounded(data, NULL, times[i]);
    json_close(data, ']');
    json_close(data, '}');
}

/* Returns the time of each of the first rows in each process, row after row. */
static double *tabulate(const Split *split, const Rows *rows, size_t row_count)
{
    const Profile *profile = split->profile;
    size_t count = profile->processes.count;
    AUTO_FREE uint32_t *places = allocate_indexes(profile->functions.count);
    for (uint32_t i = 0; i < row_count; i++)
        places[rows->items[i].function] = i;
    double *times = allocate(row_count * count, sizeof *times);
    for (size_t i = 0; i < count; i++) {
        FOR_EACH (figure, &split->parts.items[i].figures)
            if (places[figure->function] != NO_INDEX)
                times[places[figure->function] * count + i] =
                    profile_amount(profile, figure->weight);
    }
    return times;
}

void data_processes(Json *data, const Graph *graph, const Rows *rows)
{
    const Profile *profile = graph->profile;
    CLEANUP(arena_free) Arena arena = {0};
    AUTO_FREE const char **labels = process_labels(&arena, profile);
    json_open(data, "processes", '[');
    for (size_t i = 0; i < profile->processes.count; i++)
        json_text(data, NULL, labels[i]);
    json_close(data, ']');
    if (page_has_samples(graph) && !profile_pooled_process(profile))
        return;

    uint32_t count = 0;
    while (count < SMALLER(rows->count, MOST_FUNCTIONS) && rows->items[count].self > 0)
        count++;
    SplitOptions options = {.graph = graph};
    count = split_check(profile, options, &(Error){0}) ? count : 0;
    CLEANUP(split_free) Split split = split_make(profile, options);
    AUTO_FREE double *totals = part_amounts(&split);
    AUTO_FREE double *times = tabulate(&split, rows, count);
    json_open(data, "heat", '[');
    if (count && profile->processes.count)
        data_heat_row(data, &split, NO_INDEX, totals);
    for (uint32_t i = 0; i < count && profile->processes.count; i++)
        data_heat_row(data, &split, i, times + i * profile->processes.count);
    json_close(data, ']');
}
