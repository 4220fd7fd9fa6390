#include "names/subject.h"

#include "base/numbers.h"
#include "base/text.h"
#include "names/invented.h"
#include "names/short_names.h"

static bool symbol_has_name(Arena *arena, const char *symbol, NameTest *test, const void *context)
{
    const char *name = demangle(arena, symbol, DEMANGLE_AUTO);
    return test(symbol, context) || (name != symbol && test(name, context));
}

bool subject_has_name(const Subject *subject, NameTest *test, const void *context)
{
    CLEANUP(arena_free) Arena scratch = {0};
    if (test(subject->name, context))
        return true;
    /* gprof's layout leaves some symbols as they are which the other formats do not. */
    if (symbol_is_unnamed_code(subject->symbol) && subject->module &&
        test(unnamed_code_name(&scratch, subject->symbol, subject->module), context))
        return true;
    if (text_equal(subject->name, subject->symbol)
            ? symbol_has_name(&scratch, subject->symbol, test, context)
            : test(subject->symbol, context))
        return true;
    for (const char *at = subject->aliases; at && *at; at += *at != '\0') {
        size_t length = strcspn(at, ALIAS_SEPARATOR);
        if (symbol_has_name(&scratch, arena_copy(&scratch, at, length), test, context))
            return true;
        at += length;
    }
    return false;
}

static bool is_end_of_path(Arena *arena, const char *end, const char *path)
{
    return path_ends_with(path ? text_printable(arena, path) : "", end);
}

/* Cuts `mark` and this number off the end of the text, if they are there. */
static void cut_number(char *text, const char *mark, int base, uint64_t number)
{
    char *found = strrchr(text, *mark);
    uint64_t value;
    if (found && text_starts_with(found, mark) &&
        parse_unsigned(found + strlen(mark), base, &value) && value == number)
        *found = '\0';
}

/* PLACE[:0xADDRESS][#NUMBER] */
static bool qualifier_fits(Arena *arena, const Subject *subject, char *qualifier)
{
    cut_number(qualifier, "#", 10, subject->number);
    cut_number(qualifier, ":0x", 16, subject->address);
    return is_end_of_path(arena, qualifier, subject->file) ||
           is_end_of_path(arena, qualifier, subject->module);
}

static bool is_shortened_to(const char *name, const void *text)
{
    return name_shortens_to(name, text);
}

bool subject_is_labelled(const Subject *subject, const char *text)
{
    CLEANUP(arena_free) Arena scratch = {0};
    const char *remark = symbol_is_unnamed_code(subject->symbol) ? strstr(text, UNDER_MARK) : NULL;
    if (remark)
        text = arena_copy(&scratch, text, (size_t)(remark - text));
    if (subject_has_name(subject, is_shortened_to, text))
        return true;
    if (!text_ends_with(text, "]"))
        return false;
    for (const char *mark = text; (mark = strstr(mark, " [")); mark++)
        if (qualifier_fits(&scratch, subject, arena_copy(&scratch, mark + 2, strlen(mark) - 3)) &&
            subject_has_name(subject, is_shortened_to,
                             arena_copy(&scratch, text, (size_t)(mark - text))))
            return true;
    return false;
}
