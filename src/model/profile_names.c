/* Demangling is the largest single cost of a report, and so is shared among threads. */
#include "model/profile_names.h"

#include "base/parallel.h"
#include "base/text.h"
#include "names/invented.h"
#include "names/toolchain.h"

enum { NAMES_PER_BATCH = 512, SYMBOLS_AHEAD = 2, LONG_SYMBOL = 192 };

/* The other threads touch nothing of the profile, which can therefore grow and be sorted. */
struct EarlyNames {
    StringArray texts; /* Symbols, each of which is replaced by its name. */
    DemangleStyle style;
    Crew *crew;
};

static void name_batch(void *context, size_t start, size_t end, Arena *arena)
{
    const EarlyNames *naming = context;
    const char **texts = naming->texts.items;
    for (size_t i = start; i < end; i++) {
        if (i + SYMBOLS_AHEAD < end)
            prefetch_bytes(texts[i + SYMBOLS_AHEAD], LONG_SYMBOL);
        texts[i] = demangle(arena, texts[i], naming->style);
    }
}

void profile_name_early(Profile *profile, const IndexArray *functions, DemangleStyle style)
{
    if (profile->early_naming)
        return;
    EarlyNames *naming = profile->early_naming = allocate(1, sizeof *naming);
    naming->style = style;
    ARRAY_RESERVE(&naming->texts, functions->count);
    FOR_EACH (index, functions) {
        Function *function = &profile->functions.items[*index];
        ARRAY_PUSH(&naming->texts, function->symbol);
        function->early_name = (uint32_t)naming->texts.count;
    }
    naming->crew = crew_start(
        &(Chores){naming->texts.count, NAMES_PER_BATCH, naming, name_batch, &profile->arena});
}

static void forget_naming(Profile *profile)
{
    ARRAY_FREE(&profile->early_naming->texts);
    free(profile->early_naming);
    profile->early_naming = NULL;
}

void profile_cancel_naming(Profile *profile)
{
    if (!profile->early_naming)
        return;
    crew_cancel(profile->early_naming->crew);
    forget_naming(profile);
}

static void collect_names(Profile *profile)
{
    if (!profile->early_naming)
        return;
    crew_finish(profile->early_naming->crew);
    FOR_EACH (function, &profile->functions) {
        if (function->early_name)
            function->name = profile->early_naming->texts.items[function->early_name - 1];
        function->early_name = 0;
    }
    forget_naming(profile);
}

static void name_inlined_functions(Profile *profile, DemangleStyle style)
{
    CLEANUP(pair_map_free) PairMap first_with_symbol = {0};
    FOR_EACH (source, &profile->sources) {
        if (!source->inlined)
            continue;
        uint32_t *first = pair_map_slot(&first_with_symbol, (uintptr_t)source->inlined, 0);
        if (*first == NO_INDEX) {
            *first = (uint32_t)(source - profile->sources.items);
            source->name = demangle(&profile->arena, source->inlined, style);
        }
        source->name = profile->sources.items[*first].name;
    }
}

static void name_invented_functions(Profile *profile, DemangleStyle style)
{
    FOR_EACH (function, &profile->functions) {
        if (!function->is_invented)
            continue;
        if (style != DEMANGLE_AS_GNU && style != DEMANGLE_NONE &&
            symbol_is_unnamed_code(function->symbol))
            function->name = unnamed_code_name(&profile->arena, function->symbol,
                                               profile->modules.items[function->module].path);
        else
            function->name = whole_module_name(&profile->arena, function->name);
    }
}

/* The symbols that are still without a name and that a toolchain may know, and their names. */
typedef struct {
    StringSet symbols;
    StringArray names;
} Leftovers;

static void add_leftover(Leftovers *leftovers, const char *symbol, const char *name)
{
    if (symbol && name == symbol && toolchain_may_know(symbol) &&
        string_set_add(&leftovers->symbols, symbol) == leftovers->names.count)
        ARRAY_PUSH(&leftovers->names, symbol);
}

static Leftovers ask_toolchains(Profile *profile)
{
    Leftovers leftovers = {0};
    FOR_EACH (function, &profile->functions)
        if (function->is_used)
            add_leftover(&leftovers, function->symbol, function->name);
    FOR_EACH (source, &profile->sources)
        add_leftover(&leftovers, source->inlined, source->name);
    if (leftovers.names.count)
        toolchain_demangle(&profile->arena, &leftovers.names);
    return leftovers;
}

static const char *better_name(const Leftovers *leftovers, const char *name)
{
    uint32_t index =
        name && leftovers->names.count ? string_set_find(&leftovers->symbols, name) : NO_INDEX;
    return index < leftovers->names.count ? leftovers->names.items[index] : name;
}

static void leftovers_free(Leftovers *leftovers)
{
    string_set_free(&leftovers->symbols);
    ARRAY_FREE(&leftovers->names);
}

static void name_by_toolchains(Profile *profile)
{
    CLEANUP(leftovers_free) Leftovers leftovers = ask_toolchains(profile);
    FOR_EACH (function, &profile->functions)
        function->name = better_name(&leftovers, function->name);
    FOR_EACH (source, &profile->sources)
        source->name = better_name(&leftovers, source->name);
}

void profile_add_toolchain_aliases(Profile *profile)
{
    CLEANUP(leftovers_free) Leftovers leftovers = ask_toolchains(profile);
    FOR_EACH (function, &profile->functions) {
        const char *name = better_name(&leftovers, function->name);
        if (!text_equal(name, function->name))
            function->aliases = function->aliases
                                    ? arena_format(&profile->arena, "%s" ALIAS_SEPARATOR "%s",
                                                   function->aliases, name)
                                    : name;
    }
}

Subject function_subject(const Profile *profile, uint32_t index)
{
    const Function *function = &profile->functions.items[index];
    return (Subject){.symbol = function->symbol,
                     .name = function->name,
                     .file = function->file,
                     .line = function->line,
                     .aliases = function->aliases,
                     .module = profile->modules.items[function->module].path,
                     .address = function->address,
                     .number = index + 1};
}

void profile_name_functions(Profile *profile, DemangleStyle style, bool names_unused)
{
    collect_names(profile);
    AUTO_ARRAY IndexArray left = {0};
    FOR_EACH (function, &profile->functions) {
        if (!function->name && (function->is_used || names_unused))
            ARRAY_PUSH(&left, (uint32_t)(function - profile->functions.items));
        else if (!function->name)
            function->name = function->symbol;
    }
    profile_name_early(profile, &left, style);
    collect_names(profile);
    name_inlined_functions(profile, style);
    name_invented_functions(profile, style);
    if (style == DEMANGLE_AUTO)
        name_by_toolchains(profile);
}
