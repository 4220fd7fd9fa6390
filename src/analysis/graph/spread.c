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

double *part_amounts(const Split *split)
{
    double *amounts = allocate(split->parts.count, sizeof *amounts);
    for (size_t i = 0; i < split->parts.count; i++)
        amounts[i] = part_amount(split, i);
    return amounts;
}

Spread spread_of_times(const double *times, size_t count)
{
    Tally tally = {0};
    for (size_t i = 0; i < count; i++)
        tally_add(&tally, times[i], i);
    return tally_finish(&tally, count);
}

Spread *spread_of_functions(const Split *split, const uint32_t *functions, size_t count,
                            bool of_totals)
{
    AUTO_FREE uint32_t *places = allocate_indexes(split->profile->functions.count);
    AUTO_FREE Tally *tallies = allocate(count, sizeof *tallies);
    for (uint32_t i = 0; i < count; i++)
        places[functions[i]] = i;
    for (size_t i = 0; i < split->parts.count; i++)
        FOR_EACH (figure, &split->parts.items[i].figures)
            if (places[figure->function] != NO_INDEX)
                tally_add(
                    &tallies[places[figure->function]],
                    of_totals ? figure->total : profile_amount(split->profile, figure->weight), i);
    Spread *spreads = allocate(count, sizeof *spreads);
    for (size_t i = 0; i < count; i++)
        spreads[i] = tally_finish(&tallies[i], split->parts.count);
    return spreads;
}

bool spread_stands_out(const Split *split, const Spread *spread)
{
    const Metric *metric = &split->profile->metric;
    if (spread->imbalance < 1.1)
        return false;
    double mean = spread->maximum / spread->imbalance;
    double deviations = 2 + sqrt(2 * log((double)split->parts.count));
    return metric->is_exact ||
           spread->maximum - mean > deviations * sqrt(spread->maximum / metric->rate);
}
