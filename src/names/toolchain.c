#include "names/toolchain.h"

#include <stdio.h>

#include "base/filter.h"
#include "base/text.h"
#include "names/demangle.h"

/* Debian and Ubuntu install each LLVM under its number. The grammar of concepts came with 18. */
enum { OLDEST_LLVM = 18, NEWEST_LLVM = 40 };

#define SYMBOL_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.@"

static bool is_swift(const char *symbol)
{
    return symbol[0] == '$' && (symbol[1] == 's' || symbol[1] == 'S') && strlen(symbol) > 3 &&
           strlen(symbol) <= MAX_MANGLED;
}

static bool is_cxx(const char *symbol)
{
    return text_starts_with(symbol, "_Z");
}

bool toolchain_may_know(const char *symbol)
{
    return (is_swift(symbol) || demangle_finds_too_new(symbol)) &&
           !symbol[strspn(symbol, SYMBOL_CHARACTERS)];
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

/* Each tool answers a line with a line, and repeats one that it does not know. */
static void ask(const char *const *command, bool (*is_for_it)(const char *), Arena *arena,
                StringArray *symbols)
{
    AUTO_FREE char *path = filter_find(*command);
    if (!path)
        return;
    CLEANUP(output_free) Output questions = {0}, answers = {0};
    FOR_EACH (symbol, symbols)
        if (is_for_it(*symbol))
            put_format(&questions, "%s\n", *symbol);
    if (!questions.length || !filter_run(path, command, output_text(&questions), &answers) ||
        count_lines(output_text(&answers)) != count_lines(output_text(&questions)))
        return;
    const char *line = output_text(&answers);
    FOR_EACH (symbol, symbols) {
        if (!is_for_it(*symbol))
            continue;
        size_t length = strcspn(line, "\n");
        if (length && length < MAX_DEMANGLED)
            *symbol = text_printable(arena, arena_copy(arena, line, length));
        line += length + 1;
    }
}

static bool has_any(const StringArray *symbols, bool (*is_wanted)(const char *))
{
    FOR_EACH (symbol, symbols)
        if (is_wanted(*symbol))
            return true;
    return false;
}

void toolchain_demangle(Arena *arena, StringArray *symbols)
{
    for (int version = NEWEST_LLVM; version >= OLDEST_LLVM && has_any(symbols, is_cxx); version--) {
        char name[32];
        snprintf(name, sizeof name, "llvm-cxxfilt-%d", version);
        ask((const char *[]){name, "-n", NULL}, is_cxx, arena, symbols);
    }
    ask((const char *[]){"llvm-cxxfilt", "-n", NULL}, is_cxx, arena, symbols);
    ask((const char *[]){"swift-demangle", "--simplified", NULL}, is_swift, arena, symbols);
    ask((const char *[]){"swift", "demangle", "--simplified", NULL}, is_swift, arena, symbols);
}
