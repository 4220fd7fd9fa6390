/* Recovers times from rounded figures. The column of seconds has two decimals, but the percentage
 * and the time per call each narrow it, and most functions have a whole number of samples. */
#include "formats/named/gprof/tables.h"

#include <math.h>

#include "formats/snapshot/version.h"

/* GNU gprof scales all its times by a rounded bin width, typically by a few parts in a thousand. */
static const double usual_drift = 0.01;

typedef struct {
    double low, high;
} Range;

static const Range unbounded = {0, INFINITY};

static Range range_of(Decimal decimal)
{
    /* A value exactly half way must count as inside, whatever the binary fractions make of it. */
    double slack = decimal.rounding * (1 + 1e-6);
    return decimal.rounding ? (Range){fmax(decimal.value - slack, 0), decimal.value + slack}
                            : unbounded;
}

static bool is_within(double value, Range range)
{
    return value >= range.low && value <= range.high;
}

static Range scaled(Range range, Range factor)
{
    return (Range){range.low * factor.low, range.high * factor.high};
}

static Range inverse(Range range)
{
    return (Range){1 / range.high, range.low > 0 ? 1 / range.low : INFINITY};
}

/* A bound that contradicts what is known is ignored. */
static Range narrowed(Range range, Range bound)
{
    Range both = {fmax(range.low, bound.low), fmin(range.high, bound.high)};
    return both.low <= both.high ? both : range;
}

/* The BSD layout gives only a sample's share of the total, so the usual rates are tried first. */
static double rate_of_granularity(const Granularity *granularity)
{
    static const double usual[] = {100, 1000, 128, 1024, 60, 50, 250, 10000};
    Range product = scaled(range_of(granularity->percent_per_sample), range_of(granularity->total));
    Range rates = scaled(inverse(product), (Range){100, 100});
    for (size_t i = 0; i < LENGTH_OF(usual); i++)
        if (is_within(usual[i], rates))
            return usual[i];
    double rate = isfinite(rates.high) ? sqrt(rates.low * rates.high) : rates.low;
    return rate >= 1 ? round(rate) : rate;
}

double gprof_tables_rate(const GprofTables *tables)
{
    double rate =
        tables->period > 0 ? 1 / tables->period : rate_of_granularity(&tables->granularity);
    if (fabs(rate - round(rate)) < 1e-5 * rate) /* The period has six digits. */
        rate = round(rate);
    return fmin(fmax(rate, LOWEST_RATE), HIGHEST_RATE);
}

static Range own_time(const GprofTables *tables, const FlatRow *row)
{
    double factor = (double)row->calls * tables->per_call_scale;
    Range time = range_of(row->self);
    return factor > 0
               ? narrowed(time, scaled(range_of(row->self_per_call), (Range){factor, factor}))
               : time;
}

/* Every row bounds the time that one percent stands for, and so does every running total. */
static Range time_per_percent(const GprofTables *tables)
{
    Range ratio = unbounded, percent_so_far = {0};
    FOR_EACH (row, &tables->rows) {
        Range percent = range_of(row->figures.percent);
        percent_so_far.low += percent.low;
        percent_so_far.high += percent.high;
        ratio = narrowed(ratio, scaled(own_time(tables, &row->figures), inverse(percent)));
        ratio = narrowed(ratio, scaled(range_of(row->figures.cumulative), inverse(percent_so_far)));
    }
    return ratio;
}

/* A whole number of samples if one fits, or else what a bin shared between functions gives. */
static double likeliest_samples(Decimal printed, Range time, double rate)
{
    enum { MOST_PARTS = 4 };
    double estimate = rate * (time.low + time.high) / 2;
    Range drifted = scaled(time, (Range){1 - usual_drift, 1 + usual_drift});
    for (int parts = 1; parts <= MOST_PARTS; parts++) {
        double samples = round(estimate * parts) / parts;
        if (is_within(samples / rate, drifted) && is_within(samples / rate, range_of(printed)))
            return samples;
    }
    return estimate;
}

double *gprof_tables_samples(const GprofTables *tables, double rate)
{
    double *samples = allocate(tables->entries.count, sizeof *samples);
    Range ratio = time_per_percent(tables);
    for (size_t i = 0; i < tables->entries.count; i++) {
        const Entry *entry = &tables->entries.items[i];
        Range time = range_of(entry->self);
        if (entry->row != NO_INDEX) {
            const FlatRow *row = &tables->rows.items[entry->row].figures;
            time = narrowed(own_time(tables, row), scaled(range_of(row->percent), ratio));
        }
        /* What may be nothing is taken for nothing. */
        samples[i] = time.low > 0 ? likeliest_samples(entry->self, time, rate) : 0;
    }
    return samples;
}
