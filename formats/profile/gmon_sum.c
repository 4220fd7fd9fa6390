#include "formats/profile/gmon_sum.h"

#include <inttypes.h>
#include <math.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"
#include "formats/profile/bsd.h"
#include "formats/profile/gnu.h"
#include "formats/profile/reader.h"

#define ADVICE "; use --format=json -o FILE to merge instead"
#define CANNOT_HOLD(error, what) FAIL(error, "gmon.sum cannot hold " what ADVICE)

/* Repeated records could otherwise fill a disk. */
#define SIZE_LIMIT (UINT64_C(1) << 31)

static void tally_add(Tally *tally, uint64_t first, uint64_t second, uint64_t count)
{
    size_t at = tally->next;
    const PairEntry *keys = tally->keys.entries.items;
    if (at >= tally->counts.count || keys[at].first != first || keys[at].second != second) {
        uint32_t *slot = pair_map_slot(&tally->keys, first, second);
        if (*slot == NO_INDEX) {
            *slot = (uint32_t)tally->counts.count;
            ARRAY_PUSH(&tally->counts, 0);
        }
        at = *slot;
    }
    tally->counts.items[at] = saturating_add(tally->counts.items[at], count);
    tally->next = at + 1;
}

static void tally_free(Tally *tally)
{
    pair_map_free(&tally->keys);
    ARRAY_FREE(&tally->counts);
}

static const Mapping *library_at(const Recording *recording, uint64_t address, uint32_t named)
{
    if (named != ANY_MAPPING)
        return recording->mappings.items[named - 1].is_program
                   ? NULL
                   : &recording->mappings.items[named - 1];
    /* Most addresses are in the executable's histogram, and need no search. */
    const Histogram *first = recording->histograms.items;
    if (recording->bounds != BOUNDS_FREE && recording->histograms.count && address >= first->low &&
        address < first->high)
        return NULL;
    FOR_EACH (mapping, &recording->mappings)
        if (!mapping->is_program && address >= mapping->start && address < mapping->end)
            return mapping;
    return NULL;
}

static bool refuse_library(const Mapping *library, Error *error)
{
    return FAIL(error, "gmon.sum cannot hold the samples or calls in a library, here %s" ADVICE,
                library->path);
}

/* In GNU gprof's unit of two bytes. */
static double bin_width(const Histogram *histogram)
{
    return (double)(histogram->high - histogram->low) / 2 / histogram->bin_count;
}

static bool check_histogram(const GmonSum *sum, const Recording *recording,
                            const Histogram *histogram, Error *error)
{
    if (histogram->scale != histogram_glibc_scale(histogram))
        return CANNOT_HOLD(error, "the scale of this histogram");
    if (histogram->rate != floor(histogram->rate) || histogram->rate > UINT32_MAX)
        return FAIL(error, "gmon.sum cannot hold a rate of %g" ADVICE, histogram->rate);
    if (!sum->histograms.count)
        return true;
    const Histogram *first = &sum->histograms.items->shape;
    if (text_compare(sum->unit, recording->unit) != 0)
        return FAIL(error, "gmon.sum cannot hold both %s and %s" ADVICE,
                    sum->unit ? sum->unit : "seconds",
                    recording->unit ? recording->unit : "seconds");
    if (histogram->rate != first->rate)
        return FAIL(error, "gmon.sum cannot hold different rates, here %.0f and %.0f" ADVICE,
                    first->rate, histogram->rate);
    if (fabs(bin_width(histogram) - bin_width(first)) > 1e-6)
        return FAIL(
            error, "gmon.sum cannot hold bins of different widths, here %.7g and %.7g bytes" ADVICE,
            2 * bin_width(first), 2 * bin_width(histogram));
    return true;
}

