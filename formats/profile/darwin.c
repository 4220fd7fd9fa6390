/* The gmon.out of Mac OS X: a magic number, then records that each give their type and length.
 * There is a histogram for the executable and then one for each library in the image list. */
#include <inttypes.h>

#include "formats/profile/bsd.h"
#include "formats/profile/reader.h"

#define MAGIC_32 UINT32_C(0xbeefbabe)
#define MAGIC_64 UINT32_C(0xbeefbabf)

enum { HISTOGRAM = 1, ARCS, ORDERED_ARCS, IMAGE_SLIDES, IMAGE_ADDRESSES };

static bool open_file(Bytes bytes, Cursor *cursor)
{
    *cursor = cursor_over(bytes, false, 4);
    if (match_magic(cursor, MAGIC_32))
        return true;
    cursor->word_size = 8;
    return match_magic(cursor, MAGIC_64);
}

static bool read_histogram(Cursor *record, Recording *recording, Error *error)
{
    BsdHeader header = bsd44_read_header(record);
    if (header.size == record->bytes.size && header.version != BSD44_VERSION)
        return FAIL(error,
                    "its histogram at offset %" PRIu64 " has no version, as on NeXTSTEP, "
                    "whose profiles cannot be read",
                    record->origin);
    if (record->failed || header.size != record->bytes.size)
        return FAIL_DAMAGED(error, record->origin, "a histogram's size is not its record's");
    return bsd_read_histogram(record, &header, 2, recording, error);
}

/* Reads the whole arcs, and leaves the cursor after them. */
static void read_arcs(Cursor *record, uint32_t type, Recording *recording)
{
    /* The order of first use, or else padding. */
    size_t extra = type == ORDERED_ARCS || record->word_size == 8 ? 4 : 0;
    size_t count = cursor_left(record) / (2 * record->word_size + 4 + extra);
    ARRAY_RESERVE(&recording->arcs, count);
    for (size_t i = 0; i < count; i++) {
        Arc arc = {.from = cursor_word(record)};
        arc.to = cursor_word(record);
        arc.count = cursor_u32(record);
        cursor_skip(record, extra);
        ARRAY_PUSH(&recording->arcs, arc);
    }
    recording->arc_records += count;
}

static bool read_images(Cursor *record, uint32_t type, Recording *recording, Error *error)
{
    for (uint32_t count = cursor_u32(record); count && !record->failed; count--) {
        Mapping mapping = {.placement = type == IMAGE_SLIDES ? PLACED_BY_SLIDE : PLACED_BY_BASE,
                           .anchor = cursor_word(record)};
        /* A library that was moved down has a negative slide. */
        if (type == IMAGE_SLIDES && record->word_size == 4 && mapping.anchor >> 31)
            mapping.anchor |= ~(uint64_t)UINT32_MAX;
        mapping.path = cursor_string(record);
        if (!record->failed && !add_mapping(recording, mapping, error))
            return false;
    }
    return !record->failed ||
           FAIL_DAMAGED(error, cursor_position(record), "the image list overruns its record");
}

static bool read_record(Cursor *record, uint32_t type, Recording *recording, Error *error)
{
    if (type == HISTOGRAM)
        return read_histogram(record, recording, error);
    if (type == IMAGE_SLIDES || type == IMAGE_ADDRESSES)
        return read_images(record, type, recording, error);
    read_arcs(record, type, recording);
    return !cursor_left(record) ||
           FAIL_DAMAGED(error, cursor_position(record), "a record ends in the middle of an arc");
}

static bool read_records(Cursor *cursor, Recording *recording, Error *error)
{
    while (cursor_left(cursor)) {
        size_t start = cursor->offset;
        uint32_t type = cursor_u32(cursor), size = cursor_u32(cursor);
        if (cursor->failed)
            return accept_truncation(recording, start, "a record", error);
        if (!type &&
            bytes_are_zero((Bytes){cursor->bytes.data + start, cursor->bytes.size - start}))
            return accept_truncation(recording, start, "a run of zeros", error);
        if (type < HISTOGRAM || type > IMAGE_ADDRESSES)
            return FAIL_DAMAGED(error, start, "no record has the type %" PRIu32, type);
        if (size > cursor_left(cursor)) {
            if (type != ARCS && type != ORDERED_ARCS)
                return accept_truncation(
                    recording, start, type == HISTOGRAM ? "a histogram" : "the image list", error);
            read_arcs(cursor, type, recording);
            return accept_truncation(recording, cursor->offset, "an arc", error);
        }
        Cursor record = cursor_take(cursor, size);
        if (!read_record(&record, type, recording, error))
            return false;
    }
    return true;
}

/* The image whose header is the nearest below the histogram, with no executable in between. */
static Mapping *image_below(const Recording *recording, const Histogram *histogram)
{
    Mapping *nearest = NULL;
    FOR_EACH (mapping, &recording->mappings)
        if (mapping->anchor <= histogram->low && (!nearest || mapping->anchor > nearest->anchor))
            nearest = mapping;
    uint64_t program = recording->histograms.items->low;
    return nearest && (program < nearest->anchor || program > histogram->low) ? nearest : NULL;
}

/* The list gives no extents, so each image takes that of its histogram. */
static void find_image_extents(Recording *recording)
{
    PairMap seen = {0};
    AUTO_ARRAY ARRAY(const Histogram *) ranges = {0};
    FOR_EACH (histogram, &recording->histograms) {
        uint32_t *slot = pair_map_slot(&seen, histogram->low, histogram->high);
        if (*slot == NO_INDEX && histogram != recording->histograms.items &&
            ranges.count <= MAPPING_LIMIT)
            ARRAY_PUSH(&ranges, histogram);
        *slot = 0;
    }
    pair_map_free(&seen);

    /* Slides say nothing of addresses, which leaves only the order to go by. */
    size_t image_count = recording->mappings.count;
    bool is_in_order =
        ranges.count == image_count ||
        (ranges.count < image_count && diagnostics_find(&recording->diagnostics, DIAG_TRUNCATED));
    for (size_t i = 0; i < ranges.count && image_count; i++) {
        Mapping *image = NULL;
        if (recording->mappings.items->placement == PLACED_BY_BASE)
            image = image_below(recording, ranges.items[i]);
        else if (is_in_order)
            image = &recording->mappings.items[i];
        if (image && (!image->end || ranges.items[i]->low < image->start)) {
            image->start = ranges.items[i]->low;
            image->end = ranges.items[i]->high;
        }
    }
}

static bool darwin_read(Bytes bytes, const Target *hint, Recording *recording, Error *error)
{
    (void)hint;
    Cursor cursor;
    open_file(bytes, &cursor);
    recording->target = (Target){
        .word_size = cursor.word_size, .big_endian = cursor.big_endian, .system = SYSTEM_DARWIN};
    recording->bounds = BOUNDS_TEXT_SECTION;
    recording->counts_calls = true;
    recording->site_rounding = 4;
    recording->arcs_may_be_exchanged = cursor.word_size == 8 && !cursor.big_endian;
    if (!cursor_left(&cursor))
        return accept_truncation(recording, cursor.offset, "a record", error);
    if (!read_records(&cursor, recording, error))
        return false;
    find_image_extents(recording);
    return true;
}

static bool darwin_recognise(Bytes bytes)
{
    Cursor cursor;
    return open_file(bytes, &cursor);
}

const ProfileFormat darwin_format = {"darwin", "a Darwin gmon.out profile", darwin_recognise,
                                     darwin_read};
