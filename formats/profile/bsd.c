/* One histogram, then arcs to the end of the file. The 4.4BSD header is that of FreeBSD, NetBSD,
 * OpenBSD, MinGW and Cygwin; the old one, with no version or rate, is that of 4.3BSD and Solaris.
 */
#include "formats/profile/bsd.h"

#include "base/numbers.h"
#include "formats/profile/reader.h"

BsdHeader bsd44_read_header(Cursor *cursor)
{
    BsdHeader header = {.low = cursor_word(cursor)};
    header.high = cursor_word(cursor);
    header.size = cursor_u32(cursor);
    header.version = cursor_u32(cursor);
    header.rate = cursor_u32(cursor);
    for (size_t i = 0; i < BSD44_SPARE_WORDS; i++)
        header.spare[i] = cursor_u32(cursor);
    return header;
}

bool bsd_read_histogram(Cursor *cursor, const BsdHeader *header, unsigned counter_size,
                        Recording *recording, Error *error)
{
    uint64_t size = header->size - cursor->offset, bin_count = size / counter_size;
    if (header->size < cursor->offset ||
        !histogram_is_possible(header->low, header->high, bin_count))
        return FAIL_DAMAGED(error, cursor->origin, "a histogram has an impossible range or size");
    if (!cursor_expect(cursor, size, 1))
        return accept_truncation(recording, cursor->origin, "a histogram", error);
    Histogram histogram = {.low = header->low,
                           .high = header->high,
                           .bin_count = (uint32_t)bin_count,
                           .rate = header->rate};
    add_histogram(recording, histogram, cursor_take(cursor, size), counter_size);
    return true;
}

static bool read_arcs(Cursor *cursor, Recording *recording, Error *error)
{
    size_t arc_size = 3 * cursor->word_size, count = cursor_left(cursor) / arc_size;
    ARRAY_RESERVE(&recording->arcs, count);
    for (size_t i = 0; i < count; i++) {
        Arc arc = {.from = cursor_word(cursor)};
        arc.to = cursor_word(cursor);
        arc.count = cursor_word(cursor);
        ARRAY_PUSH(&recording->arcs, arc);
    }
    /* After a crash, a file system may leave zeros where the rest should be. */
    while (recording->arcs.count &&
           !(ARRAY_LAST(&recording->arcs)->to | ARRAY_LAST(&recording->arcs)->count)) {
        recording->arcs.count--;
        cursor->offset -= arc_size;
    }
    recording->arc_records = recording->arcs.count;
    return !cursor_left(cursor) || accept_truncation(recording, cursor->offset, "an arc", error);
}

static unsigned site_rounding(const Recording *recording, const Target *hint)
{
    /* glibc writes no BSD files, so this is a sum of its profiles. */
    if (hint->system == SYSTEM_LINUX)
        return 2 * recording->target.word_size;
    /* FreeBSD rounds to the width of a bin, which on arm64 and sparc64 is 32. */
    if (hint->system == SYSTEM_FREEBSD && recording->histograms.count) {
        const Histogram *histogram = recording->histograms.items;
        uint64_t width = (histogram->high - histogram->low) / histogram->bin_count;
        if (width == 8 || width == 16 || width == 32)
            return (unsigned)width;
    }
    return 4;
}

static bool read_body(Cursor *cursor, const BsdHeader *header, unsigned counter_size,
                      const Target *hint, Recording *recording, Error *error)
{
    recording->target = (Target){.word_size = cursor->word_size, .big_endian = cursor->big_endian};
    recording->bounds = hint->system == SYSTEM_DARWIN ? BOUNDS_TEXT_SECTION : BOUNDS_ETEXT;
    recording->counts_calls = true;
    if (!bsd_read_histogram(cursor, header, counter_size, recording, error))
        return false;
    recording->site_rounding = site_rounding(recording, hint);
    return read_arcs(cursor, recording, error);
}

/* The version's place tells the width, and its bytes the order. */
static bool find_bsd44_layout(Bytes bytes, Cursor *cursor)
{
    for (unsigned word_size = 4; word_size <= 8; word_size += 4) {
        *cursor = cursor_over(bytes, false, word_size);
        cursor_skip(cursor, 2 * word_size + 4);
        if (match_magic(cursor, BSD44_VERSION)) {
            cursor_seek(cursor, 0);
            return true;
        }
    }
    return false;
}

/* The PSP's SDK has a 32-bit bin for each instruction. Halves of them would be bins of two bytes,
 * which no writer for MIPS has. */
static bool is_from_psp(const BsdHeader *header, const Target *hint)
{
    enum { HEADER_SIZE = 32 };
    return hint->machine == MACHINE_MIPS && hint->system == SYSTEM_UNKNOWN &&
           header->size % 4 == 0 && header->size - HEADER_SIZE - (header->high - header->low) <= 4;
}

/* FreeBSD's counter type: the width in bits, negative if signed. NetBSD and MinGW leave junk in
 * the same place. */
static int counter_type(const BsdHeader *header, const Target *hint)
{
    if (is_from_psp(header, hint))
        return 32;
    uint32_t type = header->spare[0], bits = SMALLER(type, 0 - type);
    bool may_be_junk = hint->system == SYSTEM_NETBSD || hint->system == SYSTEM_WINDOWS ||
                       header->spare[1] || header->spare[2];
    if ((may_be_junk && hint->system != SYSTEM_FREEBSD) ||
        (bits != 8 && bits != 16 && bits != 32 && bits != 64))
        return 16;
    return bits == type ? (int)bits : -(int)bits;
}

