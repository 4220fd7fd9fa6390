#include "report/html/processes.h"

#include "analysis/graph/spread.h"
#include "base/numbers.h"
#include "report/html/data.h"
#include "report/labels.h"

enum { MOST_FUNCTIONS = 50 };

static void data_heat_row(Output *data, const Profile *profile, uint32_t function,
                          const double *times)
{
    size_t count = profile->processes.count;
    Spread spread = spread_of_times(times, count);
    data_open(data, NULL, '{');
    data_index(data, "fn", function);
    data_number(data, "minimum", spread.minimum);
    data_number(data, "median", spread.median);
    data_number(data, "maximum", spread.maximum);
    data_number(data, "imbalance", spread.imbalance);
    data_index(data, "holder", spread.holder);
    data_flag(data, "standsOut", spread_stands_out(profile, &spread));
    data_open(data, "times", '[');
    for (size_t i = 0; i < count; i++)
        data_number(data, NULL, times[i]);
    put_text(data, "]}");
}

/* Returns the time of each of the first rows in each process, row after row. */
static double *tabulate(const Profile *profile, const Rows *rows, size_t row_count)
{
    size_t count = profile->processes.count;
    AUTO_FREE uint32_t *places = allocate_indexes(profile->functions.count);
    for (uint32_t i = 0; i < row_count; i++)
        places[rows->items[i].function] = i;
    double *times = allocate(row_count * count, sizeof *times);
    for (size_t i = 0; i < count; i++) {
        const Process *process = &profile->processes.items[i];
        FOR_EACH (figure, &process->figures)
            if (places[figure->function] != NO_INDEX)
                times[places[figure->function] * count + i] =
                    ticks_to_time(figure->ticks, process->rate);
    }
    return times;
}

void data_processes(Output *data, const Graph *graph, const Rows *rows)
{
    const Profile *profile = graph->profile;
    CLEANUP(arena_free) Arena arena = {0};
    AUTO_FREE const char **labels = process_labels(&arena, profile);
    data_open(data, "processes", '[');
    for (size_t i = 0; i < profile->processes.count; i++)
        data_text(data, NULL, labels[i]);
    put_char(data, ']');

    uint32_t count = 0;
    while (count < SMALLER(rows->count, MOST_FUNCTIONS) && rows->items[count].self > 0)
        count++;
    AUTO_FREE double *totals = process_times(graph);
    AUTO_FREE double *times = tabulate(profile, rows, count);
    data_open(data, "heat", '[');
    if (count && profile->processes.count)
        data_heat_row(data, profile, NO_INDEX, totals);
    for (uint32_t i = 0; i < count && profile->processes.count; i++)
        data_heat_row(data, profile, i, times + i * profile->processes.count);
    put_char(data, ']');
}
