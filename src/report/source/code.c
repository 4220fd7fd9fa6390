#include "report/source/code.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"

size_t indentation_of(const char *line)
{
    return strspn(line, " \t\f\v");
}

size_t word_length(const char *text)
{
    const unsigned char *end = (const unsigned char *)text;
    while (isalnum(*end) || *end == '_' || *end == '$' || *end >= 0x80)
        end++;
    return (size_t)((const char *)end - text);
}

const char *next_word_in(const char *text)
{
    while (*text && !word_length(text))
        text++;
    return *text ? text : NULL;
}

bool word_is_in(const char *text, const char *list)
{
    char word[24] = " ";
    size_t length = word_length(text);
    if (!length || length + 3 > sizeof word)
        return false;
    for (size_t i = 0; i < length; i++)
        word[i + 1] = (char)tolower((unsigned char)text[i]);
    word[length + 1] = ' ';
    return strstr(list, word);
}

static Language language_of(const char *path, const SourceLines *lines)
{
    static const char *const suffixes[] = {
        [LANGUAGE_BRACES] =
            (" c h cc cp cpp cxx hh hp hpp hxx tcc tpp txx ipp inl inc def i ii ixx "
             "cppm ino m mm cu cuh hip cl ispc upc rs go d swift zig java cs "),
        [LANGUAGE_FORTRAN] = " f for ftn fpp f77 f90 f95 f03 f08 f18 fh cuf ",
        [LANGUAGE_WORDS] = " adb ads pas pp py jl nim ",
        [LANGUAGE_OTHER] = " s sx asm y yy ypp l ll lex rl re pyx pxd ml hs "};
    const char *dot = strrchr(path_base(path), '.');
    for (Language language = LANGUAGE_BRACES; dot && language < LENGTH_OF(suffixes); language++)
        if (word_is_in(dot + 1, suffixes[language]))
            return language;
    FOR_EACH (line, lines)
        if (bytes_start_with(*line, "#include <", 10) || bytes_start_with(*line, "#ifndef ", 8) ||
            bytes_start_with(*line, "#pragma ", 8))
            return LANGUAGE_BRACES;
    return LANGUAGE_NONE;
}

/* A comment or string that is open, which may last for several lines. */
typedef struct {
    char closing[24]; /* Empty if none is open. */
    bool is_comment, has_escapes;
} Quotation;

static void open_quotation(Quotation *open, const char *line, const char *at)
{
    size_t delimiter =
        *at == '"' && at > line && at[-1] == 'R' ? strcspn(at + 1, "( \\") : SIZE_MAX;
    *open = (Quotation){.closing = {*at}, .is_comment = *at == '/', .has_escapes = *at == '"'};
    if (open->is_comment) {
        snprintf(open->closing, sizeof open->closing, "*/");
    } else if (delimiter <= 16 && at[1 + delimiter] == '(') {
        snprintf(open->closing, sizeof open->closing, ")%.*s\"", (int)delimiter, at + 1);
        open->has_escapes = false;
    }
}

/* Blanks up to the end of the quotation or of the line, and returns where that is. */
static char *blank_quotation(Quotation *open, char *from, size_t opening_length)
{
    char *at = from + opening_length;
    bool is_continued = false;
    for (; *at && !text_starts_with(at, open->closing); at++) {
        is_continued = open->has_escapes && *at == '\\' && !at[1];
        at += open->has_escapes && *at == '\\' && at[1];
    }
    bool stays_open = !*at && (!open->has_escapes || is_continued);
    at += *at ? strlen(open->closing) : 0;
    memset(from, open->is_comment ? ' ' : '"', (size_t)(at - from));
    if (!stays_open)
        *open = (Quotation){0};
    return at;
}

/* A quote that opens no character, as in a Rust lifetime or 1'000, is passed over. */
static size_t character_length(const char *at)
{
    size_t end = at[1] == '\\' && at[2] ? 3 : at[1] ? 2 : 0;
    return end && at[end] == '\'' ? end + 1 : 1;
}

static void blank_braces_line(Quotation *open, char *line)
{
    for (char *at = *open->closing ? blank_quotation(open, line, 0) : line; *at;) {
        if (text_starts_with(at, "//")) {
            *at = '\0';
        } else if (text_starts_with(at, "/*") || *at == '"' || *at == '`') {
            open_quotation(open, line, at);
            at = blank_quotation(open, at, open->is_comment ? 2 : 1);
        } else if (*at == '\'') {
            size_t length = character_length(at);
            memset(at, '\'', length);
            at += length;
        } else {
            at++;
        }
    }
}

/* A directive such as !$omp has code. */
static void blank_fortran_line(char *line)
{
    char *start = line + indentation_of(line);
    bool is_fixed_comment =
        *line == '*' || (tolower((unsigned char)*line) == 'c' && line[1] == ' ');
    bool is_continuation =
        start == line + 5 && start[1] != ' ' && !isalpha((unsigned char)start[1]);
    if (is_fixed_comment ? !strchr(line, '=') && line[1] != '$'
                         : *start == '!' && start[1] != '$' && !is_continuation)
        *line = '\0';
}

void code_read(Code *code, const char *path, const SourceLines *lines)
{
    *code = (Code){.language = language_of(path, lines)};
    Quotation open = {0};
    FOR_EACH (line, lines) {
        char *copy = arena_copy(&code->arena, (const char *)line->data, line->size);
        for (size_t i = 0; i < line->size; i++)
            copy[i] = (char)(copy[i] ? copy[i] : ' ');
        if (code->language == LANGUAGE_BRACES)
            blank_braces_line(&open, copy);
        else if (code->language == LANGUAGE_FORTRAN)
            blank_fortran_line(copy);
        ARRAY_PUSH(&code->lines, copy);
    }
}

const char *code_line(const Code *code, uint32_t number)
{
    return number && number <= code->lines.count ? code->lines.items[number - 1] : "";
}

void code_free(Code *code)
{
    ARRAY_FREE(&code->lines);
    arena_free(&code->arena);
}
