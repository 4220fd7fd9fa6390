#include "analysis/graph/spread.h"

#include <math.h>

#include "base/numbers.h"

/* The times above 0; the other processes need no room. */
typedef struct {
    ARRAY(double) times;
    double sum, maximum;
    uint32_t holder;
} Tally;

static void tally_add(Tally *tally, double time, size_t process)
{
    if (time <= 0)
        return;
    ARRAY_PUSH(&tally->times, time);
    tally->sum += time;
    if (time > tally->maximum) {
        tally->maximum = time;
        tally->holder = (uint32_t)process;
    }
}

static int compare_downwards(const void *a, const void *b)
{
    return COMPARE(*(const double *)b, *(const double *)a);
}

static double nth_largest(const Tally *tally, size_t position)
{
    return position < tally->times.count ? tally->times.items[position] : 0;
}

static Spread tally_finish(Tally *tally, size_t processes)
{
    if (!tally->times.count)
        return (Spread){.holder = NO_INDEX};
    qsort(tally->times.items, tally->times.count, sizeof(double), compare_downwards);
    Spread spread = {
        .minimum = nth_largest(tally, processes - 1),
        .median = (nth_largest(tally, (processes - 1) / 2) + nth_largest(tally, processes / 2)) / 2,
        .maximum = tally->maximum,
        .imbalance = tally->maximum * (double)processes / tally->sum,
        .holder = tally->holder,
    };
    ARRAY_FREE(&tally->times);
    return spread;
}

double *process_times(const Graph *graph)
{
    const Profile *profile = graph->profile;
    double *times = allocate(profile->processes.count, sizeof *times);
    for (size_t i = 0; i < profile->processes.count; i++) {
        const Process *process = &profile->processes.items[i];
        uint64_t ticks = 0;
        FOR_EACH (figure, &process->figures)
            if (graph->nodes.items[graph->node_of_function[figure->function]].is_in_flat)
                ticks += figure->ticks;
        times[i] = ticks_to_time(ticks, process->rate);
    }
    return times;
}

Spread spread_of_times(const double *times, size_t count)
{
    Tally tally = {0};
    for (size_t i = 0; i < count; i++)
        tally_add(&tally, times[i], i);
    return tally_finish(&tally, count);
}

Spread *spread_of_functions(const Profile *profile, const uint32_t *functions, size_t count)
{
    AUTO_FREE uint32_t *places = allocate_indexes(profile->functions.count);
    AUTO_FREE Tally *tallies = allocate(count, sizeof *tallies);
    for (uint32_t i = 0; i < count; i++)
        places[functions[i]] = i;
    for (size_t i = 0; i < profile->processes.count; i++) {
        const Process *process = &profile->processes.items[i];
        FOR_EACH (figure, &process->figures)
            if (places[figure->function] != NO_INDEX)
                tally_add(&tallies[places[figure->function]],
                          ticks_to_time(figure->ticks, process->rate), i);
    }
    Spread *spreads = allocate(count, sizeof *spreads);
    for (size_t i = 0; i < count; i++)
        spreads[i] = tally_finish(&tallies[i], profile->processes.count);
    return spreads;
}

bool spread_stands_out(const Profile *profile, const Spread *spread)
{
    if (spread->imbalance < 1.1)
        return false;
    double mean = spread->maximum / spread->imbalance;
    double deviations = 2 + sqrt(2 * log((double)profile->processes.count));
    return spread->maximum - mean > deviations * sqrt(spread->maximum / profile->rate);
}