/* A high-resolution kernel profile subtracts its own overhead, and can overshoot. */
static void drop_negative_bins(Recording *recording, unsigned bits)
{
    FOR_EACH (histogram, &recording->histograms) {
        size_t kept = 0;
        FOR_EACH (bin, &histogram->bins)
            if (!(bin->count >> (bits - 1)))
                histogram->bins.items[kept++] = *bin;
        if (kept < histogram->bins.count)
            diagnose(&recording->diagnostics, DIAG_NEGATIVE_SAMPLES,
                     "negative counts were taken as zero in %zu of the histogram's bins",
                     histogram->bins.count - kept);
        histogram->bins.count = kept;
    }
}

/* Windows' long has 32 bits, so beside each count MinGW writes the same uninitialised padding. */
static bool counts_hold_padding(const Recording *recording, const Target *hint)
{
    if (hint->word_size || recording->target.big_endian)
        return hint->system == SYSTEM_WINDOWS;
    FOR_EACH (arc, &recording->arcs)
        if (arc->count >> 32 != recording->arcs.items->count >> 32)
            return false;
    return true;
}

static bool bsd44_read(Bytes bytes, const Target *hint, Recording *recording, Error *error)
{
    Cursor cursor;
    find_bsd44_layout(bytes, &cursor);
    BsdHeader header = bsd44_read_header(&cursor);
    int type = counter_type(&header, hint);
    if (!cursor_check(&cursor, "its header", error) ||
        !read_body(&cursor, &header, (unsigned)abs(type) / 8, hint, recording, error))
        return false;
    if (type < 0)
        drop_negative_bins(recording, (unsigned)-type);
    if (counts_hold_padding(recording, hint))
        FOR_EACH (arc, &recording->arcs)
            arc->count &= UINT32_MAX;
    /* Only OpenBSD's kernel says how many bytes of arcs there should be. */
    if (hint->system == SYSTEM_OPENBSD && !cursor_left(&cursor) &&
        header.spare[0] % (3 * cursor.word_size) == 0 && !header.spare[1] && !header.spare[2] &&
        header.spare[0] > bytes.size - header.size)
        return accept_truncation(recording, bytes.size, "an arc", error);
    return true;
}

static bool bsd44_recognise(Bytes bytes)
{
    Cursor cursor;
    return find_bsd44_layout(bytes, &cursor);
}

const ProfileFormat bsd44_format = {"bsd44", "a 4.4BSD gmon.out profile", bsd44_recognise,
                                    bsd44_read};

typedef struct {
    Cursor cursor; /* At the counters. */
    BsdHeader header;
    unsigned score; /* 0 if the bytes cannot have this layout. */
} OldLayout;

/* Whether at least half of the first few arcs begin in the histogram's range. */
static bool arcs_are_plausible(Cursor cursor, const BsdHeader *header)
{
    cursor_seek(&cursor, header->size);
    size_t count = SMALLER(cursor_left(&cursor) / (3 * cursor.word_size), (size_t)64), inside = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t from = cursor_word(&cursor), to = cursor_word(&cursor);
        inside += to && from >= header->low && from <= header->high;
        cursor_word(&cursor);
    }
    return 2 * inside >= count;
}

/* With 64-bit addresses, Solaris gives the size 8 bytes and GNU gprof 4. */
static OldLayout try_old_layout(Cursor cursor, unsigned size_bytes, const Target *hint)
{
    enum { WIDEST_BIN = 4096 };
    BsdHeader header = {.low = cursor_word(&cursor)};
    header.high = cursor_word(&cursor);
    header.size = cursor_unsigned(&cursor, size_bytes);
    OldLayout layout = {cursor, header, 0};
    if (cursor.failed || header.size <= cursor.offset || header.size > cursor.bytes.size ||
        header.size > UINT32_MAX || header.size % 2 || header.low % 2)
        return layout;
    uint64_t bin_count = (header.size - cursor.offset) / 2, range = header.high - header.low;
    if (!histogram_is_possible(header.low, header.high, bin_count) ||
        range / bin_count > WIDEST_BIN || !arcs_are_plausible(cursor, &header))
        return layout;
    bool is_hinted = hint->word_size == cursor.word_size && hint->big_endian == cursor.big_endian;
    bool is_solaris = hint->system == SYSTEM_SOLARIS;
    layout.score =
        1 + 4 * is_hinted + 2 * (range % bin_count == 0) + (is_solaris == (size_bytes == 8));
    return layout;
}

static OldLayout find_old_layout(Bytes bytes, const Target *hint)
{
    static const struct {
        unsigned word_size, size_bytes;
    } widths[] = {{4, 4}, {8, 4}, {8, 8}};
    OldLayout best = {0};
    for (size_t i = 0; i < 2 * LENGTH_OF(widths); i++) {
        Cursor cursor = cursor_over(bytes, i % 2, widths[i / 2].word_size);
        OldLayout layout = try_old_layout(cursor, widths[i / 2].size_bytes, hint);
        if (layout.score > best.score)
            best = layout;
    }
    return best;
}

/* As in GNU gprof, asking for the old format also admits the newer header. */
static bool bsd_old_read(Bytes bytes, const Target *hint, Recording *recording, Error *error)
{
    if (bsd44_recognise(bytes)) {
        recording->format = bsd44_format.name;
        return bsd44_read(bytes, hint, recording, error);
    }
    OldLayout layout = find_old_layout(bytes, hint);
    layout.header.rate = (uint32_t)assume_usual_rate(recording);
    return read_body(&layout.cursor, &layout.header, 2, hint, recording, error);
}

static bool bsd_old_recognise(Bytes bytes)
{
    return bsd44_recognise(bytes) || find_old_layout(bytes, &(Target){0}).score;
}

const ProfileFormat bsd_old_format = {"bsd-old", "an old BSD gmon.out profile", bsd_old_recognise,
                                      bsd_old_read};
