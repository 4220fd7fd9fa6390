#include "names/name_parts.h"

#include <ctype.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"
#include "names/clones.h"

enum { DEEPEST_NESTING = 128, LONG_LIST = 4, RUST_HASH_DIGITS = 16 };

static const char anonymous[] = "(anonymous namespace)";

/* The text within one pair of brackets. */
typedef struct {
    char closer;
    uint32_t start;
    bool follows_name;       /* So that it holds template arguments or parameters. */
    uint32_t argument_start; /* Of the present argument. */
    size_t first_argument;   /* In Scanner.arguments. */
    /* The present qualified name: its start, its last component, and where its short form starts.
     */
    uint32_t name_start, last, kept;
} Level;

typedef struct {
    const char *name;
    uint32_t at;
    NameParts *parts;
    NameParts arguments; /* Those of the lists that are still open. */
    Level levels[DEEPEST_NESTING];
    size_t depth;
    bool has_parameters;
} Scanner;

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           (unsigned char)character >= 0x80;
}

static void add_part(NameParts *parts, NamePartKind kind, uint32_t start, uint32_t end)
{
    if (start < end)
        ARRAY_PUSH(parts, (NamePart){start, end, kind, false});
}

/* The length of the first of `texts` that `at` starts with, or 0. */
static uint32_t match(const char *at, const char *const *texts)
{
    for (; *texts; texts++)
        if (**texts == *at && text_starts_with(at, *texts))
            return (uint32_t)strlen(*texts);
    return 0;
}

/* Ends the present qualified name here, and starts another `skipped` bytes on. */
static void end_name(Scanner *scanner, uint32_t skipped)
{
    Level *level = &scanner->levels[scanner->depth];
    add_part(scanner->parts, NAME_SCOPES, level->name_start, level->kept);
    scanner->at += skipped;
    level->name_start = level->last = level->kept = scanner->at;
}

static bool is_closure(const char *component)
{
    static const char *const starts[] = {"{", "'lambda", "$_", NULL};
    return match(component, starts);
}

static bool says_nothing(const char *scope)
{
    static const char *const scopes[] = {
        anonymous, "internal::", "detail::", "__detail::", "impl::", "__1::", "__cxx11::", NULL};
    return match(scope, scopes);
}

static void scan_scope_mark(Scanner *scanner)
{
    Level *level = &scanner->levels[scanner->depth];
    const char *last = scanner->name + level->last, *next = scanner->name + scanner->at + 2;
    if (*next == 'h' && strspn(next + 1, "0123456789abcdef") == RUST_HASH_DIGITS &&
        !is_word_character(next[1 + RUST_HASH_DIGITS])) {
        add_part(scanner->parts, NAME_TAG, scanner->at, scanner->at + 3 + RUST_HASH_DIGITS);
        scanner->at += 3 + RUST_HASH_DIGITS;
        return;
    }
    scanner->at += 2;
    if (*next == '<') /* Rust's function::<T>. */
        return;
    /* A closure means nothing without the function that it is in. */
    if (!is_closure(last) && !(is_closure(next) && !scanner->depth)) {
        bool keeps_owner = !scanner->depth || is_closure(next);
        level->kept = keeps_owner && !says_nothing(last) ? level->last : scanner->at;
    }
    level->last = scanner->at;
}

static void scan_word(Scanner *scanner)
{
    static const char *const operators[] = {"()", "[]", "<=>", "<<=", ">>=", "->*", "<< ",
                                            "<<", ">>", "<=",  ">=",  "->",  "< ",  "<",
                                            ">",  "&&", "&",   "*",   ",",   " ",   NULL};
    const char *word = scanner->name + scanner->at, *end = word;
    while (is_word_character(*end))
        end++;
    if (end - word == 8 && text_starts_with(word, "operator")) {
        end += match(end, operators);
        end -= end[-1] == ' ' && *end == '<'; /* That space goes with the template's arguments. */
    }
    if (text_starts_with(word, "friend ")) /* As in LLVM's "A::friend operator==". */
        end++;
    /* A SIMD type, as in "double __vector(2)", has a length where a function has parameters. */
    if (text_starts_with(word, "__vector(") && strchr(end, ')'))
        end = strchr(end, ')') + 1;
    scanner->at = (uint32_t)(end - scanner->name);
}

static bool open_bracket(Scanner *scanner, char closer, uint32_t spacing)
{
    if (scanner->depth + 1 == DEEPEST_NESTING)
        return false;
    uint32_t start = scanner->at, inside = start + spacing + 1;
    bool follows_name = start > scanner->levels[scanner->depth].last;
    /* Go's "package.(*Type).Method" has a receiver there. */
    follows_name = follows_name && !(closer == ')' && scanner->name[start - 1] == '.');
    if (closer == '>' && start >= 2 && text_starts_with(scanner->name + start - 2, "::"))
        start -= 2;
    scanner->levels[++scanner->depth] = (Level){
        closer, start, follows_name, inside, scanner->arguments.count, inside, inside, inside};
    scanner->at = inside;
    return true;
}

static void end_argument(Scanner *scanner)
{
    Level *level = &scanner->levels[scanner->depth];
    if (level->closer == '>')
        add_part(&scanner->arguments, NAME_ARGUMENT, level->argument_start, scanner->at);
    end_name(scanner, text_starts_with(scanner->name + scanner->at, ", ") ? 2 : 1);
    level->argument_start = scanner->at;
}