static bool sum_histogram(GmonSum *sum, const Recording *recording, const Histogram *histogram,
                          Error *error)
{
    const Mapping *library = library_at(recording, histogram->low, ANY_MAPPING);
    if (library)
        return !histogram->bins.count || refuse_library(library, error);
    if (!check_histogram(sum, recording, histogram, error))
        return false;
    if (!sum->histograms.count) {
        sum->unit = recording->unit ? copy_string(recording->unit) : NULL;
        sum->unit_letter = recording->unit_letter;
    }
    uint32_t *slot = pair_map_slot(&sum->ranges, histogram->low, histogram->high);
    if (*slot == NO_INDEX) {
        *slot = (uint32_t)sum->histograms.count;
        Histogram shape = {.low = histogram->low,
                           .high = histogram->high,
                           .bin_count = histogram->bin_count,
                           .rate = histogram->rate};
        ARRAY_PUSH(&sum->histograms,
                   (SummedHistogram){shape, allocate(shape.bin_count, sizeof(uint64_t)), 0});
    }
    SummedHistogram *total = &sum->histograms.items[*slot];
    if (total->shape.bin_count != histogram->bin_count)
        return CANNOT_HOLD(error, "bins of different widths");
    FOR_EACH (bin, &histogram->bins) {
        total->counts[bin->index] = saturating_add(total->counts[bin->index], bin->count);
        total->largest = LARGER(total->largest, total->counts[bin->index]);
    }
    return true;
}

static bool sum_arcs(GmonSum *sum, const Recording *recording, Error *error)
{
    FOR_EACH (arc, &recording->arcs) {
        /* Only libanyprof-gmon has a way to store such a call. */
        if (arc->from == OUTSIDE_CALLER && !recording->has_exact_counts)
            return CANNOT_HOLD(error, "calls from outside the profiled module");
        if (recording->mappings.count) {
            const Mapping *library = library_at(recording, arc->from, arc->from_mapping);
            if (library || (library = library_at(recording, arc->to, arc->to_mapping)))
                return refuse_library(library, error);
        }
        tally_add(&sum->arcs, arc->from, arc->to, arc->count);
    }
    return true;
}

static void sum_header(GmonSum *sum, const Recording *recording)
{
    Bytes id = recording->build_id_start;
    if (!sum->has_inputs && id.size == sizeof sum->build_id_start)
        memcpy(sum->build_id_start, id.data, id.size);
    else if (!bytes_equal(id, (Bytes){sum->build_id_start, sizeof sum->build_id_start}))
        memset(sum->build_id_start, 0, sizeof sum->build_id_start);
    sum->has_exact_counts =
        recording->has_exact_counts && (sum->has_exact_counts || !sum->has_inputs);
    sum->has_inputs = true;
}

bool gmon_sum_add(GmonSum *sum, const Recording *recording, Error *error)
{
    if (recording->traces.count)
        return recording->has_stacks ? CANNOT_HOLD(error, "call stacks")
                                     : CANNOT_HOLD(error, "samples that are not in a histogram");
    if (!sum->target.word_size)
        sum->target = recording->target;
    if (recording->target.word_size && (sum->target.word_size != recording->target.word_size ||
                                        sum->target.big_endian != recording->target.big_endian))
        return CANNOT_HOLD(error, "profiles of different address widths or byte orders");
    sum_header(sum, recording);
    sum->fields_read += recording->arcs.count + recording->blocks.count;
    FOR_EACH (histogram, &recording->histograms) {
        sum->fields_read += histogram->bin_count;
        if (!sum_histogram(sum, recording, histogram, error))
            return false;
    }
    FOR_EACH (block, &recording->blocks)
        tally_add(&sum->blocks, block->address, 0, block->count);
    return sum_arcs(sum, recording, error);
}

void gmon_sum_free(GmonSum *sum)
{
    FOR_EACH (histogram, &sum->histograms)
        free(histogram->counts);
    ARRAY_FREE(&sum->histograms);
    pair_map_free(&sum->ranges);
    tally_free(&sum->arcs);
    tally_free(&sum->blocks);
    free(sum->unit);
    *sum = (GmonSum){0};
}

typedef struct {
    const GmonSum *sum;
    Output *out;
    unsigned word_size;
} Writer;

static void put_number(const Writer *writer, uint64_t value, unsigned size)
{
    char *bytes = output_room(writer->out, size);
    for (unsigned i = 0; i < size; i++)
        bytes[writer->sum->target.big_endian ? size - 1 - i : i] = (char)(value >> 8 * i);
    writer->out->length += size;
}

