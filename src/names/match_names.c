#include "names/match_names.h"

#include "base/output.h"
#include "base/text.h"
#include "names/clones.h"

#define DIGITS "0123456789"
#define CLONE_MARK " [clone ."

/* Where the dotted suffixes begin, as libiberty, LLVM's demangler or a plain symbol has them. */
static const char *find_suffixes(const char *name)
{
    const char *mark = NULL;
    if (text_ends_with(name, "]"))
        mark = strstr(name, CLONE_MARK);
    else if (text_ends_with(name, ")"))
        mark = strstr(name, " (.");
    else if (!strpbrk(name, " (<"))
        mark = strchr(name + strspn(name, "."), '.');
    return mark && !strstr(mark, "...") ? mark : NULL;
}

/* Copies the suffixes that make it other code, such as ._omp_fn.0, with their numbers. */
static void sift_suffixes(const char *suffixes, Output *kept, bool *is_piece)
{
    bool keeps = false;
    for (const char *dot = strchr(suffixes, '.'); dot; dot = strchr(dot + 1, '.')) {
        const char *word = dot + 1;
        size_t length = strcspn(word, ".])");
        unsigned traits = clone_word_traits(word, length);
        if (traits & CLONE_IS_PIECE) {
            *is_piece = true;
            keeps = false;
        } else if (strspn(word, DIGITS) < length) {
            keeps = !(traits & CLONE_IS_COPY);
        }
        if (keeps)
            put_bytes(kept, dot, length + 1);
    }
}

Origin name_origin(Arena *arena, const char *name)
{
    Origin origin = {.name = name};
    const char *suffixes = find_suffixes(name);
    if (!suffixes)
        return origin;
    CLEANUP(output_free) Output kept = {0};
    sift_suffixes(suffixes, &kept, &origin.is_piece);
    bool has_brackets = kept.length && *suffixes == ' ';
    origin.name =
        arena_format(arena, "%.*s%s%s%s", (int)(suffixes - name), name,
                     has_brackets ? " [clone " : "", output_text(&kept), has_brackets ? "]" : "");
    return origin;
}

/* What a serial number follows. The first lambda or block of some compilers has none. */
static const struct {
    const char *mark, *digits, *replacement;
} SERIALS[] = {
    {"#", DIGITS, "#N"},
    {"$_", DIGITS, "$_N"},
    {"'lambda", DIGITS, "'lambdaN"},
    {"'unnamed", DIGITS, "'unnamedN"},
    {"._anon_", DIGITS, "._anon_N"},
    {"._omp_fn.", DIGITS, "._omp_fn.N"},
    {"._omp_cpyfn.", DIGITS, "._omp_cpyfn.N"},
    {".omp_outlined", DIGITS ".", ".omp_outlined.N"},
    {".omp_par", DIGITS ".", ".omp_par.N"},
    {"_block_invoke", DIGITS "_", "_block_invoke_N"},
    {"OUTLINED_FUNCTION_", DIGITS, "OUTLINED_FUNCTION_N"},
    {"<unknown 0x", DIGITS "abcdef", "<unknown 0xN"},
};

const char *name_without_serials(Arena *arena, const char *name)
{
    for (size_t i = 0; i < LENGTH_OF(SERIALS); i++) {
        CLEANUP(output_free) Output out = {0};
        const char *rest = name;
        for (const char *mark; (mark = strstr(rest, SERIALS[i].mark));) {
            put_bytes(&out, rest, (size_t)(mark - rest));
            put_text(&out, SERIALS[i].replacement);
            rest = mark + strlen(SERIALS[i].mark);
            rest += strspn(rest, SERIALS[i].digits);
        }
        if (rest != name)
            name = arena_format(arena, "%s%s", output_text(&out), rest);
    }
    return name;
}

const char *library_stem(Arena *arena, const char *path)
{
    char *stem = arena_string(arena, path_base(path)), *end = stem;
    for (const char *at = stem; *at;) {
        size_t digits = *at == '.' || *at == '-' ? strspn(at + 1, DIGITS) : 0;
        if (digits && (at[digits + 1] == '.' || !at[digits + 1]))
            at += digits + 1;
        else
            *end++ = *at++;
    }
    *end = '\0';
    return stem;
}

const char *path_tail(const char *path, unsigned depth)
{
    for (const char *at = path + strlen(path); at > path; at--)
        if ((at[-1] == '/' || at[-1] == '\\') && !--depth)
            return at;
    return path;
}
