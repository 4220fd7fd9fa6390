/* The CPU profile of gperftools: a header and sampled stacks, all in words, and then the process's
 * mappings as text. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/profile/gperftools_darwin.h"
#include "formats/profile/reader.h"

enum { HEADER_WORDS = 3, HEADER_WORD_LIMIT = 64, LINE_LIMIT = 8192 };

/* The header begins 0, 3, 0 in only one width and order. Leaves the cursor at the period. */
static bool open_file(Bytes bytes, Cursor *cursor, uint64_t *header_words)
{
    for (unsigned trial = 0; trial < 4; trial++) {
        *cursor = cursor_over(bytes, trial % 2, trial < 2 ? 8 : 4);
        uint64_t zero = cursor_word(cursor);
        *header_words = cursor_word(cursor);
        uint64_t version = cursor_word(cursor);
        if (!cursor->failed && !zero && !version && *header_words >= HEADER_WORDS &&
            *header_words <= HEADER_WORD_LIMIT)
            return true;
    }
    return false;
}

/* Leaves the cursor after the trailer, or failed if the file ends before one. */
static bool read_stacks(Cursor *cursor, Recording *recording, Error *error)
{
    for (;;) {
        size_t start = cursor->offset;
        uint64_t ticks = cursor_word(cursor), depth = cursor_word(cursor);
        if (depth > DEEPEST_STACK || recording->frames.count + depth > UINT32_MAX)
            return FAIL_DAMAGED(error, start, "a stack has %" PRIu64 " frames", depth);
        Cursor stack = cursor_take(cursor, depth * cursor->word_size);
        if (!depth &&
            bytes_are_zero((Bytes){cursor->bytes.data + start, cursor->bytes.size - start}))
            cursor->failed = true;
        if (cursor->failed)
            return accept_truncation(recording, start, "a stack", error);
        if (!ticks && depth == 1 && bytes_are_zero(stack.bytes))
            return true;
        if (!ticks || !depth)
            return FAIL_DAMAGED(error, start, "a stack has no samples or no frames");
        ARRAY_PUSH(&recording->traces,
                   (Trace){.ticks = ticks, .leaf = (uint32_t)recording->frames.count});
        for (uint32_t caller = (uint32_t)recording->frames.count + 1; cursor_left(&stack); caller++)
            ARRAY_PUSH(&recording->frames,
                       (Frame){.address = cursor_word(&stack), .caller = caller});
        ARRAY_LAST(&recording->frames)->caller = NO_INDEX;
        recording->histogram_records++;
    }
}

static bool is_word_character(char character)
{
    return character == '_' || isalnum((unsigned char)character);
}

/* Replaces the first $build that is a whole word. */
static const char *expand_build(Arena *arena, const char *path, const char *build)
{
    static const char variable[] = "$build";
    for (const char *at = path; build && (at = strstr(at, variable)); at++)
        if (!is_word_character(at[sizeof variable - 1]))
            return arena_format(arena, "%.*s%s%s", (int)(at - path), path, build,
                                at + sizeof variable - 1);
    return path;
}

/* Reads "start-end permissions offset device inode path", if that is executable. */
static bool parse_mapping(char *line, Mapping *mapping)
{
    static const char deleted[] = " (deleted)";
    char start[17], end[17], permissions[5], offset[17];
    int path_at = 0;
    *mapping = (Mapping){.placement = PLACED_BY_FILE_OFFSET};
    if (sscanf(line, " %16[0-9a-fA-F]-%16s %4s %16s %*s %*s %n", start, end, permissions, offset,
               &path_at) != 4 ||
        !path_at || !strchr(permissions, 'x') || !parse_unsigned(start, 16, &mapping->start) ||
        !parse_unsigned(end, 16, &mapping->end) || !parse_unsigned(offset, 16, &mapping->anchor))
        return false;
    if (text_ends_with(line + path_at, deleted))
        line[strlen(line) - strlen(deleted)] = '\0';
    mapping->path = line[path_at] ? line + path_at : "[anonymous]";
    mapping->has_no_file = !line[path_at];
    mapping->is_profiler = text_starts_with(path_base(mapping->path), "libprofiler.");
    return mapping->start < mapping->end;
}

static bool read_mappings(Cursor *cursor, Recording *recording, Error *error)
{
    const char *build = NULL;
    while (cursor_left(cursor)) {
        const uint8_t *text = cursor->bytes.data + cursor->offset;
        const uint8_t *end = memchr(text, '\n', cursor_left(cursor));
        if (!end)
            return accept_truncation(recording, cursor->offset, "the list of modules", error);
        size_t length = (size_t)(end - text);
        cursor_skip(cursor, length + 1);
        if (length >= LINE_LIMIT)
            continue;
        char line[LINE_LIMIT];
        memcpy(line, text, length);
        line[length && end[-1] == '\r' ? length - 1 : length] = '\0';

        const char *word = line + strspn(line, " \t");
        Mapping mapping;
        if (text_starts_with(word, "build=")) {
            build = arena_string(&recording->arena, word + strlen("build="));
        } else if (parse_mapping(line, &mapping)) {
            mapping.path = expand_build(&recording->arena, mapping.path, build);
            if (!add_mapping(recording, mapping, error))
                return false;
        }
    }
    return true;
}

static bool gperftools_read(Bytes bytes, const Target *hint, Recording *recording, Error *error)
{
    (void)hint;
    Cursor cursor;
    uint64_t header_words;
    open_file(bytes, &cursor, &header_words);
    uint64_t microseconds = cursor_word(&cursor);
    cursor_skip(&cursor, (header_words - 2) * cursor.word_size);
    if (!cursor_check(&cursor, "its header", error))
        return false;
    recording->target = (Target){.word_size = cursor.word_size, .big_endian = cursor.big_endian};
    recording->rate = microseconds ? 1e6 / (double)microseconds : 0;
    recording->has_stacks = true;
    if (!read_stacks(&cursor, recording, error) || !read_mappings(&cursor, recording, error))
        return false;
    recording->unmapped_cause = "they are in generated code, or in a library that was closed with "
                                "dlclose, which 'anyprof record' follows";
    if (gperftools_is_from_darwin(recording))
        gperftools_mend_darwin(recording);
    else
        mark_program_by_name(recording);
    return true;
}

static bool gperftools_recognise(Bytes bytes)
{
    Cursor cursor;
    uint64_t header_words;
    return open_file(bytes, &cursor, &header_words);
}

const ProfileFormat gperftools_format = {"gperftools", "a gperftools CPU profile",
                                         gperftools_recognise, gperftools_read};
