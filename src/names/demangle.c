#include "names/demangle.h"

#include <setjmp.h>

#include "base/text.h"
#include "config.h"
#include "names/fortran.h"

#define BLOCK_MARK "_block_invoke"
#define DIGITS "0123456789"

typedef struct {
    size_t length;
    bool is_full;
    jmp_buf when_full;
    char text[MAX_DEMANGLED];
} Name;

bool demangle_style_named(const char *name, DemangleStyle *style)
{
    static const char *const names[] = {
        [DEMANGLE_AUTO] = "auto", [DEMANGLE_NONE] = "none", [DEMANGLE_GNU_V3] = "gnu-v3",
        [DEMANGLE_JAVA] = "java", [DEMANGLE_GNAT] = "gnat", [DEMANGLE_DLANG] = "dlang",
        [DEMANGLE_RUST] = "rust"};
    for (size_t i = 0; i < LENGTH_OF(names); i++) {
        if (text_equal(name, names[i])) {
            *style = (DemangleStyle)i;
            return true;
        }
    }
    return false;
}

static bool append(Name *name, const char *text, size_t length)
{
    name->is_full = length >= sizeof name->text - name->length;
    if (name->is_full)
        return false;
    memcpy(name->text + name->length, text, length);
    name->length += length;
    return true;
}

static bool append_and_free(Name *name, char *text)
{
    AUTO_FREE char *owned = text;
    return owned && append(name, owned, strlen(owned));
}

#ifdef HAVE_LIBIBERTY

#define HAVE_DECL_BASENAME 1
#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

enum { OPTIONS = DMGL_PARAMS | DMGL_ANSI };

/* The demanglers that call this keep their state on the stack, so they can be left at any time. */
static void collect(const char *text, size_t length, void *context)
{
    Name *name = context;
    if (length && !append(name, text, length)) /* Rust's gives NULL for an empty identifier. */
        _longjmp(name->when_full, 1);
}

/* libiberty refuses names over 1,024 bytes unless its limit is lifted. It then takes stack in
 * proportion to the templates times the references to their parameters. */
static int options_for_length(const char *mangled)
{
    enum { LARGEST_PRODUCT = 1 << 16 };
    if (strlen(mangled) <= DEMANGLE_RECURSION_LIMIT / 2)
        return OPTIONS;
    size_t templates = 0, references = 0;
    for (const char *at = mangled; *at; at++) {
        templates += *at == 'I';
        references += (*at == 'R' || *at == 'O') && (at[1] == 'T' || at[1] == 'S');
    }
    return templates * references <= LARGEST_PRODUCT ? OPTIONS | DMGL_NO_RECURSE_LIMIT : OPTIONS;
}

/* Rust's older names are C++ names that end in a hash of 17 characters, the first an h. */
static bool demangle_rust(const char *mangled, Name *name)
{
    size_t start = name->length;
    if ((mangled[1] == 'R' || strstr(mangled, "17h")) &&
        rust_demangle_callback(mangled, OPTIONS, collect, name))
        return true;
    name->length = start;
    return false;
}

static bool demangle_into(Name *name, const char *mangled, DemangleStyle style)
{
    if (_setjmp(name->when_full))
        return false;
    switch (style) {
    case DEMANGLE_JAVA:
        return java_demangle_v3_callback(mangled, collect, name);
    case DEMANGLE_GNAT:
        return append_and_free(name, ada_demangle(mangled, OPTIONS));
    case DEMANGLE_DLANG:
        return append_and_free(name, dlang_demangle(mangled, OPTIONS));
    case DEMANGLE_RUST:
        return demangle_rust(mangled, name);
    default:
        return (style == DEMANGLE_AUTO && demangle_rust(mangled, name)) ||
               cplus_demangle_v3_callback(mangled, options_for_length(mangled), collect, name);
    }
}

#else

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ ABI has no C header. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

static bool demangle_into(Name *name, const char *mangled, DemangleStyle style)
{
    int status;
    return (style == DEMANGLE_AUTO || style == DEMANGLE_GNU_V3) &&
           text_starts_with(mangled, "_Z") &&
           append_and_free(name, __cxa_demangle(mangled, NULL, NULL, &status));
}

#endif

static bool may_be_mangled(const char *text, DemangleStyle style)
{
    if (style == DEMANGLE_GNAT) /* Ada's names have no prefix. */
        return *text && *text != '<';
    return style != DEMANGLE_NONE && text[0] == '_' && text[1] && strchr("ZRGD", text[1]);
}

/* Demangles the part of `symbol` from `start` to any @, and keeps what is around it. */
static const char *demangle_part(Arena *arena, const char *symbol, const char *start,
                                 DemangleStyle style)
{
    size_t length = strcspn(start, "@");
    if (length > MAX_MANGLED)
        return symbol;
    const char *suffix = start + length;
    AUTO_FREE char *copy = *suffix ? format_string("%.*s", (int)length, start) : NULL;
    Name name;
    name.length = 0;
    bool is_done = append(&name, symbol, (size_t)(start - symbol)) &&
                   demangle_into(&name, copy ? copy : start, style) &&
                   append(&name, suffix, strlen(suffix));
    return is_done ? arena_copy(arena, name.text, name.length) : symbol;
}

/* Clang writes __main_block_invoke_2, __9-[A add:]_block_invoke and ___Z1fv_block_invoke. */
static const char *demangle_block(Arena *arena, const char *symbol)
{
    const char *mark = text_starts_with(symbol, "__") ? strstr(symbol, BLOCK_MARK) : NULL;
    if (!mark || mark < symbol + 3)
        return NULL;
    const char *owner = symbol + 2 + strspn(symbol + 2, DIGITS),
               *serial = mark + strlen(BLOCK_MARK);
    serial += *serial == '_';
    int digits = (int)strspn(serial, DIGITS);
    if (serial[digits] && serial[digits] != '.')
        return NULL;
    owner = demangle(arena, arena_copy(arena, owner, (size_t)(mark - owner)), DEMANGLE_AS_GNU);
    return arena_format(arena, "%s::{block#%.*s}%s", owner, digits ? digits : 1,
                        digits ? serial : "1", serial + digits);
}

const char *demangle(Arena *arena, const char *symbol, DemangleStyle style)
{
    if (style == DEMANGLE_AUTO) {
        const char *other = demangle_fortran(arena, symbol);
        other = other ? other : demangle_block(arena, symbol);
        if (other)
            return text_printable(arena, other);
    }
    style = style == DEMANGLE_AS_GNU ? DEMANGLE_AUTO : style;
    const char *start = symbol;
    while (*start == '.' || *start == '$') /* Entry points on PowerPC and PA-RISC. */
        start++;
    if (may_be_mangled(start, style))
        symbol = demangle_part(arena, symbol, start, style);
    return text_printable(arena, symbol);
}

bool demangle_finds_too_new(const char *symbol)
{
    if (!text_starts_with(symbol, "_Z") || strlen(symbol) > MAX_MANGLED)
        return false;
    AUTO_FREE char *mangled = format_string("%.*s", (int)strcspn(symbol, "@"), symbol);
    Name name;
    name.length = 0;
    name.is_full = false;
    return !demangle_into(&name, mangled, DEMANGLE_AUTO) && !name.is_full;
}
