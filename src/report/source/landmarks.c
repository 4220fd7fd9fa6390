#include "report/source/landmarks.h"

#include "base/text.h"
#include "names/name_parts.h"

/* The name without its parameters, or what Fortran compilers add. It lasts until the next call. */
static const char *written_name(Output *scratch, const char *symbol)
{
    CLEANUP(arena_free) Arena arena = {0};
    const char *member = strstr(symbol, "_MOD_");
    scratch->length = 0;
    put_bare_name(scratch,
                  member ? member + strlen("_MOD_") : demangle(&arena, symbol, DEMANGLE_AS_GNU));
    return output_text(scratch);
}

/* The compiler may have written a C++ constructor or destructor, at its class's line. */
static bool may_be_implicit(const char *symbol)
{
    static const char *const codes[] = {"C1E", "C2E", "CI1", "CI2", "D0E", "D1E", "D2E"};
    for (size_t i = 0; i < LENGTH_OF(codes); i++)
        if (strstr(symbol, "_ZN") && strstr(symbol, codes[i]))
            return true;
    return false;
}

static void mark_functions(SourceFacts *facts, const Profile *profile, Output *scratch)
{
    /* A function whose calls were counted by address begins by calling mcount. */
    AUTO_FREE bool *is_counted = allocate(profile->functions.count, sizeof *is_counted);
    FOR_EACH (call, &profile->calls)
        is_counted[call->callee] |= call->count > 0;
    FOR_EACH (function, &profile->functions) {
        if (!function->file)
            continue;
        bool is_whole = !strchr(function->symbol, '.');
        bool has_head = is_whole && function->address != NO_ADDRESS &&
                        is_counted[function - profile->functions.items] &&
                        profile->modules.items[function->module].counts_calls;
        /* The source may define it under any of its aliases. */
        bool is_doubtful = function->aliases || may_be_implicit(function->symbol);
        Landmark entry = {.kind = is_doubtful ? LANDMARK_LIKELY
                                  : has_head  ? LANDMARK_HEAD
                                              : LANDMARK_ENTRY,
                          .line = function->line,
                          .name = written_name(scratch, function->symbol)};
        source_facts_mark(facts, source_facts_list(facts, function->file), entry);
    }
}

void source_facts_of_profile(SourceFacts *facts, const Profile *profile)
{
    CLEANUP(output_free) Output scratch = {0};
    mark_functions(facts, profile, &scratch);
    FOR_EACH (source, &profile->sources) {
        if (!source->file)
            continue;
        Landmark code = {.kind = source->inlined ? LANDMARK_LIKELY : LANDMARK_CODE,
                         .line = source->line,
                         .name = source->inlined ? written_name(&scratch, source->inlined) : NULL};
        source_facts_mark(facts, source_facts_list(facts, source->file), code);
    }
}