static void end_parameters(Scanner *scanner, uint32_t start)
{
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &", NULL};
    static const char *const endings[] = {" [", " (.", " requires ", NULL};
    for (uint32_t size; (size = match(scanner->name + scanner->at, qualifiers));)
        scanner->at += size;
    add_part(scanner->parts, NAME_PARAMETERS, start, scanner->at);
    /* A return type may have brackets too, as in "double __vector(2) load<double>()". */
    const char *next = scanner->name + scanner->at;
    if (scanner->depth || scanner->has_parameters ||
        (*next && strchr(" *&", *next) && !match(next, endings)))
        return;
    scanner->has_parameters = true;
    /* Only a template has its return type in its name. */
    if (scanner->name[start - 1] == '>')
        add_part(scanner->parts, NAME_RETURN_TYPE, 0, scanner->levels[0].name_start);
}

static void close_bracket(Scanner *scanner)
{
    end_argument(scanner);
    const Level *level = &scanner->levels[scanner->depth--];
    if (level->closer == '>' && level->follows_name) {
        add_part(scanner->parts, NAME_TEMPLATE, level->start, scanner->at);
        if (scanner->arguments.count - level->first_argument >= LONG_LIST)
            for (size_t i = level->first_argument; i < scanner->arguments.count; i++)
                ARRAY_PUSH(scanner->parts, scanner->arguments.items[i]);
    } else if (level->closer == ')' && level->follows_name) {
        end_parameters(scanner, level->start);
    }
    scanner->arguments.count = level->first_argument;
}

/* Other clones, such as .cold and ._omp_fn, are only a piece of their function, and say so. */
static bool scan_tag(Scanner *scanner)
{
    static const char clone[] = " [clone .";
    const char *at = scanner->name + scanner->at;
    bool is_crate_hash = *at == '[' && strspn(at + 1, "0123456789abcdef") >= RUST_HASH_DIGITS - 4;
    const char *word = text_starts_with(at, clone) ? at + strlen(clone) : NULL;
    bool is_copy = word && clone_word_traits(word, strcspn(word, ".]")) & CLONE_IS_COPY;
    const char *end =
        is_crate_hash || is_copy || text_starts_with(at, "[abi:") ? strchr(at, ']') : NULL;
    if (!end)
        return false;
    add_part(scanner->parts, NAME_TAG, scanner->at, (uint32_t)(end + 1 - scanner->name));
    scanner->at = (uint32_t)(end + 1 - scanner->name);
    return true;
}

/* LLVM's demangler ends a name with its requires clause, in which < and > need not pair up. */
static bool scan_constraint(Scanner *scanner)
{
    const char *at = scanner->name + scanner->at;
    if (scanner->depth || !text_starts_with(at, " requires ") || strstr(at, "::'lambda") ||
        strstr(at, "::$_"))
        return false;
    const char *clone = strstr(at, " (.");
    uint32_t end = (uint32_t)((clone ? clone : at + strlen(at)) - scanner->name);
    add_part(scanner->parts, NAME_TAG, scanner->at, end);
    scanner->at = end;
    return true;
}

static bool scan_next(Scanner *scanner)
{
    const char *at = scanner->name + scanner->at;
    if (is_word_character(*at)) {
        scan_word(scanner);
    } else if (scan_tag(scanner) || (*at == ' ' && scan_constraint(scanner))) {
        return true;
    } else if (*at == '(' && text_starts_with(at, anonymous)) {
        scanner->at += sizeof anonymous - 1;
    } else if (at[0] == ':' && at[1] == ':') {
        scan_scope_mark(scanner);
    } else if (at[0] == '-' && at[1] == '>') {
        scanner->at += 2;
    } else if (*at == scanner->levels[scanner->depth].closer) {
        close_bracket(scanner);
    } else if (at[0] == ' ' && at[1] == '<' && scanner->at && at[-1] == '<') {
        return open_bracket(scanner, '>', 1);
    } else if (*at == '<' || *at == '(' || *at == '{') {
        return open_bracket(scanner, (char)(*at == '<' ? '>' : *at == '(' ? ')' : '}'), 0);
    } else if (*at == ',') {
        end_argument(scanner);
    } else if (*at == ' ' || *at == '&' || *at == '*') {
        end_name(scanner, 1);
    } else {
        scanner->at++;
    }
    return true;
}

static int compare_parts(const void *left, const void *right, UNUSED const void *context)
{
    const NamePart *a = left, *b = right;
    ORDER_BY(COMPARE(a->start, b->start));
    return COMPARE(b->end, a->end);
}

void name_find_parts(const char *name, NameParts *parts)
{
    Scanner scanner = {.name = name, .parts = parts};
    parts->count = 0;
    /* Objective-C methods, and whatever else starts as no C++ or Rust name does, stay whole. */
    bool is_parsed = is_word_character(*name) || *name == '(' || (*name == '<' && name[1] != '/');
    while (is_parsed && name[scanner.at])
        is_parsed = scan_next(&scanner);
    end_name(&scanner, 0);
    ARRAY_FREE(&scanner.arguments);
    if (!is_parsed || scanner.depth)
        parts->count = 0;
    ARRAY_SORT(parts, compare_parts, NULL);
}

void put_bare_name(Output *out, const char *name)
{
    AUTO_ARRAY NameParts parts = {0};
    name_find_parts(name, &parts);
    uint32_t at = 0;
    FOR_EACH (part, &parts) {
        if (part->kind == NAME_SCOPES || part->start < at)
            continue;
        put_bytes(out, name + at, part->start - at);
        at = part->end;
    }
    put_text(out, name + at);
}