/* Any count takes one record, even 0. */
static uint64_t records_for(uint64_t count, uint64_t most)
{
    return count ? (count - 1) / most + 1 : 1;
}

/* What record number `record` holds of `count`. */
static uint64_t share_of(uint64_t count, uint64_t record, uint64_t most)
{
    return count > record * most ? SMALLER(count - record * most, most) : 0;
}

static uint64_t tally_records(const Tally *tally)
{
    uint64_t records = 0;
    FOR_EACH (count, &tally->counts)
        records = saturating_add(records, records_for(*count, UINT32_MAX));
    return records;
}

static void put_range(const Writer *writer, const Histogram *shape)
{
    put_number(writer, shape->low, writer->word_size);
    put_number(writer, shape->high, writer->word_size);
}

static void put_counters(const Writer *writer, const SummedHistogram *histogram, uint64_t record)
{
    for (uint32_t i = 0; i < histogram->shape.bin_count; i++)
        put_number(writer, share_of(histogram->counts[i], record, UINT16_MAX), 2);
}

/* A BSD count has a whole word, but gets no more than 32 bits, which is all that MinGW's has. */
static void put_arcs(const Writer *writer, bool is_gnu)
{
    const Tally *arcs = &writer->sum->arcs;
    FOR_EACH (key, &arcs->keys.entries) {
        uint64_t count = arcs->counts.items[key->value];
        for (uint64_t record = 0; record < records_for(count, UINT32_MAX); record++) {
            if (is_gnu)
                put_char(writer->out, GNU_TAG_ARC);
            put_number(writer, key->first, writer->word_size);
            put_number(writer, key->second, writer->word_size);
            put_number(writer, share_of(count, record, UINT32_MAX), is_gnu ? 4 : writer->word_size);
        }
    }
}

static void put_blocks(const Writer *writer)
{
    const Tally *blocks = &writer->sum->blocks;
    put_char(writer->out, GNU_TAG_BLOCKS);
    put_number(writer, tally_records(blocks), 4);
    FOR_EACH (key, &blocks->keys.entries) {
        uint64_t count = blocks->counts.items[key->value];
        for (uint64_t record = 0; record < records_for(count, UINT32_MAX); record++) {
            put_number(writer, key->first, writer->word_size);
            put_number(writer, share_of(count, record, UINT32_MAX), writer->word_size);
        }
    }
}

static void put_gnu(const Writer *writer)
{
    const GmonSum *sum = writer->sum;
    const char *unit = sum->unit ? sum->unit : "seconds";
    size_t unit_length = strnlen(unit, GNU_UNIT_SIZE);
    put_text(writer->out, GNU_MAGIC);
    put_number(writer, GNU_VERSION, 4);
    put_bytes(writer->out, sum->has_exact_counts ? GMON_MARK : "\0\0\0", GMON_MARK_SIZE);
    put_bytes(writer->out, sum->build_id_start, sizeof sum->build_id_start);
    FOR_EACH (histogram, &sum->histograms) {
        for (uint64_t record = 0; record < records_for(histogram->largest, UINT16_MAX); record++) {
            put_char(writer->out, GNU_TAG_HISTOGRAM);
            put_range(writer, &histogram->shape);
            put_number(writer, histogram->shape.bin_count, 4);
            put_number(writer, (uint64_t)histogram->shape.rate, 4);
            put_bytes(writer->out, unit, unit_length);
            put_repeated(writer->out, 0, GNU_UNIT_SIZE - unit_length);
            put_char(writer->out, (char)(sum->unit ? sum->unit_letter : 's'));
            put_counters(writer, histogram, record);
        }
    }
    put_arcs(writer, true);
    if (sum->blocks.counts.count)
        put_blocks(writer);
}

