/* GNU gmon.out: a header, then tagged records in any order. The file does not state the width of
 * its addresses, so its structure is surveyed in each width before it is read. */
#include "formats/profile/gnu.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/profile/reader.h"
#include "runtime/gmon/layout.h"

/* From the least to the most believable. */
typedef enum { END_BAD_TAG, END_BAD_RANGE, END_OLD_BLOCKS, END_CUT, END_WHOLE } Ending;

typedef struct {
    Cursor cursor;                     /* At the first record. */
    size_t end;                        /* Of the last whole record. */
    size_t arc_count, histogram_count; /* Whole ones, and histograms only if they have bins. */
    Ending ending;
} Survey;

GnuHistogramHeader gnu_read_histogram_header(Cursor *cursor)
{
    GnuHistogramHeader header = {0};
    header.histogram.low = cursor_word(cursor);
    header.histogram.high = cursor_word(cursor);
    header.histogram.bin_count = cursor_u32(cursor);
    header.histogram.rate = cursor_u32(cursor);
    Bytes unit = cursor_bytes(cursor, GNU_UNIT_SIZE);
    if (unit.size)
        memcpy(header.unit, unit.data, unit.size);
    header.unit_letter = (char)cursor_u8(cursor);
    return header;
}

static Ending skip_histogram(Cursor *cursor, Survey *survey)
{
    Histogram histogram = gnu_read_histogram_header(cursor).histogram;
    if (cursor->failed)
        return END_CUT;
    if (!histogram_is_possible(histogram.low, histogram.high, histogram.bin_count))
        return END_BAD_RANGE;
    cursor_skip(cursor, 2 * (uint64_t)histogram.bin_count);
    survey->histogram_count += histogram.bin_count && !cursor->failed;
    return cursor->failed ? END_CUT : END_WHOLE;
}

static Survey survey_records(Cursor cursor, uint32_t version)
{
    Survey survey = {.cursor = cursor, .end = cursor.offset, .ending = END_WHOLE};
    while (cursor_left(&cursor) && survey.ending == END_WHOLE) {
        Bytes rest = {cursor.bytes.data + cursor.offset, cursor_left(&cursor)};
        uint8_t tag = cursor_u8(&cursor);
        if (tag == GNU_TAG_ARC) {
            cursor_skip(&cursor, 2 * cursor.word_size + 4);
            survey.arc_count += !cursor.failed;
        } else if (tag == GNU_TAG_HISTOGRAM) {
            /* After a crash, a file system may leave zeros where the rest should be. */
            survey.ending = bytes_are_zero(rest) ? END_CUT : skip_histogram(&cursor, &survey);
        } else if (tag == GNU_TAG_BLOCKS && version) {
            cursor_skip(&cursor, (uint64_t)cursor_u32(&cursor) * 2 * cursor.word_size);
        } else {
            survey.ending = tag == GNU_TAG_BLOCKS ? END_OLD_BLOCKS : END_BAD_TAG;
        }
        if (cursor.failed)
            survey.ending = END_CUT;
        if (survey.ending == END_WHOLE)
            survey.end = cursor.offset;
    }
    return survey;
}

static bool is_more_believable(const Survey *a, const Survey *b)
{
    /* The wrong width can pass for one record, but seldom for many. */
    size_t a_records = a->arc_count + a->histogram_count,
           b_records = b->arc_count + b->histogram_count;
    if (a->ending != END_WHOLE && (a_records || b_records))
        return a_records > b_records;
    return a->ending > b->ending;
}

/* Tries the hinted layout first. Only version 0 leaves the byte order open. */
static Survey find_layout(Cursor cursor, uint32_t version, const Target *hint)
{
    cursor.word_size = hint->word_size ? hint->word_size : 8;
    Survey best = survey_records(cursor, version);
    for (unsigned trial = 1; trial < (version ? 2 : 4) && best.ending != END_WHOLE; trial++) {
        Cursor other = cursor;
        other.word_size = trial & 1 ? 12 - cursor.word_size : cursor.word_size;
        other.big_endian = cursor.big_endian != (trial >= 2);
        Survey survey = survey_records(other, version);
        if (is_more_believable(&survey, &best))
            best = survey;
    }
    return best;
}

