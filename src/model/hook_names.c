#include "model/hook_names.h"

#include "base/text.h"

static const char *const HOOKS[] = {"mcount", "fentry__", "gnu_mcount_nc", "gprof_mcount", NULL};

static const char *const HELPERS[] = {"mcount_internal",
                                      "mcount_private",
                                      "mcount_newent",
                                      "dl_mcount",
                                      "dl_mcount_wrapper",
                                      "dl_mcount_wrapper_check",
                                      "mcleanup",
                                      "moncount",
                                      "cyg_profile_func_enter",
                                      "cyg_profile_func_exit",
                                      NULL};

const char *name_without_prefix(const char *name)
{
    while (*name == '_' || *name == '.')
        name++;
    return name;
}

/* Whether `name` is one of `words`, followed by what `ends_well` accepts. */
static bool is_listed(const char *name, const char *const *words, bool (*ends_well)(const char *))
{
    name = name_without_prefix(name);
    for (; *words; words++)
        if (*name == **words && text_starts_with(name, *words) && ends_well(name + strlen(*words)))
            return true;
    return false;
}

static bool ends_symbol(const char *rest)
{
    return !*rest || *rest == '@';
}

/* GNU ld's veneers for Arm, its addends for PowerPC, Mach-O's stubs, and compilers' clones. */
static bool ends_stub(const char *rest)
{
    static const char *const endings[] = {"_veneer", "_from_thumb", "_from_arm", NULL};
    return ends_symbol(rest) || strchr("+$.", *rest) || text_is_one_of(rest, endings);
}

/* Skips what GNU ld and LLD put before the target's name in that of a stub. */
static const char *stub_target(const char *name)
{
    static const char *const marks[] = {
        ".plt_call.", ".plt_branch.", ".long_branch.", ".plt_pic32.",    ".plt_call32.", ".pic.",
        "Thunk_",     "__plt_pcrel_", "__plt_",        "__long_branch_", "__toc_save_"};
    bool has_dot = strchr(name, '.'), is_reserved = text_starts_with(name, "__");
    for (size_t i = 0; i < LENGTH_OF(marks); i++) {
        const char *mark =
            (*marks[i] == '.' ? has_dot : is_reserved) ? strstr(name, marks[i]) : NULL;
        if (mark)
            return mark + strlen(marks[i]);
    }
    return name;
}

/* Most names are mangled ones, which are long and never the profiler's. */
static bool is_mangled(const char *name)
{
    return name[0] == '_' && name[1] == 'Z';
}

bool name_is_mcount(const char *name)
{
    return is_listed(name, HOOKS, ends_symbol);
}

bool name_leads_to_mcount(const char *name)
{
    return name_is_mcount(name) ||
           (!is_mangled(name) && (strstr(name, "mcount") || strstr(name, "fentry")) &&
            is_listed(stub_target(name), HOOKS, ends_stub));
}

bool name_is_overhead(const char *name)
{
    if (is_mangled(name))
        return false;
    const char *target = stub_target(name);
    return is_listed(target, HOOKS, ends_stub) || is_listed(target, HELPERS, ends_stub) ||
           text_starts_with(name, "anyprof_gmon_");
}
