/* What glibc's dynamic linker writes for one library under LD_PROFILE: GNU's header with 32-bit
 * tags, a histogram, and a table of arcs whose addresses count from the histogram's start. */
#include "base/numbers.h"
#include "formats/profile/gnu.h"
#include "formats/profile/reader.h"

enum { BIN_WIDTH = 4 };

static bool open_file(Bytes bytes, Cursor *cursor)
{
    *cursor = cursor_over(bytes, false, 0);
    cursor_skip(cursor, 4);
    return bytes_start_with(bytes, GNU_MAGIC, 4) && match_magic(cursor, LD_PROFILE_VERSION);
}

/* Leaves the cursor at the counters, with the width in which the bins fit the range. */
static bool read_header(Cursor *cursor, Histogram *histogram, Error *error)
{
    cursor_seek(cursor, GNU_HEADER_SIZE);
    uint32_t tag = cursor_u32(cursor);
    Cursor start = *cursor;
    for (start.word_size = 4; start.word_size <= 8; start.word_size += 4) {
        *cursor = start;
        *histogram = gnu_read_histogram_header(cursor).histogram;
        if (!cursor_check(cursor, "its header", error))
            return false;
        if (tag == GNU_TAG_HISTOGRAM && histogram->low < histogram->high &&
            histogram->high - histogram->low == BIN_WIDTH * (uint64_t)histogram->bin_count)
            return true;
    }
    return FAIL_DAMAGED(error, GNU_HEADER_SIZE, "a histogram has an impossible range");
}

static bool read_arcs(Cursor *cursor, uint64_t low, Recording *recording, Error *error)
{
    size_t start = cursor->offset;
    uint32_t tag = cursor_u32(cursor), used = cursor_u32(cursor);
    if (cursor->failed)
        return accept_truncation(recording, start, "the table of arcs", error);
    if (tag != GNU_TAG_ARC)
        return FAIL_DAMAGED(error, start, "the table of arcs should begin");

    size_t count = SMALLER(used, cursor_left(cursor) / (2 * cursor->word_size + 4));
    for (size_t i = 0; i < count; i++) {
        uint64_t from = cursor_word(cursor), to = cursor_word(cursor);
        Arc arc = {.from = from ? low + from : OUTSIDE_CALLER,
                   .to = low + to,
                   .count = cursor_u32(cursor)};
        if (arc.count)
            ARRAY_PUSH(&recording->arcs, arc);
    }
    recording->arc_records = recording->arcs.count;
    /* When its table is full, the writer goes on counting arcs that it does not store. */
    if (recording->arcs.count < count)
        diagnose(&recording->diagnostics, DIAG_ARCS_LOST,
                 "the dynamic linker's table of arcs filled up, so some calls are missing; "
                 "delete the file and profile a shorter run");
    else if (count < used)
        return accept_truncation(recording, cursor->offset, "an arc", error);
    return true;
}

static bool ld_profile_read(Bytes bytes, const Target *hint, Recording *recording, Error *error)
{
    (void)hint;
    Cursor cursor;
    Histogram histogram;
    open_file(bytes, &cursor);
    if (!read_header(&cursor, &histogram, error))
        return false;
    recording->target = (Target){
        .word_size = cursor.word_size, .big_endian = cursor.big_endian, .system = SYSTEM_LINUX};
    recording->version = LD_PROFILE_VERSION;
    recording->bounds = BOUNDS_TEXT_PAGES;
    recording->counts_calls = recording->arcs_at_entries = true;
    Cursor counters = cursor_take(&cursor, 2 * (uint64_t)histogram.bin_count);
    if (counters.failed)
        return accept_truncation(recording, GNU_HEADER_SIZE, "a histogram", error);
    add_histogram(recording, histogram, counters, 2);
    return read_arcs(&cursor, histogram.low, recording, error);
}

static bool ld_profile_recognise(Bytes bytes)
{
    Cursor cursor;
    return open_file(bytes, &cursor);
}

const ProfileFormat ld_profile_format = {"ld-profile", "a glibc LD_PROFILE profile",
                                         ld_profile_recognise, ld_profile_read};