static bool read_histogram(Cursor *cursor, Recording *recording, Error *error)
{
    uint64_t offset = cursor_position(cursor) - 1;
    GnuHistogramHeader header = gnu_read_histogram_header(cursor);
    const char *unit = NULL;
    if (header.unit[0] && !text_equal(header.unit, "seconds"))
        unit = text_printable(&recording->arena, arena_string(&recording->arena, header.unit));
    if (recording->histogram_records && text_compare(unit, recording->unit) != 0)
        return FAIL(error,
                    "its histogram at offset %" PRIu64 " counts %s and an earlier one %s, which "
                    "cannot be added; write them to separate files",
                    offset, unit ? unit : "seconds", recording->unit ? recording->unit : "seconds");
    recording->unit = unit;
    if (unit)
        recording->unit_letter =
            (char)(header.unit_letter >= ' ' && header.unit_letter <= '~' ? header.unit_letter
                                                                          : '?');
    add_histogram(recording, header.histogram,
                  cursor_take(cursor, 2 * (uint64_t)header.histogram.bin_count), 2);
    return true;
}

static void read_blocks(Cursor *cursor, Recording *recording)
{
    uint32_t count = cursor_u32(cursor);
    ARRAY_RESERVE(&recording->blocks, count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t address = cursor_word(cursor);
        ARRAY_PUSH(&recording->blocks, (BlockCount){address, cursor_word(cursor)});
    }
    recording->block_records++;
}

/* Reads those that follow one another, and returns where they end. The cursor is a copy, so that
 * it can stay in registers. */
static size_t read_arcs(Cursor cursor, size_t end, Recording *recording)
{
    Arc *next = recording->arcs.items + recording->arcs.count;
    while (cursor.offset < end && cursor.bytes.data[cursor.offset] == GNU_TAG_ARC) {
        cursor.offset++;
        uint64_t from = cursor_word(&cursor), to = cursor_word(&cursor);
        *next++ = (Arc){.from = from, .to = to, .count = cursor_u32(&cursor)};
    }
    recording->arcs.count = (size_t)(next - recording->arcs.items);
    return cursor.offset;
}

/* The survey has checked every size up to its end. */
static bool read_records(const Survey *survey, Recording *recording, Error *error)
{
    Cursor cursor = survey->cursor;
    ARRAY_RESERVE(&recording->arcs, survey->arc_count);
    while (cursor.offset < survey->end) {
        uint8_t tag = cursor_u8(&cursor);
        if (tag == GNU_TAG_ARC) {
            cursor.offset--;
            cursor.offset = read_arcs(cursor, survey->end, recording);
        } else if (tag == GNU_TAG_BLOCKS) {
            read_blocks(&cursor, recording);
        } else if (!read_histogram(&cursor, recording, error)) {
            return false;
        }
    }
    recording->arc_records = recording->arcs.count;
    return true;
}

static bool check_ending(const Survey *survey, Recording *recording, Error *error)
{
    static const char *const records[] = {"a histogram", "an arc", "a basic-block record"};
    if (survey->ending == END_WHOLE)
        return true;
    Bytes rest = {survey->cursor.bytes.data + survey->end, survey->cursor.bytes.size - survey->end};
    switch (survey->ending) {
    case END_CUT:
        return accept_truncation(recording, survey->end,
                                 bytes_are_zero(rest) ? "a run of zeros" : records[rest.data[0]],
                                 error);
    case END_BAD_RANGE:
        return FAIL_DAMAGED(error, survey->end, "a histogram has an impossible range");
    case END_OLD_BLOCKS:
        return FAIL(error,
                    "its basic-block record at offset %zu is of version 0, whose layout depends "
                    "on the writer; rebuild the program without -a",
                    survey->end);
    default:
        if (bytes_start_with(rest, GNU_MAGIC, 4))
            return FAIL(error,
                        "another profile begins at offset %zu; name profiles one by one instead "
                        "of joining them",
                        survey->end);
        return FAIL_DAMAGED(error, survey->end, "no record has the tag %u", rest.data[0]);
    }
}

