#include "analysis/compare/match.h"

#include "base/numbers.h"
#include "names/invented.h"
#include "names/match_names.h"

/* The identities of one module and name. */
typedef struct {
    const char *name, *library;
    unsigned file_depth;
    bool lacks_file, spans_modules;
} Namesakes;

typedef struct {
    Namesakes *items;
    size_t count;
} NamesakesArray;

/* Returns each identity's group. */
static uint32_t *group_namesakes(const Trials *trials, NamesakesArray *groups)
{
    CLEANUP(pair_map_free) PairMap index = {0};
    uint32_t *group_of = allocate_indexes(trials->identities.count);
    groups->items = allocate(trials->identities.count, sizeof *groups->items);
    for (size_t i = 0; i < trials->identities.count; i++) {
        const Identity *identity = &trials->identities.items[i];
        uint32_t *slot = pair_map_slot(&index, (uintptr_t)identity->stable_name,
                                       trials->lacks_modules ? 0 : (uintptr_t)identity->library);
        if (*slot == NO_INDEX) {
            *slot = (uint32_t)groups->count++;
            groups->items[*slot] =
                (Namesakes){.name = identity->name, .library = identity->library};
        }
        Namesakes *group = &groups->items[group_of[i] = *slot];
        group->file_depth = LARGER(group->file_depth, identity->file_depth);
        group->lacks_file |= !identity->file;
        group->spans_modules |= group->library != identity->library;
    }
    return group_of;
}

static void note_inseparable(const NamesakesArray *groups, Diagnostics *diagnostics)
{
    const char *example = NULL;
    size_t count = 0;
    FOR_EACH (group, groups)
        if (group->file_depth && group->lacks_file && !count++)
            example = group->name;
    if (count)
        diagnose(diagnostics, DIAG_SAME_NAME,
                 "the functions called %s are added together, as their source files are unknown%s; "
                 "build with -g to tell them apart",
                 example, count > 1 ? ", and so are others that share a name" : "");
}

/* As in the reports, unless the row adds up the code of several modules. `rows` has the groups. */
static void name_unnamed_code(Comparison *comparison, Trials *trials, const NamesakesArray *groups,
                              const PairMap *rows)
{
    CLEANUP(arena_free) Arena scratch = {0};
    FOR_EACH (entry, &rows->entries) {
        ComparedFunction *row = &comparison->functions.items[entry->value];
        row->says_module =
            symbol_is_unnamed_code(row->name) && !groups->items[entry->first].spans_modules;
        if (row->says_module)
            row->name = string_set_intern(&trials->strings,
                                          unnamed_code_name(&scratch, row->name, row->module));
    }
}

uint32_t *match_functions(Comparison *comparison, Trials *trials, Diagnostics *diagnostics)
{
    AUTO_ARRAY NamesakesArray groups = {0};
    uint32_t *row_of = group_namesakes(trials, &groups);
    note_inseparable(&groups, diagnostics);

    CLEANUP(pair_map_free) PairMap rows = {0};
    for (size_t i = 0; i < trials->identities.count; i++) {
        const Identity *identity = &trials->identities.items[i];
        const Namesakes *group = &groups.items[row_of[i]];
        const char *qualifier = NULL;
        if (group->file_depth && !group->lacks_file)
            qualifier =
                string_set_intern(&trials->strings, path_tail(identity->file, group->file_depth));
        uint32_t *slot = pair_map_slot(&rows, row_of[i], (uintptr_t)qualifier);
        if (*slot == NO_INDEX) {
            *slot = (uint32_t)comparison->functions.count;
            ARRAY_PUSH(&comparison->functions,
                       (ComparedFunction){.name = identity->name, .qualifier = qualifier});
        }
        /* The new side comes last, so its module and file are the ones shown. */
        ComparedFunction *row = &comparison->functions.items[row_of[i] = *slot];
        if (row->name != identity->name)
            row->name = identity->stable_name;
        row->module = identity->module;
        row->is_in_library = identity->library;
        if (identity->file)
            row->file = identity->file;
    }
    name_unnamed_code(comparison, trials, &groups, &rows);
    return row_of;
}
