/* DWARF that is kept in further files: split units in .dwo or .dwp files, and dwz's supplements. */
#include "base/text.h"
#include "formats/debug/dwarf_unit.h"
#include "formats/debug/inflate.h"

/* The result owns the file that it reads. NULL if there is no such DWARF there. */
static DwarfFile *open_linked(DwarfFile *referrer, const char *path, bool is_split)
{
    ImageFile storage;
    Error ignored;
    if (!path_is_file(path) || !debug_file_open(&storage, path, &ignored))
        return NULL;
    return dwarf_file_adopt(&storage, is_split, referrer->context);
}

typedef struct {
    const char *path;
    Bytes id;
} SupplementLink;

/* DWARF 5's section is in both files; GNU's older one names the supplement's build id. */
static SupplementLink read_supplement_link(DwarfFile *file)
{
    const Section *standard = image_section_named(file->image, ".debug_sup");
    const Section *section =
        standard ? standard : image_section_named(file->image, ".gnu_debugaltlink");
    Bytes bytes;
    Error ignored;
    if (!section || !section_contents(section, &file->arena, &bytes, &ignored))
        return (SupplementLink){0};
    Cursor cursor = cursor_over(bytes, false, 0);
    cursor_skip(&cursor, standard ? 3 : 0); /* A version and a flag. */
    SupplementLink link = {.path = cursor_string(&cursor)};
    link.id = cursor_bytes(&cursor, standard ? cursor_uleb128(&cursor) : cursor_left(&cursor));
    return link;
}

static bool is_supplement(DwarfFile *file, Bytes id)
{
    return bytes_equal(file->image->build_id, id) || bytes_equal(read_supplement_link(file).id, id);
}

static void explain_absence(const DwarfFile *file, const char *path, const char *other_version)
{
    Diagnostics *diagnostics = file->context->diagnostics;
    if (other_version)
        diagnose(
            diagnostics, DIAG_DEBUG_MISMATCH,
            "%s is from another build than %s, so inlined functions may not be shown; give the "
            "folder of the right file with --debug-dir",
            other_version, file->image->path);
    else
        diagnose(diagnostics, DIAG_DEBUG_MISSING,
                 "%s: part of its debug information is in %s, which was not found, so inlined "
                 "functions may not be shown; give its folder with --debug-dir",
                 file->image->path, path);
}

void dwarf_open_supplement(DwarfFile *file)
{
    SupplementLink link = read_supplement_link(file);
    if (!link.id.size || !*link.path || !file->context->locate)
        return;
    CLEANUP(arena_free) Arena scratch = {0};
    AUTO_ARRAY StringArray places = {0};
    const char *other_version = NULL;
    file->context->locate(file->context, file->image, link.path, link.id, &scratch, &places);
    FOR_EACH (place, &places) {
        DwarfFile *other = open_linked(file, *place, false);
        if (other && is_supplement(other, link.id) &&
            dwarf_file_ok(file, dwarf_set_tied_dbg(file->debug, other->debug, &file->error))) {
            file->supplement = other;
            return;
        }
        other_version = other ? *place : other_version;
        dwarf_file_close(other);
    }
    explain_absence(file, link.path, other_version);
}

static uint64_t split_id(DwarfFile *file, const UnitHeader *header)
{
    return header->version >= 5 ? header->split_id
                                : die_value(file, header->die, DW_AT_GNU_dwo_id).number;
}

/* Gives the file to the unit if it holds the unit's entries, and closes it if not. */
static Dwarf_Die adopt_split(Unit *unit, DwarfFile *split)
{
    uint64_t id = split_id(unit->file, &unit->header);
    for (UnitHeader header; split && dwarf_file_next_unit(split, &header); die_free(&header.die)) {
        if (die_tag(split, header.die) == DW_TAG_compile_unit && split_id(split, &header) == id) {
            unit->split = split;
            return header.die;
        }
    }
    dwarf_file_close(split);
    return NULL;
}

/* A package is named after the program, which a separate debug file may be too. */
static void open_package(DwarfFile *file)
{
    CLEANUP(arena_free) Arena scratch = {0};
    AUTO_ARRAY StringArray places = {0};
    const char *program = path_base(file->image->path);
    int length =
        (int)(strlen(program) - (text_ends_with(program, ".debug") ? strlen(".debug") : 0));
    const char *name = arena_format(&scratch, "%.*s.dwp", length, program);
    file->context->locate(file->context, file->image, name, (Bytes){0}, &scratch, &places);
    file->has_sought_package = true;
    for (size_t i = 0; i < places.count && !file->package; i++)
        file->package = open_linked(file, places.items[i], true);
}

static Dwarf_Die open_from_package(Unit *unit)
{
    DwarfFile *file = unit->file;
    if (!file->has_sought_package)
        open_package(file);
    if (!file->package)
        return NULL;
    return adopt_split(unit, dwarf_package_open_unit(file->package, split_id(file, &unit->header)));
}

Dwarf_Die unit_open_split(Unit *unit)
{
    DwarfFile *file = unit->file;
    const char *name =
        die_either_string(file, unit->header.die, DW_AT_dwo_name, DW_AT_GNU_dwo_name);
    if (!name || !file->context->locate)
        return NULL;
    Dwarf_Die die = open_from_package(unit);
    if (die)
        return die;
    CLEANUP(arena_free) Arena scratch = {0};
    AUTO_ARRAY StringArray places = {0};
    const char *path = recorded_path_join(&scratch, unit->folder, name);
    const char *other_version = file->package ? file->package->image->path : NULL;
    file->context->locate(file->context, file->image, path, (Bytes){0}, &scratch, &places);
    FOR_EACH (place, &places) {
        DwarfFile *split = open_linked(file, *place, true);
        other_version = split ? *place : other_version;
        die = adopt_split(unit, split);
        if (die)
            return die;
    }
    /* These files go missing together, so only the first is named. */
    bool *has_said = other_version ? &file->has_stale_split : &file->lacks_split;
    if (!*has_said)
        explain_absence(file, path, other_version);
    *has_said = true;
    return NULL;
}
