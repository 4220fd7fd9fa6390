#include "formats/profile/reader.h"

#include <inttypes.h>

#include "base/text.h"

void set_damage_error(Error *error, uint64_t offset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *damage = format_string_v(format, arguments);
    va_end(arguments);
    error_set(error,
              "damaged at offset %" PRIu64 ", where %s; copy it again, or run the program again",
              offset, damage);
}

bool histogram_is_possible(uint64_t low, uint64_t high, uint64_t bin_count)
{
    /* No bin is narrower than a byte, but writers round their tables up. */
    enum { SPARE_BINS = 16 };
    if (high <= low)
        return high == low && bin_count == 0;
    return bin_count <= SPARE_BINS || bin_count - SPARE_BINS <= high - low;
}

/* Advances `offset` over zeros, 8 bytes at a time. It may stop early near the end. */
static inline size_t skip_zero_words(Bytes bytes, size_t offset)
{
    uint64_t words[4];
    for (; bytes.size - offset >= sizeof words; offset += sizeof words) {
        memcpy(words, bytes.data + offset, sizeof words);
        if (words[0] | words[1] | words[2] | words[3]) {
            /* Counted without branches, which would be mispredicted. */
            size_t zeros = !words[0] + !(words[0] | words[1]) + !(words[0] | words[1] | words[2]);
            return offset + zeros * sizeof *words;
        }
    }
    return offset;
}

/* Inlined so that the usual counter size is a constant. */
static inline __attribute__((always_inline)) void read_bins(Histogram *histogram, Cursor counters,
                                                            unsigned size)
{
    size_t per_word = 8 / size;
    while (cursor_left(&counters) >= size) {
        counters.offset = skip_zero_words(counters.bytes, counters.offset);
        ARRAY_RESERVE(&histogram->bins, per_word);
        Bin *next = histogram->bins.items + histogram->bins.count;
        uint32_t index = (uint32_t)(counters.offset / size);
        for (size_t i = 0; i < per_word && cursor_left(&counters) >= size; i++) {
            *next = (Bin){index++, cursor_unsigned(&counters, size), false};
            next += next->count != 0;
        }
        histogram->bins.count = (size_t)(next - histogram->bins.items);
    }
}

void add_histogram(Recording *recording, Histogram histogram, Cursor counters,
                   unsigned counter_size)
{
    recording->histogram_records++;
    if (!histogram.bin_count)
        return;
    histogram.scale = histogram_glibc_scale(&histogram);
    if (counter_size == 2)
        read_bins(&histogram, counters, 2);
    else
        read_bins(&histogram, counters, counter_size);
    ARRAY_PUSH(&recording->histograms, histogram);
}

bool accept_truncation(Recording *recording, uint64_t offset, const char *what, Error *error)
{
    if (!recording->histograms.count && !recording->arcs.count && !recording->blocks.count &&
        !recording->traces.count)
        return FAIL(error,
                    "cut short in %s at offset %" PRIu64 ", before any whole record; "
                    "copy it again, or run the program again",
                    what, offset);
    diagnose(&recording->diagnostics, DIAG_TRUNCATED,
             "cut short in %s at offset %" PRIu64 "; that and whatever followed are lost, so the "
             "report may be incomplete",
             what, offset);
    return true;
}

double assume_usual_rate(Recording *recording)
{
    diagnose(&recording->diagnostics, DIAG_ASSUMED_RATE,
             "this format does not store its sampling rate; times assume the usual %d a second",
             USUAL_RATE);
    return USUAL_RATE;
}

bool add_mapping(Recording *recording, Mapping mapping, Error *error)
{
    if (recording->mappings.count == MAPPING_LIMIT)
        return FAIL(error, "it lists more modules than the limit of %d", MAPPING_LIMIT);
    mapping.path = arena_string(&recording->arena, mapping.path);
    ARRAY_PUSH(&recording->mappings, mapping);
    return true;
}

static bool may_be_program(const char *path)
{
    const char *name = path_base(path);
    return path[0] != '[' && !text_starts_with(name, "memfd:") && !text_ends_with(name, ".so") &&
           !strstr(name, ".so.") && !text_ends_with(name, ".dylib");
}

void mark_program_by_name(Recording *recording)
{
    const char *program = NULL;
    FOR_EACH (mapping, &recording->mappings) {
        if (!may_be_program(mapping->path))
            continue;
        if (program && !text_equal(program, mapping->path))
            return;
        program = mapping->path;
    }
    FOR_EACH (mapping, &recording->mappings)
        mapping->is_program = may_be_program(mapping->path);
}

bool match_magic(Cursor *cursor, uint32_t magic)
{
    Cursor after = *cursor;
    uint32_t value = cursor_u32(&after);
    if (value != magic && value != __builtin_bswap32(magic))
        return false;
    after.big_endian ^= value != magic;
    *cursor = after;
    return true;
}

bool bytes_are_zero(Bytes bytes)
{
    for (size_t at = skip_zero_words(bytes, 0); at < bytes.size; at++)
        if (bytes.data[at])
            return false;
    return true;
}
