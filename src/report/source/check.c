#include "report/source/check.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "base/numbers.h"
#include "base/output.h"
#include "base/text.h"

/* GNU as writes the MD5 that Clang gives it as a little-endian number. */
static bool has_digest(Bytes text, Md5 wanted)
{
    Md5 digest = md5_of(text);
    bool is_forwards = true, is_backwards = true;
    for (size_t i = 0; i < sizeof digest; i++) {
        is_forwards &= digest.bytes[i] == wanted.bytes[i];
        is_backwards &= digest.bytes[sizeof digest - 1 - i] == wanted.bytes[i];
    }
    return is_forwards || is_backwards;
}

/* A checkout on another system may have other line endings. */
static bool has_digest_with_ending(Bytes text, Md5 wanted, const char *ending)
{
    CLEANUP(output_free) Output other = {0};
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '\n')
            put_text(&other, ending);
        else if (text.data[i] != '\r')
            put_char(&other, (char)text.data[i]);
    }
    return has_digest((Bytes){(const uint8_t *)other.buffer, other.length}, wanted);
}

typedef struct {
    const Code *code;
    const Outline *outline;
    StringSet defined; /* The words in the heads of definitions. */
    Arena arena;
} Checker;

static void checker_free(Checker *checker)
{
    string_set_free(&checker->defined);
    arena_free(&checker->arena);
}

/* Only in languages with braces does case matter. */
static const char *copy_word(Checker *checker, const char *word)
{
    char *copy = arena_copy(&checker->arena, word, word_length(word));
    for (char *at = copy; *at && checker->code->language != LANGUAGE_BRACES; at++)
        *at = (char)tolower((unsigned char)*at);
    return copy;
}

static void list_defined(Checker *checker)
{
    uint32_t number = 0;
    FOR_EACH (definition, checker->outline) {
        for (number = LARGER(number, definition->first); number <= definition->opening; number++) {
            const char *at = next_word_in(code_line(checker->code, number));
            for (; at; at = next_word_in(at + word_length(at)))
                string_set_add(&checker->defined, copy_word(checker, at));
        }
    }
}

/* The word that the source has for "Grid<int>::~Grid", "main.(*T).run" or "-[Counter add:]". */
static const char *identifier_of(Checker *checker, const char *name)
{
    const char *last = "";
    const char *end = name + strcspn(name, name[0] && name[1] == '[' ? ":]" : "<[{");
    for (const char *at = next_word_in(name); at && at < end;
         at = next_word_in(at + word_length(at))) {
        last = at;
        if (word_is_in(at, " operator "))
            break;
    }
    const char *word = copy_word(checker, last);
    bool is_decorated = checker->code->language == LANGUAGE_FORTRAN && text_ends_with(word, "_");
    return is_decorated ? arena_copy(&checker->arena, word, strlen(word) - 1) : word;
}

static bool lines_have_word(const Checker *checker, uint32_t first, uint32_t last, const char *word)
{
    size_t length = strlen(word);
    bool has_case = checker->code->language == LANGUAGE_BRACES;
    for (uint64_t number = first; number <= last; number++) {
        const char *at = next_word_in(code_line(checker->code, (uint32_t)number));
        for (; at; at = next_word_in(at + word_length(at)))
            if (word_length(at) == length &&
                (has_case ? strncmp : strncasecmp)(at, word, length) == 0)
                return true;
    }
    return false;
}

