/* gprof_tables_join: which row of the flat profile is which entry of the call graph. GNU's rows
 * have no entry numbers, and statics and C++ destructors share names, so the figures decide. */
#include "formats/named/gprof/tables.h"

#include <math.h>

/* What a row and an entry of the same name must also share. */
typedef enum { BY_CALLS_AND_TIME, BY_CALLS, BY_NAME_ALONE, MATCH_COUNT } Match;

static uint64_t key_of(Match match, uint64_t calls, Decimal self)
{
    if (match == BY_CALLS_AND_TIME)
        return calls ^ (uint64_t)fmin(self.value * 100 + 0.5, UINT32_MAX) << 32;
    return match == BY_CALLS ? calls : 0;
}

static void attach(GprofTables *tables, uint32_t row, uint32_t index, bool *is_joined)
{
    Entry *entry = &tables->entries.items[index];
    const FlatRow *figures = &tables->rows.items[row].figures;
    entry->row = row;
    entry->self = figures->self;
    entry->calls = figures->calls;
    is_joined[row] = true;
}

static bool attach_if_agreed(GprofTables *tables, uint32_t row, uint32_t index, bool *is_joined,
                             Error *error)
{
    const Entry *entry = &tables->entries.items[index];
    const ListedRow *listed = &tables->rows.items[row];
    if (entry->name != listed->name || entry->row != NO_INDEX ||
        (entry->is_printed && entry->calls != listed->figures.calls))
        return FAIL(error,
                    "line %zu of the flat profile disagrees with the call graph, as if they were "
                    "of different runs; save the report again",
                    listed->line_number);
    attach(tables, row, index, is_joined);
    return true;
}

static bool join_by_number(GprofTables *tables, bool *is_joined, Error *error)
{
    for (uint32_t row = 0; row < tables->rows.count; row++) {
        uint32_t number = tables->rows.items[row].figures.label.number;
        if (number == NO_INDEX)
            continue;
        tables->is_traditional = true;
        uint32_t entry = pair_map_get(&tables->entry_of_number, number, 0);
        if (entry != NO_INDEX && !attach_if_agreed(tables, row, entry, is_joined, error))
            return false;
    }
    return true;
}

static bool join_by_name(GprofTables *tables, Match match, bool *is_joined, Error *error)
{
    /* The entries that still lack a row, in a chain for each key. */
    CLEANUP(pair_map_free) PairMap first = {0};
    AUTO_FREE uint32_t *next = allocate_indexes(tables->entries.count);
    for (uint32_t i = (uint32_t)tables->entries.count; i--;) {
        const Entry *entry = &tables->entries.items[i];
        if (entry->row != NO_INDEX)
            continue;
        uint64_t calls = entry->is_printed ? entry->calls : entry->calls_in_arcs;
        uint32_t *slot = pair_map_slot(&first, entry->name, key_of(match, calls, entry->self));
        next[i] = *slot;
        *slot = i;
    }
    for (uint32_t row = 0; row < tables->rows.count; row++) {
        const FlatRow *figures = &tables->rows.items[row].figures;
        if (is_joined[row] || figures->label.number != NO_INDEX)
            continue;
        uint32_t *slot = pair_map_slot(&first, tables->rows.items[row].name,
                                       key_of(match, figures->calls, figures->self));
        uint32_t entry = *slot;
        if (entry == NO_INDEX)
            continue;
        *slot = next[entry];
        if (!attach_if_agreed(tables, row, entry, is_joined, error))
            return false;
    }
    return true;
}

bool gprof_tables_join(GprofTables *tables, Error *error)
{
    AUTO_FREE bool *is_joined = allocate(tables->rows.count, sizeof *is_joined);
    if (!join_by_number(tables, is_joined, error))
        return false;
    for (Match match = 0; match < MATCH_COUNT; match++)
        if (!join_by_name(tables, match, is_joined, error))
            return false;
    for (uint32_t row = 0; row < tables->rows.count; row++) {
        if (is_joined[row])
            continue;
        ARRAY_PUSH(&tables->entries, (Entry){.name = tables->rows.items[row].name});
        attach(tables, row, (uint32_t)tables->entries.count - 1, is_joined);
    }
    return true;
}
