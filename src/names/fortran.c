#include "names/fortran.h"

#include <ctype.h>

#include "base/output.h"
#include "base/text.h"

/* All three compilers write names in lower case, which leaves the capitals for marks. */
static const char *after_name(const char *text)
{
    return text + strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_$");
}

static bool is_end(const char *at)
{
    return !*at || *at == '.' || *at == '@';
}

/* __module_MOD_procedure */
static const char *from_gfortran(Arena *arena, const char *symbol)
{
    const char *module = symbol + 2, *mark = strstr(module, "_MOD_");
    if (!mark || !islower((unsigned char)*module) || !is_end(after_name(mark + 5)))
        return NULL;
    return arena_format(arena, "%.*s::%s", (int)(mark - module), module, mark + 5);
}

/* _Q, then any of Mmodule, Ssubmodule and Fhost, then Pprocedure. The main program is _QQmain. */
static const char *from_flang(Arena *arena, const char *symbol)
{
    if (text_starts_with(symbol, "_QQmain") && is_end(symbol + strlen("_QQmain")))
        return arena_format(arena, "MAIN%s", symbol + strlen("_QQmain"));
    CLEANUP(output_free) Output name = {0};
    for (const char *at = symbol + 2; *at && strchr("MSFP", *at); at = after_name(at + 1)) {
        const char *end = after_name(at + 1);
        if (*at == 'P' && end > at + 1 && is_end(end))
            return arena_format(arena, "%s%s", output_text(&name), at + 1);
        if (end > at + 1) /* The main program's scope has no name. */
            put_format(&name, "%.*s::", (int)(end - at - 1), at + 1);
    }
    return NULL;
}

/* module_mp_procedure_ and host_IP_procedure_ */
static const char *from_intel(Arena *arena, const char *symbol)
{
    const char *end = symbol + strcspn(symbol, ".@");
    if (!islower((unsigned char)*symbol) || end[-1] != '_')
        return NULL;
    CLEANUP(output_free) Output name = {0};
    bool has_scope = false;
    for (const char *at = symbol; at < end - 1;) {
        bool is_mark =
            at + 5 < end && (text_starts_with(at, "_mp_") || text_starts_with(at, "_IP_"));
        if (!is_mark && isupper((unsigned char)*at))
            return NULL;
        put_bytes(&name, is_mark ? "::" : at, is_mark ? 2 : 1);
        at += is_mark ? 4 : 1;
        has_scope |= is_mark;
    }
    return has_scope ? arena_format(arena, "%s%s", output_text(&name), end) : NULL;
}

const char *demangle_fortran(Arena *arena, const char *symbol)
{
    if (text_starts_with(symbol, "__"))
        return from_gfortran(arena, symbol);
    return text_starts_with(symbol, "_Q") ? from_flang(arena, symbol) : from_intel(arena, symbol);
}
