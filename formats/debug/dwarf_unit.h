/* One compilation unit, as the parts of the DWARF reader share it. */
#pragma once

#include "formats/debug/dwarf_file.h"
#include "formats/debug/line_table.h"
#include "model/source_facts.h"

typedef struct {
    const char *folder, *name; /* As the line table's header has them. */
    const char *path;          /* Joined when first needed. */
    bool is_in_unit_folder;
    Md5 digest;       /* Zeros if there is none. */
    FileFacts *facts; /* During a survey, if the file needs landmarks. */
} UnitFile;

/* A function, or one inlined call. */
typedef struct {
    uint32_t caller; /* The scope it was inlined into; NO_INDEX for a function. */
    uint32_t call_file, call_line;
    DieValue origin; /* The entry that describes the inlined function. */
} Scope;

typedef struct {
    DwarfFile *file;
    UnitHeader header;
    uint64_t base_address;
    uint64_t addresses_offset; /* Of its part of .debug_addr. */

    bool has_read_lines, has_sought_only_file;
    const char *only_file;
    const char *folder; /* The compiler's working directory; may be NULL. */
    ARRAY(UnitFile) files;
    LineTable lines;

    bool has_read_scopes;
    DwarfFile *split; /* The .dwo file that has its entries, if it is only a skeleton. */
    ARRAY(Scope) scopes;
    RangeMap innermost_scopes;
} Unit;

static inline FileFacts *unit_file_facts(const Unit *unit, uint64_t index)
{
    return index < unit->files.count ? unit->files.items[index].facts : NULL;
}

/* dwarf_ranges.c */

/* Whether code at these addresses was linked in. Linkers leave the debug information of discarded
 * functions in place, at or near address 0 or the highest address. */
bool code_was_kept(const Image *image, uint64_t low, uint64_t high);
/* The address that an attribute gives, directly or by index. */
uint64_t unit_address(const Unit *unit, DieValue value);
/* Maps the code of an entry, which is in `file`, to `value`. False if it states no addresses. */
bool unit_add_ranges(const Unit *unit, DwarfFile *file, Dwarf_Die die, RangeMap *map,
                     uint32_t value);

/* dwarf_lines.c */

void unit_read_lines(Unit *unit);
/* The base name of the unit's source, if the header of a DWARF 5 line table lists no other. */
const char *unit_only_file(Unit *unit);
/* NULL if there is no such file. */
const char *unit_file_path(Unit *unit, uint32_t index);
void unit_survey_rows(Unit *unit, SourceFacts *facts);

/* dwarf_walk.c */

/* Sees a function or an inlined call, and returns the `scope` that the entries within it get. */
typedef uint32_t ScopeVisitor(void *context, Dwarf_Die die, Dwarf_Half tag, uint32_t scope);
void walk_scopes(DwarfFile *file, Dwarf_Die root, ScopeVisitor *visit, void *context);

/* dwarf_survey.c */

void unit_survey(Unit *unit, SourceFacts *facts);

/* dwarf_scopes.c */

void unit_read_scopes(Unit *unit);
/* The symbol of the function that a scope inlines, or else its name. */
const char *unit_scope_name(const Unit *unit, const Scope *scope);

/* dwarf_package.c */

/* One split unit of a .dwp file, as if it were a .dwo file. NULL if it has no such unit. */
DwarfFile *dwarf_package_open_unit(DwarfFile *package, uint64_t id);

/* dwarf_links.c */

/* Opens the file that dwz moved shared entries to, if there is one. */
void dwarf_open_supplement(DwarfFile *file);
/* If the unit is a skeleton, sets unit->split and returns the whole unit's entry; else NULL. */
Dwarf_Die unit_open_split(Unit *unit);
