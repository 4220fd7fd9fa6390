/* A unit's functions and inlined calls, from its tree of entries. */
#include "base/numbers.h"
#include "formats/debug/dwarf_unit.h"

enum { DEEPEST_TREE = 1000, LONGEST_ORIGIN_CHAIN = 16 };

typedef struct {
    Unit *unit;
    DwarfFile *file;
    Dwarf_Off offset; /* Of the last entry, which every later one must follow. */
} Walk;

static void walk_children(Walk *walk, Dwarf_Die parent, uint32_t scope, unsigned depth);

/* Returns the new scope, or NO_INDEX if the entry has no code. */
static uint32_t add_scope(Walk *walk, Dwarf_Die die, uint32_t caller)
{
    Unit *unit = walk->unit;
    uint32_t index = (uint32_t)unit->scopes.count;
    size_t ranges_before = unit->innermost_scopes.count;
    unit_add_ranges(unit, walk->file, die, &unit->innermost_scopes, index);
    /* An inlined call with no code of its own may still hold calls that have some. */
    if (caller == NO_INDEX && unit->innermost_scopes.count == ranges_before)
        return NO_INDEX;
    Scope scope = {.caller = caller};
    if (caller != NO_INDEX) {
        DieValue file = die_value(walk->file, die, DW_AT_call_file);
        scope.call_file = file.kind ? (uint32_t)SMALLER(file.number, NO_INDEX) : NO_INDEX;
        scope.call_line = (uint32_t)die_value(walk->file, die, DW_AT_call_line).number;
        scope.origin = die_value(walk->file, die, DW_AT_abstract_origin);
    }
    ARRAY_PUSH(&unit->scopes, scope);
    return index;
}

static void visit(Walk *walk, Dwarf_Die die, uint32_t scope, unsigned depth)
{
    switch (die_tag(walk->file, die)) {
    case DW_TAG_subprogram: /* Even one with no code can hold nested functions. */
        walk_children(walk, die, add_scope(walk, die, NO_INDEX), depth);
        break;
    case DW_TAG_inlined_subroutine:
        if (scope != NO_INDEX)
            walk_children(walk, die, add_scope(walk, die, scope), depth);
        break;
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
    case DW_TAG_with_stmt:
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_interface_type:
    case DW_TAG_enumeration_type:
        walk_children(walk, die, scope, depth);
        break;
    default:
        break;
    }
}

static void walk_children(Walk *walk, Dwarf_Die parent, uint32_t scope, unsigned depth)
{
    DwarfFile *file = walk->file;
    if (depth == DEEPEST_TREE) {
        dwarf_file_damaged(file, "entries are nested too deeply");
        return;
    }
    Dwarf_Die next;
    Dwarf_Off offset;
    int result = dwarf_child(parent, &next, &file->error);
    while (dwarf_file_ok(file, result)) {
        AUTO_DIE Dwarf_Die die = next;
        if (!dwarf_file_ok(file, dwarf_dieoffset(die, &offset, &file->error)) ||
            offset <= walk->offset) {
            dwarf_file_damaged(file, "entries form a loop");
            return;
        }
        walk->offset = offset;
        visit(walk, die, scope, depth + 1);
        result = dwarf_siblingof_b(file->debug, die, true, &next, &file->error);
    }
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
    Walk walk = {.unit = unit, .file = split_die ? unit->split : unit->file};
    walk_children(&walk, split_die ? split_die : unit->header.die, NO_INDEX, 0);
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
