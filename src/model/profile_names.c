/* Demangling, the largest single cost of a report, shared among threads. */
#include "model/profile.h"

#include "base/parallel.h"

enum { NAMES_PER_BATCH = 512 };

/* The other threads touch nothing of the profile, which can therefore grow and be sorted. */
struct Naming {
    StringArray texts; /* Symbols, each of which is replaced by its name. */
    DemangleStyle style;
    Crew *crew;
};

static void name_batch(void *context, size_t start, size_t end, Arena *arena)
{
    const Naming *naming = context;
    const char **texts = naming->texts.items;
    for (size_t i = start; i < end; i++)
        texts[i] = demangle(arena, texts[i], naming->style);
}

void profile_name_early(Profile *profile, const IndexArray *functions, DemangleStyle style)
{
    if (profile->early_naming)
        return;
    Naming *naming = profile->early_naming = allocate(1, sizeof *naming);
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
}