static void put_bsd(const Writer *writer, bool wants_old_header)
{
    const SummedHistogram *histogram = writer->sum->histograms.items;
    /* As in GNU gprof, a rate that the old header would lose brings the newer one. */
    bool is_old = wants_old_header && histogram->shape.rate == USUAL_RATE;
    unsigned header_size = 2 * writer->word_size + 4 * (is_old ? 1 : 3 + BSD44_SPARE_WORDS);
    put_range(writer, &histogram->shape);
    put_number(writer, header_size + 2 * (uint64_t)histogram->shape.bin_count, 4);
    if (!is_old) {
        put_number(writer, BSD44_VERSION, 4);
        put_number(writer, (uint64_t)histogram->shape.rate, 4);
        put_repeated(writer->out, 0, 4 * (size_t)BSD44_SPARE_WORDS);
    }
    put_counters(writer, histogram, 0);
    put_arcs(writer, false);
}

static int compare_ranges(uint32_t a, uint32_t b, const void *context)
{
    const SummedHistogram *histograms = context;
    return COMPARE(histograms[a].shape.low, histograms[b].shape.low);
}

static bool check_overlap(const GmonSum *sum, Error *error)
{
    const SummedHistogram *histograms = sum->histograms.items;
    AUTO_FREE uint32_t *order = sorted_order(sum->histograms.count, compare_ranges, histograms);
    for (size_t i = 1; i < sum->histograms.count; i++) {
        const Histogram *a = &histograms[order[i - 1]].shape, *b = &histograms[order[i]].shape;
        if (b->low < a->high)
            return FAIL(error,
                        "gmon.sum cannot hold overlapping histograms, here 0x%" PRIx64 "-0x%" PRIx64
                        " and 0x%" PRIx64 "-0x%" PRIx64 ADVICE,
                        a->low, a->high, b->low, b->high);
    }
    return true;
}

static bool check_size(const GmonSum *sum, Error *error)
{
    enum { LARGEST_ARC = 24, LARGEST_HISTOGRAM_HEADER = 41 };
    uint64_t size = saturating_multiply(
        saturating_add(tally_records(&sum->arcs), tally_records(&sum->blocks)), LARGEST_ARC);
    FOR_EACH (histogram, &sum->histograms) {
        /* GNU gprof adds the records of a bin in an int. */
        if (histogram->largest > INT32_MAX)
            return CANNOT_HOLD(error, "more than 2147483647 samples in one bin");
        size = saturating_add(
            size, records_for(histogram->largest, UINT16_MAX) *
                      (LARGEST_HISTOGRAM_HEADER + 2 * (uint64_t)histogram->shape.bin_count));
    }
    /* Only wide counters can make a sum larger than its inputs. */
    enum { ALWAYS_ALLOWED = 16 << 20, BYTES_PER_FIELD = 256 };
    if (size > ALWAYS_ALLOWED + BYTES_PER_FIELD * sum->fields_read)
        return CANNOT_HOLD(error, "these counts without being far larger than its inputs");
    return size <= SIZE_LIMIT || CANNOT_HOLD(error, "these counts in less than 2 GiB");
}

static bool check_bsd(const GmonSum *sum, Error *error)
{
    const char *what = NULL;
    if (sum->histograms.count != 1)
        what = sum->histograms.count ? "several histograms" : "a profile with no histogram";
    else if (sum->histograms.items->largest > UINT16_MAX)
        what = "more than 65535 samples in one bin";
    else if (sum->unit)
        what = "a unit other than seconds";
    else if (sum->blocks.counts.count)
        what = "basic-block counts";
    return !what || FAIL(error,
                         "a BSD gmon.sum cannot hold %s; leave out --file-format, or use "
                         "--format=json -o FILE",
                         what);
}

bool gmon_sum_write(const GmonSum *sum, const char *format_name, Output *out, Error *error)
{
    const ProfileFormat *format = format_name ? profile_format_named(format_name) : &gnu_format;
    if (format != &gnu_format && format != &bsd44_format && format != &bsd_old_format)
        return FAIL(error, "gmon.sum cannot be written in the %s format; leave out --file-format",
                    format_name);
    if (!check_overlap(sum, error) || !check_size(sum, error) ||
        (format != &gnu_format && !check_bsd(sum, error)))
        return false;
    Writer writer = {sum, out, sum->target.word_size};
    if (format == &gnu_format)
        put_gnu(&writer);
    else
        put_bsd(&writer, format == &bsd_old_format);
    return true;
}