/* A macro can define a function whose name is nowhere on its line. */
static bool starts_with_macro(const char *line)
{
    line += indentation_of(line);
    size_t length = word_length(line);
    if (length && !strchr(line, '{') && (line[length] == '(' || line[length] == '!'))
        return line[length] == '!' || !text_ends_with(line, ";") || isupper((unsigned char)*line);
    return length > 1 && strspn(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") == length;
}

static bool has_its_code(const Code *code, const Landmark *landmark)
{
    const char *line = code_line(code, landmark->line);
    size_t blanks = indentation_of(line);
    if (code->language != LANGUAGE_BRACES && code->language != LANGUAGE_FORTRAN)
        return landmark->line <= code->lines.count;
    /* Only the indentation counts: columns further right move when a file is preprocessed first. */
    return line[blanks] &&
           (code->language == LANGUAGE_FORTRAN || !landmark->column || landmark->column > blanks);
}

typedef enum { SAYS_NOTHING, HOLDS, FAILS } Finding;

/* Where a plain function's brace stands alone under its head, its code starts at the brace. */
static bool is_just_before_brace(const Checker *checker, const Landmark *landmark,
                                 const Definition *around)
{
    const char *opening = code_line(checker->code, around->opening);
    return checker->code->language == LANGUAGE_BRACES && landmark->line + 1 == around->opening &&
           *opening == '{' && !strchr(landmark->name, ':') &&
           text_ends_with(code_line(checker->code, landmark->line), ")");
}

static Finding check_function(Checker *checker, const Landmark *landmark)
{
    const char *word = identifier_of(checker, landmark->name);
    const Definition *around = outline_find(checker->outline, landmark->line);
    uint32_t line = landmark->line;
    if (around && landmark->kind != LANDMARK_NAME && landmark->kind >= LANDMARK_ENTRY &&
        is_just_before_brace(checker, landmark, around) &&
        lines_have_word(checker, line, line, word))
        return FAILS;
    if (!*word || lines_have_word(checker, line, line, word))
        return *word ? HOLDS : SAYS_NOTHING;
    if (around && lines_have_word(checker, around->first, around->opening, word)) {
        bool is_in_head = line <= around->opening;
        /* GCC gives the line where a qualified name begins. */
        bool is_qualified = strpbrk(code_line(checker->code, line), ":<");
        if (landmark->kind <= LANDMARK_ENTRY ||
            (is_in_head && (landmark->kind == LANDMARK_HEAD || is_qualified)))
            return HOLDS;
        /* A lambda, or a local class's method, may share the name of the function around it. */
        if (is_in_head || text_equal(word, "operator") || strchr(landmark->name, '{'))
            return SAYS_NOTHING;
        return FAILS;
    }
    if (landmark->kind == LANDMARK_LIKELY ||
        (around && lines_have_word(checker, around->opening, line, word)))
        return SAYS_NOTHING;
    bool is_elsewhere =
        string_set_find(&checker->defined, word) != NO_INDEX && !text_equal(word, "operator");
    /* A macro's head may be followed by a brace of its own line, where the code then starts. */
    bool is_from_macro = starts_with_macro(code_line(checker->code, line)) ||
                         (around && line == around->opening && line == around->first + 1 &&
                          isupper((unsigned char)*code_line(checker->code, around->first)) &&
                          starts_with_macro(code_line(checker->code, around->first)));
    return is_elsewhere && !is_from_macro ? FAILS : SAYS_NOTHING;
}

static SourceVerdict changed(const char *reason)
{
    return (SourceVerdict){SOURCE_CHANGED, reason};
}

static SourceVerdict check_landmarks(Arena *arena, const FileFacts *facts, Checker *checker)
{
    /* The whole of a line table is evidence enough, but the few lines of a saved profile are not.
     */
    bool is_proven = facts->is_surveyed && !facts->has_names;
    FOR_EACH (landmark, &facts->landmarks) {
        if (!landmark->name || (facts->has_names && landmark->kind != LANDMARK_NAME))
            continue;
        Finding finding = check_function(checker, landmark);
        if (finding == FAILS)
            return changed(arena_format(arena, "%s is no longer at line %" PRIu32, landmark->name,
                                        landmark->line));
        is_proven |=
            finding == HOLDS ||
            (facts->has_names && starts_with_macro(code_line(checker->code, landmark->line)));
    }
    FOR_EACH (landmark, &facts->landmarks)
        if (!has_its_code(checker->code, landmark))
            return changed(arena_format(arena, "the code of line %" PRIu32 " is no longer there",
                                        landmark->line));
    return is_proven
               ? (SourceVerdict){0}
               : (SourceVerdict){SOURCE_UNPROVEN, "none of the program's functions is found in it"};
}

SourceVerdict check_source(Arena *arena, const FileFacts *facts, Bytes text, const Code *code,
                           const Outline *outline)
{
    if (facts->has_versions)
        return changed("parts of the profile were compiled from different versions of it");
    if (facts->has_digest) {
        bool is_same = has_digest(text, facts->digest) ||
                       has_digest_with_ending(text, facts->digest, "\n") ||
                       has_digest_with_ending(text, facts->digest, "\r\n");
        return is_same ? (SourceVerdict){0}
                       : changed("its MD5 is not the one in the debug information");
    }
    /* An input can name any file, and say that any word in it is a function. */
    if (code->language == LANGUAGE_NONE)
        return (SourceVerdict){SOURCE_UNPROVEN,
                               "neither its name nor its text is that of a source file"};
    CLEANUP(checker_free) Checker checker = {.code = code, .outline = outline};
    list_defined(&checker);
    return check_landmarks(arena, facts, &checker);
}
