#include "formats/debug/dwarf_file.h"

#include <stdio.h>

#include "base/text.h"
#include "formats/debug/inflate.h"

static const char *const section_names[DEBUG_SECTION_COUNT] = {
    [DEBUG_INFO] = ".debug_info",         [DEBUG_ABBREV] = ".debug_abbrev",
    [DEBUG_LINE] = ".debug_line",         [DEBUG_LINE_STR] = ".debug_line_str",
    [DEBUG_STR] = ".debug_str",           [DEBUG_STR_OFFSETS] = ".debug_str_offsets",
    [DEBUG_ADDR] = ".debug_addr",         [DEBUG_RANGES] = ".debug_ranges",
    [DEBUG_RNGLISTS] = ".debug_rnglists", [DEBUG_CU_INDEX] = ".debug_cu_index",
};

void dwarf_file_damaged(DwarfFile *file, const char *detail)
{
    if (!file->is_damaged)
        debug_warn_damaged(file->context, file->image, detail);
    file->is_damaged = true;
}

bool dwarf_file_ok(DwarfFile *file, int result)
{
    if (result == DW_DLV_ERROR) {
        dwarf_file_damaged(file, file->error ? dwarf_errmsg(file->error) : "libdwarf failed");
        if (file->error)
            dwarf_dealloc_error(file->debug, file->error);
    }
    file->error = NULL;
    return result == DW_DLV_OK;
}

Cursor dwarf_file_section(DwarfFile *file, DebugSectionId id)
{
    DebugSection *slot = &file->sections[id];
    if (slot->section && !slot->is_loaded) {
        Error error;
        if (!section_contents(slot->section, &file->arena, &slot->contents, &error))
            dwarf_file_damaged(file, error.message);
        slot->is_loaded = true;
    }
    const Target *target = &file->image->target;
    return cursor_over(slot->contents, target->big_endian, target->word_size);
}

/* In a .dwo file, GCC gives each type a .debug_info.dwo of its own, before that of the code. */
static const Section *last_section_named(const Image *image, const char *name)
{
    for (size_t i = image->sections.count; i--;)
        if (text_equal(image->sections.items[i].name, name))
            return &image->sections.items[i];
    return NULL;
}

DwarfFile *dwarf_file_open(const Image *image, bool is_split, const DebugContext *context)
{
    DwarfFile *file = allocate(1, sizeof *file);
    *file = (DwarfFile){.image = image, .context = context};
    for (size_t id = DEBUG_INFO; id < DEBUG_SECTION_COUNT; id++) {
        char name[32];
        snprintf(name, sizeof name, "%s%s", section_names[id],
                 is_split && id != DEBUG_CU_INDEX ? ".dwo" : "");
        const Section *section = last_section_named(image, name);
        if (section && section->bytes.size && section_size(section))
            file->sections[id].section = section;
    }
    if (dwarf_file_ok(file, libdwarf_start(file)))
        return file;
    dwarf_file_damaged(file, "its DWARF sections are incomplete");
    file->debug = NULL;
    dwarf_file_close(file);
    return NULL;
}

DwarfFile *dwarf_file_adopt(ImageFile *storage, bool is_split, const DebugContext *context)
{
    DwarfFile *file = dwarf_file_open(storage->slices.items, is_split, context);
    if (file)
        file->storage = *storage;
    else
        image_file_free(storage);
    return file;
}

void dwarf_file_close(DwarfFile *file)
{
    if (!file)
        return;
    if (file->debug)
        libdwarf_finish(file);
    image_file_free(&file->storage);
    pair_map_free(&file->names);
    string_set_free(&file->strings);
    arena_free(&file->arena);
    dwarf_file_close(file->supplement);
    dwarf_file_close(file->package);
    free(file);
}

bool dwarf_file_next_unit(DwarfFile *file, UnitHeader *header)
{
    Dwarf_Unsigned length, type_offset, next;
    Dwarf_Off abbreviations;
    Dwarf_Half extension_size, type;
    Dwarf_Sig8 signature = {0};
    *header = (UnitHeader){0};
    int result =
        dwarf_next_cu_header_d(file->debug, true, &length, &header->version, &abbreviations,
                               &header->address_size, &header->offset_size, &extension_size,
                               &signature, &type_offset, &next, &type, &file->error);
    if (!dwarf_file_ok(file, result))
        return false;
    if (header->address_size < 1 || header->address_size > 8) {
        dwarf_file_damaged(file, "a unit has an impossible address size");
        return false;
    }
    /* libdwarf leaves the signature in the file's byte order. */
    Cursor id = cursor_over((Bytes){(const uint8_t *)&signature, sizeof signature},
                            file->image->target.big_endian, 8);
    header->abbreviations = abbreviations;
    header->split_id = header->version >= 5 ? cursor_u64(&id) : 0;
    return dwarf_file_ok(file,
                         dwarf_siblingof_b(file->debug, NULL, true, &header->die, &file->error));
}