static Bytes copy_of(Bytes bytes, Arena *arena)
{
    return (Bytes){(const uint8_t *)arena_copy(arena, (const char *)bytes.data, bytes.size),
                   bytes.size};
}

/* With no build id, nothing would tell that the file at that path has been rebuilt. */
static bool read_program(Cursor *cursor, Recording *recording, Error *error)
{
    Mapping program = {.placement = PLACED_BY_SLIDE, .is_program = true};
    program.start = cursor_u64(cursor);
    program.end = cursor_u64(cursor);
    Bytes id = cursor_bytes(cursor, cursor_u8(cursor));
    program.path = cursor_string(cursor);
    if (cursor->failed || !id.size || !*program.path)
        return true;
    if (program.start >= program.end)
        return FAIL_DAMAGED(error, GNU_HEADER_SIZE, "its program has an impossible range");
    program.build_id = copy_of(id, &recording->arena);
    recording->command = arena_string(&recording->arena, path_base(program.path));
    return add_mapping(recording, program, error);
}

/* Only libanyprof-gmon uses the header's spare bytes. */
static bool read_rest_of_header(Cursor *cursor, Recording *recording, Error *error)
{
    Bytes mark = cursor_bytes(cursor, GMON_MARK_SIZE);
    if (bytes_start_with(mark, GMON_CALLS_MARK, GMON_MARK_SIZE)) {
        recording->has_exact_counts = true;
        recording->identity = cursor_u64(cursor);
        return read_program(cursor, recording, error);
    }
    Bytes id = cursor_bytes(cursor, GMON_BUILD_ID_SIZE);
    recording->has_exact_counts = bytes_start_with(mark, GMON_MARK, GMON_MARK_SIZE);
    if (recording->has_exact_counts && !cursor->failed && !bytes_are_zero(id))
        recording->build_id_start = copy_of(id, &recording->arena);
    return true;
}

/* A folder keeps names only for addresses that name their mapping. */
static void place_arcs(Recording *recording)
{
    const Mapping *program = recording->mappings.items;
    FOR_EACH (arc, &recording->arcs) {
        arc->from_mapping = arc->from >= program->start && arc->from < program->end;
        arc->to_mapping = arc->to >= program->start && arc->to < program->end;
    }
}

static bool gnu_read(Bytes bytes, const Target *hint, Recording *recording, Error *error)
{
    Cursor cursor = cursor_over(bytes, false, 0);
    cursor_skip(&cursor, 4);
    uint32_t version = cursor_u32(&cursor);
    cursor.big_endian = version ? __builtin_bswap32(version) < version : hint->big_endian;
    version = SMALLER(version, __builtin_bswap32(version));
    if (!read_rest_of_header(&cursor, recording, error) ||
        !cursor_check(&cursor, "its header", error))
        return false;
    if (version > GNU_VERSION)
        return FAIL(error, "its version, at offset 4, is %" PRIu32 "; only 0 and 1 are known",
                    version);

    Survey survey = find_layout(cursor, version, hint);
    recording->version = version;
    recording->target.big_endian = survey.cursor.big_endian;
    recording->target.word_size = cursor_left(&cursor) ? survey.cursor.word_size : hint->word_size;
    recording->bounds = BOUNDS_ETEXT;
    recording->counts_calls = recording->may_choose_range = true;
    /* Clang does not pass the caller's address to glibc's _mcount there. */
    if (hint->machine == MACHINE_AARCH64 && !recording->has_exact_counts)
        recording->lost_calls = ". On AArch64, glibc also loses the calls of code from Clang; use "
                                "GCC or 'anyprof record'";
    recording->site_rounding = recording->has_exact_counts ? 1 : 2 * survey.cursor.word_size;
    if (!read_records(&survey, recording, error))
        return false;
    if (recording->mappings.count)
        place_arcs(recording);
    return check_ending(&survey, recording, error);
}

static bool gnu_recognise(Bytes bytes)
{
    /* Text may begin with the same word, as a list of files does; no version is printable. */
    return bytes_start_with(bytes, GNU_MAGIC, 4) &&
           (bytes.size < 8 || memchr(bytes.data + 4, 0, 4));
}

const ProfileFormat gnu_format = {"gnu", "a GNU gmon.out profile", gnu_recognise, gnu_read};
