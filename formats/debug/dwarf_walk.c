/* Visits the functions and inlined calls in a unit's tree of entries. */
#include "formats/debug/dwarf_unit.h"

enum { DEEPEST_TREE = 1000 };

typedef struct {
    DwarfFile *file;
    ScopeVisitor *visit;
    void *context;
    Dwarf_Off offset; /* Of the last entry, which every later one must follow. */
} Walk;

static void walk_children(Walk *walk, Dwarf_Die parent, uint32_t scope, unsigned depth);

static void walk_entry(Walk *walk, Dwarf_Die die, uint32_t scope, unsigned depth)
{
    Dwarf_Half tag = die_tag(walk->file, die);
    switch (tag) {
    case DW_TAG_subprogram: /* Even one with no code can hold nested functions. */
    case DW_TAG_inlined_subroutine:
        walk_children(walk, die, walk->visit(walk->context, die, tag, scope), depth);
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
        dwarf_file_damaged(file, "entries are nested deeper than the limit of 1000");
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
        walk_entry(walk, die, scope, depth + 1);
        result = dwarf_siblingof_b(file->debug, die, true, &next, &file->error);
    }
}

void walk_scopes(DwarfFile *file, Dwarf_Die root, ScopeVisitor *visit, void *context)
{
    walk_children(&(Walk){.file = file, .visit = visit, .context = context}, root, NO_INDEX, 0);
}
