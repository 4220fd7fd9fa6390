#include "names/invented.h"

#include "base/text.h"

#define UNNAMED_MARK "<unknown "

bool symbol_is_unnamed_code(const char *symbol)
{
    return *symbol == '<' && text_starts_with(symbol, UNNAMED_MARK "0x") &&
           text_ends_with(symbol, ">");
}

const char *unnamed_code_name(Arena *arena, const char *symbol, const char *module_path)
{
    const char *address = symbol + strlen(UNNAMED_MARK), *base = path_base(module_path);
    return text_printable(
        arena, *base == '<' || !*base
                   ? symbol
                   : arena_format(arena, "%s+%.*s", base, (int)strlen(address) - 1, address));
}

const char *whole_module_name(Arena *arena, const char *symbol)
{
    if (!text_starts_with(symbol, "<[") || !text_ends_with(symbol, "]>"))
        return symbol;
    return arena_format(arena, "<%.*s>", (int)strlen(symbol) - 4, symbol + 2);
}
