/* A unit's functions and inlined calls, from its tree of entries. */
#include "base/numbers.h"
#include "formats/debug/dwarf_unit.h"

enum { LONGEST_ORIGIN_CHAIN = 16 };

/* Returns the new scope, or NO_INDEX if the entry has no code. */
static uint32_t add_scope(Unit *unit, Dwarf_Die die, uint32_t caller)
{
    DwarfFile *entries = unit->split ? unit->split : unit->file;
    uint32_t index = (uint32_t)unit->scopes.count;
    size_t ranges_before = unit->innermost_scopes.count;
    unit_add_ranges(unit, entries, die, &unit->innermost_scopes, index);
    /* An inlined call with no code of its own may still hold calls that have some. */
    if (caller == NO_INDEX && unit->innermost_scopes.count == ranges_before)
        return NO_INDEX;
    Scope scope = {.caller = caller};
    if (caller != NO_INDEX) {
        DieValue file = die_value(entries, die, DW_AT_call_file);
        scope.call_file = file.kind ? (uint32_t)SMALLER(file.number, NO_INDEX) : NO_INDEX;
        scope.call_line = (uint32_t)die_value(entries, die, DW_AT_call_line).number;
        scope.origin = die_value(entries, die, DW_AT_abstract_origin);
    }
    ARRAY_PUSH(&unit->scopes, scope);
    return index;
}

static uint32_t visit_scope(void *context, Dwarf_Die die, Dwarf_Half tag, uint32_t scope)
{
    if (tag == DW_TAG_subprogram)
        return add_scope(context, die, NO_INDEX);
    return scope == NO_INDEX ? NO_INDEX : add_scope(context, die, scope);
}

/* Unoptimised code often has no inlined call, and a unit's abbreviations tell at a fraction of the
 * cost of its entries. */
static bool may_have_inlining(const Unit *unit)
{
    Cursor table = dwarf_file_section(unit->file, DEBUG_ABBREV);
    cursor_seek(&table, unit->header.abbreviations);
    while (cursor_uleb128(&table)) {
        if (cursor_uleb128(&table) == DW_TAG_inlined_subroutine)
            return true;
        cursor_skip(&table, 1); /* Whether it has children. */
        for (uint64_t name = 1, form = 1; name || form;) {
            name = cursor_uleb128(&table);
            form = cursor_uleb128(&table);
            if (form == DW_FORM_implicit_const)
                cursor_uleb128(&table); /* It is signed, but ends in the same way. */
        }
    }
    return table.failed;
}

void unit_read_scopes(Unit *unit)
{
    if (unit->has_read_scopes)
        return;
    unit->has_read_scopes = true;
    AUTO_DIE Dwarf_Die split_die = unit_open_split(unit);
    if (!split_die && !may_have_inlining(unit))
        return;
    walk_scopes(split_die ? unit->split : unit->file, split_die ? split_die : unit->header.die,
                visit_scope, unit);
    range_map_finish(&unit->innermost_scopes, LAST_ADDED_WINS);
}

/* An inlined call points to an abstract function, which may point to its declaration. */
static const char *find_name(DwarfFile *file, DieValue origin)
{
    const char *name = NULL;
    for (int step = 0; step < LONGEST_ORIGIN_CHAIN && origin.kind >= VALUE_REFERENCE; step++) {
        if (origin.kind == VALUE_SUPPLEMENT_REFERENCE)
            file = file->supplement;
        AUTO_DIE Dwarf_Die die = NULL;
        if (!file || !dwarf_file_ok(file, dwarf_offdie_b(file->debug, origin.number, true, &die,
                                                         &file->error)))
            break;
        const char *symbol =
            die_either_string(file, die, DW_AT_linkage_name, DW_AT_MIPS_linkage_name);
        if (symbol)
            return symbol;
        if (!name)
            name = die_string(file, die, DW_AT_name);
        origin = die_either_value(file, die, DW_AT_abstract_origin, DW_AT_specification);
    }
    return name;
}

const char *unit_scope_name(const Unit *unit, const Scope *scope)
{
    DwarfFile *file = unit->split ? unit->split : unit->file;
    uint32_t *known = pair_map_slot(&file->names, scope->origin.kind, scope->origin.number);
    if (*known == NO_INDEX) {
        const char *name = find_name(file, scope->origin);
        *known = string_set_add(&file->strings, name ? name : "<unknown>");
    }
    return file->strings.strings.items[*known];
}
