#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/numbers.h"

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && text_equal(text + length - suffix_length, suffix);
}

bool text_is_one_of(const char *text, const char *const *list)
{
    for (; *list; list++)
        if (**list == *text && text_equal(text, *list))
            return true;
    return false;
}

int text_compare(const char *a, const char *b)
{
    return a == b ? 0 : a && b ? strcmp(a, b) : a ? 1 : -1;
}

int text_compare_naturally(const char *a, const char *b)
{
    static const char digits[] = "0123456789";
    while (*a || *b) {
        size_t a_run = strspn(a, digits), b_run = strspn(b, digits);
        if (a_run && b_run && a_run != b_run)
            return COMPARE(a_run, b_run);
        size_t step = a_run && b_run ? a_run : 1;
        int order = memcmp(a, b, step);
        if (order)
            return order;
        a += step;
        b += step;
    }
    return 0;
}

static bool is_printable_code_point(uint32_t code)
{
    bool changes_direction =
        (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= 0xa0 && code <= 0x10ffff && (code | 1) != 0xffff && !changes_direction &&
           !is_surrogate;
}

/* The length of the printable character at `bytes`, or 0. mbrtowc would depend on the locale. */
static size_t printable_character(const uint8_t *bytes, size_t length)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (bytes[0] < 0x80)
        return bytes[0] >= ' ' && bytes[0] != 0x7f;
    size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8 || size > length)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    return code >= smallest[size] && is_printable_code_point(code) ? size : 0;
}

/* Whether all eight bytes lie from space to tilde. */
static bool is_plain_word(const char *text)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return !((word | (word + ones) | (word - ones * ' ')) & ones * 0x80);
}

size_t text_printable_length(const char *text, size_t length)
{
    size_t at = 0;
    while (at < length) {
        size_t step = length - at >= 8 && is_plain_word(text + at)
                          ? 8
                          : printable_character((const uint8_t *)text + at, length - at);
        if (!step)
            break;
        at += step;
    }
    return at;
}

const char *text_printable(Arena *arena, const char *text)
{
    size_t length = strlen(text);
    if (text_printable_length(text, length) == length)
        return text;
    char *copy = arena_allocate(arena, 4 * length + 1), *end = copy;
    for (size_t at = 0; at < length;) {
        size_t run = text_printable_length(text + at, length - at);
        memcpy(end, text + at, run);
        end += run;
        at += run;
        if (at < length)
            end += snprintf(end, 5, "\\x%02x", (uint8_t)text[at++]);
    }
    *end = '\0';
    return copy;
}

char *text_hex(Arena *arena, const uint8_t *bytes, size_t size)
{
    char *hex = arena_allocate(arena, 2 * size + 1);
    hex[0] = '\0';
    for (size_t i = 0; i < size; i++)
        snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
    return hex;
}

const char *text_shell_quoted(Arena *arena, const char *word)
{
    const char *special = word;
    while (isalnum((unsigned char)*special) || (*special && strchr("_-+./=:,@", *special)))
        special++;
    if (*word && !*special)
        return word;
    char *quoted = arena_allocate(arena, 4 * strlen(word) + 3), *end = stpcpy(quoted, "'");
    for (; *word; word++) {
        if (*word == '\'')
            end = stpcpy(end, "'\\'");
        *end++ = *word;
    }
    stpcpy(end, "'");
    return quoted;
}

const char *path_from_printable(Arena *arena, const char *text)
{
    /* In a Windows path, \x86 is a folder or a file. */
    if (!strchr(text, '/') || !strchr(text, '\\') || (text[0] && text[1] == ':'))
        return text;
    char *raw = arena_string(arena, text), *end = raw;
    for (const char *at = text; *at;) {
        bool is_escape = text_starts_with(at, "\\x") && strspn(at + 2, "0123456789abcdef") >= 2;
        if (*at == '\\' && !is_escape)
            return text;
        *end++ = (char)(is_escape ? strtol((char[]){at[2], at[3], '\0'}, NULL, 16) : *at);
        at += is_escape ? 4 : 1;
    }
    *end = '\0';
    return text_equal(text_printable(arena, raw), text) ? raw : text;
}

const char *path_base(const char *path)
{
    const char *base = path;
    for (const char *at = path; *at; at++)
        if (*at == '/' || *at == '\\')
            base = at + 1;
    return base;
}

bool path_ends_with(const char *path, const char *end)
{
    if (!text_ends_with(path, end))
        return false;
    const char *start = path + strlen(path) - strlen(end);
    return start == path || start[-1] == '/' || start[-1] == '\\';
}

const char *path_folder(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : arena_copy(arena, path, (size_t)(slash - path));
}

const char *path_join(Arena *arena, const char *folder, const char *name)
{
    bool has_slash = text_ends_with(folder, "/");
    return arena_format(arena, "%s%s%s", folder, has_slash ? "" : "/", name + strspn(name, "/"));
}
