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
        .count = processes,
    };
    ARRAY_FREE(&tally->times);
    return spread;
}

Spread spread_of_times(const double *times, size_t count)
{
    Tally tally = {0};
    for (size_t i = 0; i < count; i++)
        tally_add(&tally, times[i], i);
    return tally_finish(&tally, count);
}

static size_t count_workers(const Split *split)
{
    size_t count = 0;
    FOR_EACH (part, &split->parts)
        count += !part->is_bystander;
    return count;
}

Spread spread_of_own_work(const Split *split)
{
    Tally tally = {0};
    for (size_t i = 0; i < split->parts.count; i++)
        if (!split->parts.items[i].is_bystander)
            tally_add(&tally, part_activity(split, i, ACTIVITY_OWN), i);
    return tally_finish(&tally, count_workers(split));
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
            if (places[figure->function] != NO_INDEX &&
                (!split->parts.items[i].is_bystander || split_is_runtime(split, figure->function)))
                tally_add(
                    &tallies[places[figure->function]],
                    of_totals ? figure->total : profile_amount(split->profile, figure->weight), i);
    Spread *spreads = allocate(count, sizeof *spreads);
    size_t workers = count_workers(split);
    for (size_t i = 0; i < count; i++)
        spreads[i] = tally_finish(
            &tallies[i], split_is_runtime(split, functions[i]) ? split->parts.count : workers);
    return spreads;
}

/* If the parts were equal, one's share of all samples would be binomial. Chernoff's bound on its
 * tail, times the number of parts, bounds the chance that any gets as many as the maximum. */
bool spread_stands_out(const Split *split, const Spread *spread)
{
    const double least_imbalance = 1.1, chance = 0.001;
    const Metric *metric = &split->profile->metric;
    if (spread->imbalance < least_imbalance)
        return false;
    if (metric->is_exact || metric->lacks_counts)
        return metric->is_exact;
    double parts = (double)spread->count, share = spread->imbalance / parts;
    double samples = spread->maximum * metric->rate / share;
    double divergence = share * log(spread->imbalance);
    if (share < 1)
        divergence += (1 - share) * log((1 - share) / (1 - 1 / parts));
    return samples * divergence > log(parts / chance);
}
