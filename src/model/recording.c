#include "model/recording.h"

#include <math.h>

#include "base/numbers.h"

enum { SCALE_ONE = 0x10000 };

uint64_t histogram_bin_start(const Histogram *histogram, uint64_t index)
{
    uint64_t range = histogram->high - histogram->low;
    if (!histogram->scale)
        return histogram->low + multiply_divide(range, index, histogram->bin_count);
    /* profil() counts pc in bin ((pc - low) / 2 * scale) >> 16. */
    uint64_t half_words = (index * SCALE_ONE + histogram->scale - 1) / histogram->scale;
    return saturating_add(histogram->low, 2 * half_words);
}

uint32_t histogram_glibc_scale(const Histogram *histogram)
{
    /* glibc takes one bin for 4 bytes, then rounds the table up to a multiple of the word size. */
    uint64_t range = histogram->high - histogram->low, covered = 4 * (uint64_t)histogram->bin_count;
    if (covered <= range || covered - range >= 16 || covered / 2 >= range)
        return 0;
    /* It divides in single precision, which rounds some ratios up to the next scale. */
    float ratio = (float)(2 * (uint64_t)histogram->bin_count) / (float)range;
    return (uint32_t)(ratio * SCALE_ONE);
}

double cpu_time_slack(double sampled, double rate)
{
    return fmax(0.05 * sampled, 0.1 + 2 / rate);
}

void recording_free(Recording *recording)
{
    FOR_EACH (histogram, &recording->histograms)
        ARRAY_FREE(&histogram->bins);
    ARRAY_FREE(&recording->histograms);
    ARRAY_FREE(&recording->other_clocks);
    ARRAY_FREE(&recording->threads);
    ARRAY_FREE(&recording->traces);
    ARRAY_FREE(&recording->frames);
    ARRAY_FREE(&recording->arcs);
    ARRAY_FREE(&recording->blocks);
    ARRAY_FREE(&recording->mappings);
    diagnostics_free(&recording->diagnostics);
    arena_free(&recording->arena);
    *recording = (Recording){0};
}