Dwarf_Half die_tag(DwarfFile *file, Dwarf_Die die)
{
    Dwarf_Half tag;
    return dwarf_file_ok(file, dwarf_tag(die, &tag, &file->error)) ? tag : 0;
}

static DieValueKind kind_of_form(Dwarf_Half form)
{
    switch (form) {
    case DW_FORM_addr:
        return VALUE_ADDRESS;
    case DW_FORM_addrx:
    case DW_FORM_addrx1:
    case DW_FORM_addrx2:
    case DW_FORM_addrx3:
    case DW_FORM_addrx4:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_rnglistx:
        return VALUE_INDEX;
    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref8:
    case DW_FORM_ref_udata:
    case DW_FORM_ref_addr:
        return VALUE_REFERENCE;
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
        return VALUE_SUPPLEMENT_REFERENCE;
    default:
        return VALUE_NUMBER;
    }
}

/* The dated releases can step over DWARF 5's references to a supplement, but not read them. */
static int read_raw(DwarfFile *file, Dwarf_Die die, Dwarf_Attribute attribute, unsigned size,
                    Dwarf_Unsigned *number)
{
    Dwarf_Off offset = 0;
    int result = dwarf_attr_offset(die, attribute, &offset, &file->error);
    Cursor entries = dwarf_file_section(file, DEBUG_INFO);
    cursor_seek(&entries, offset);
    *number = cursor_unsigned(&entries, size);
    return result;
}

static int read_value(DwarfFile *file, Dwarf_Die die, Dwarf_Attribute attribute, DieValue *value)
{
    Dwarf_Error *error = &file->error;
    Dwarf_Half form;
    Dwarf_Unsigned number = 0;
    int result = dwarf_whatform(attribute, &form, error);
    if (result != DW_DLV_OK)
        return result;
    DieValueKind kind = kind_of_form(form);
    if (kind == VALUE_ADDRESS)
        result = dwarf_formaddr(attribute, &number, error);
    else if (kind == VALUE_INDEX && form != DW_FORM_rnglistx)
        result = dwarf_get_debug_addr_index(attribute, &number, error);
    else if (form == DW_FORM_ref_sup4 || form == DW_FORM_ref_sup8)
        result = read_raw(file, die, attribute, form == DW_FORM_ref_sup4 ? 4 : 8, &number);
    else if (kind >= VALUE_REFERENCE || form == DW_FORM_sec_offset)
        result = dwarf_global_formref(attribute, &number, error);
    else if (form == DW_FORM_implicit_const || form == DW_FORM_sdata)
        result = dwarf_formsdata(attribute, (Dwarf_Signed *)&number, error);
    else
        result = dwarf_formudata(attribute, &number, error);
    if (result == DW_DLV_OK)
        *value = (DieValue){kind, number};
    return result;
}

DieValue die_value(DwarfFile *file, Dwarf_Die die, Dwarf_Half name)
{
    DieValue value = {0};
    Dwarf_Attribute attribute;
    if (dwarf_file_ok(file, dwarf_attr(die, name, &attribute, &file->error))) {
        dwarf_file_ok(file, read_value(file, die, attribute, &value));
        dwarf_dealloc_attribute(attribute);
    }
    return value;
}

const char *die_string(DwarfFile *file, Dwarf_Die die, Dwarf_Half name)
{
    char *text = NULL;
    Dwarf_Attribute attribute;
    if (!dwarf_file_ok(file, dwarf_attr(die, name, &attribute, &file->error)))
        return NULL;
    /* Without the supplement, libdwarf makes up a string for these forms. */
    Dwarf_Half form = 0;
    dwarf_file_ok(file, dwarf_whatform(attribute, &form, &file->error));
    bool is_lost = !file->supplement && (form == DW_FORM_GNU_strp_alt || form == DW_FORM_strp_sup);
    if (is_lost || !dwarf_file_ok(file, dwarf_formstring(attribute, &text, &file->error)))
        text = NULL;
    dwarf_dealloc_attribute(attribute);
    return text;
}

DieValue die_either_value(DwarfFile *file, Dwarf_Die die, Dwarf_Half name, Dwarf_Half old_name)
{
    DieValue value = die_value(file, die, name);
    return value.kind ? value : die_value(file, die, old_name);
}

const char *die_either_string(DwarfFile *file, Dwarf_Die die, Dwarf_Half name, Dwarf_Half old_name)
{
    const char *text = die_string(file, die, name);
    return text ? text : die_string(file, die, old_name);
}

void die_free(Dwarf_Die *die)
{
    if (*die)
        dwarf_dealloc_die(*die);
    *die = NULL;
}
