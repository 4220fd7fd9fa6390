/* What a unit says of its source files: each one's MD5, or else where its functions and code are.
 */
#include "formats/debug/dwarf_unit.h"

typedef struct {
    Unit *unit;
    SourceFacts *facts;
} Survey;

/* A member function's definition says only what differs from its declaration. NULL unless that is
 * in the same unit, since each unit numbers its own files. */
static Dwarf_Die declaration_of(const Unit *unit, Dwarf_Die die)
{
    DwarfFile *file = unit->file;
    DieValue link = die_value(file, die, DW_AT_specification);
    Dwarf_Off start, length;
    Dwarf_Die declaration;
    if (link.kind != VALUE_REFERENCE ||
        !dwarf_file_ok(file, dwarf_die_CU_offset_range(die, &start, &length, &file->error)) ||
        link.number - start >= length ||
        !dwarf_file_ok(file,
                       dwarf_offdie_b(file->debug, link.number, true, &declaration, &file->error)))
        return NULL;
    return declaration;
}

static DieValue own_or_declared(DwarfFile *file, Dwarf_Die die, Dwarf_Die declaration,
                                Dwarf_Half name)
{
    DieValue value = die_value(file, die, name);
    return value.kind || !declaration ? value : die_value(file, declaration, name);
}

static bool has_attribute(DwarfFile *file, Dwarf_Die die, Dwarf_Half name)
{
    Dwarf_Bool is_present;
    return dwarf_file_ok(file, dwarf_hasattr(die, name, &is_present, &file->error)) && is_present;
}

static uint32_t survey_function(void *context, Dwarf_Die die, Dwarf_Half tag, uint32_t scope)
{
    const Survey *survey = context;
    DwarfFile *file = survey->unit->file;
    if (tag != DW_TAG_subprogram || has_attribute(file, die, DW_AT_declaration))
        return scope;
    AUTO_DIE Dwarf_Die declaration = declaration_of(survey->unit, die);
    Dwarf_Die named = declaration ? declaration : die;
    DieValue index = own_or_declared(file, die, declaration, DW_AT_decl_file);
    FileFacts *facts = index.kind ? unit_file_facts(survey->unit, index.number) : NULL;
    const char *name = facts ? die_string(file, named, DW_AT_name) : NULL;
    if (name && !has_attribute(file, named, DW_AT_artificial)) {
        uint32_t line = (uint32_t)own_or_declared(file, die, declaration, DW_AT_decl_line).number;
        source_facts_mark(survey->facts, facts,
                          (Landmark){.kind = LANDMARK_NAME, .line = line, .name = name});
    }
    return scope;
}

void unit_survey(Unit *unit, SourceFacts *facts)
{
    bool needs_landmarks = false;
    for (uint32_t i = 0; i < unit->files.count; i++) {
        const char *path = unit_file_path(unit, i);
        FileFacts *file = path ? source_facts_find(facts, path) : NULL;
        if (file) {
            file->is_surveyed = true;
            file_facts_add_digest(file, unit->files.items[i].digest);
        }
        unit->files.items[i].facts = file && !file->has_digest ? file : NULL;
        needs_landmarks |= file && !file->has_digest;
    }
    if (!needs_landmarks)
        return;
    unit_survey_rows(unit, facts);
    walk_scopes(unit->file, unit->header.die, survey_function, &(Survey){unit, facts});
}
