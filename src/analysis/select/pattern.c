#include "analysis/select/pattern.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "names/name_parts.h"

/* The length of the signs that stand for themselves here, after the word "operator". */
static size_t operator_length(const char *at)
{
    if (text_starts_with(at, "()") || text_starts_with(at, "[]"))
        return 2;
    size_t length = strspn(at, "*+|^->");
    return *at == '|' && length == 1 && at[1] && !strchr("=($", at[1]) ? 0 : length;
}

/* As a regular expression, "operator()" would find every operator, and "operator|" every name. */
static void put_with_plain_operators(Output *out, const char *text)
{
    for (const char *word; (word = strstr(text, "operator"));) {
        const char *signs = word + strlen("operator");
        put_bytes(out, text, (size_t)(signs - text));
        text = signs + operator_length(signs);
        for (; signs < text; signs++)
            put_format(out, "%s%c", strchr("()[*+|^", *signs) ? "\\" : "", *signs);
    }
    put_text(out, text);
}

void pattern_compile(Pattern *pattern, const char *text)
{
    *pattern = (Pattern){.text = text};
    CLEANUP(output_free) Output expression = {0};
    put_with_plain_operators(&expression, text);
    int failure = *text ? regcomp(&pattern->regex, output_text(&expression), REG_EXTENDED) : 0;
    pattern->is_compiled = *text && !failure;
    pattern->is_number = strpbrk(text, "0123456789") && !text[strspn(text, "0123456789|()[]-^$")];
    if (failure)
        regerror(failure, &pattern->regex, pattern->fault, sizeof pattern->fault);
}

void pattern_free(Pattern *pattern)
{
    if (pattern->is_compiled)
        regfree(&pattern->regex);
}

bool pattern_finds(const Pattern *pattern, const char *name)
{
    return name && *pattern->text &&
           (text_equal(pattern->text, name) ||
            (pattern->is_compiled && regexec(&pattern->regex, name, 0, NULL, 0) == 0));
}

static bool finds_in_name(const char *name, const void *pattern)
{
    if (pattern_finds(pattern, name))
        return true;
    CLEANUP(output_free) Output bare = {0};
    put_bare_name(&bare, name);
    return pattern_finds(pattern, output_text(&bare));
}

bool pattern_finds_function(const Pattern *pattern, const Subject *function)
{
    return subject_has_name(function, finds_in_name, pattern) ||
           subject_is_labelled(function, pattern->text);
}

/* The length of the match at the start of the text, or 0. */
static size_t leading_match(const Pattern *pattern, const char *text)
{
    regmatch_t match;
    if (text_equal(pattern->text, text))
        return strlen(text);
    bool is_found = pattern->is_compiled && regexec(&pattern->regex, text, 1, &match, 0) == 0;
    return is_found && match.rm_so == 0 ? (size_t)match.rm_eo : 0;
}

bool pattern_is_number(const Pattern *pattern, uint64_t number)
{
    char digits[24];
    size_t length = (size_t)snprintf(digits, sizeof digits, "%" PRIu64, number);
    return leading_match(pattern, digits) == length;
}

bool pattern_names_file(const Pattern *pattern, const char *path)
{
    const char *name = path_base(path);
    if (text_equal(pattern->text, path) ||
        (text_starts_with(name, pattern->text) && name[strlen(pattern->text)] == '.'))
        return *pattern->text;
    size_t length = leading_match(pattern, name);
    return length && strchr(".-", name[length]);
}

bool pattern_check(const Pattern *pattern, const char *option, Error *error)
{
    if (!*pattern->text)
        return FAIL(error, "%s needs a regular expression, but it is empty", option);
    return pattern->is_compiled ||
           FAIL(error,
                "%s=%s is not a regular expression (%s); put a backslash before any of "
                "( [ { * + ? that stands for itself",
                option, pattern->text, pattern->fault);
}
