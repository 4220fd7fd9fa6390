/* All that differs between libdwarf's dated releases and its numbered ones. */
#include "formats/debug/dwarf_file.h"

#ifdef DW_LIBDWARF_VERSION_MAJOR
#define LIBDWARF_IS_BEFORE(minor) \
    (!DW_LIBDWARF_VERSION_MAJOR && DW_LIBDWARF_VERSION_MINOR < (minor))
typedef Dwarf_Obj_Access_Interface_a DwarfAccess;
#else
#define LIBDWARF_IS_BEFORE(minor) 1
typedef Dwarf_Obj_Access_Interface DwarfAccess;
#endif

static Dwarf_Small get_length_size(void *object)
{
    (void)object;
    return 4;
}

static Dwarf_Small get_pointer_size(void *object)
{
    return (Dwarf_Small)((DwarfFile *)object)->image->target.word_size;
}

static Dwarf_Unsigned get_section_count(void *object)
{
    (void)object;
    return DEBUG_RANGES;
}

#if LIBDWARF_IS_BEFORE(7)
typedef Dwarf_Half SectionIndex;
#else
typedef Dwarf_Unsigned SectionIndex;
#endif

static int load_section(void *object, SectionIndex index, Dwarf_Small **data, int *error)
{
    *data = (Dwarf_Small *)dwarf_file_section(object, (DebugSectionId)index).bytes.data;
    *error = DW_DLE_ZLIB_DATA_ERROR;
    return *data ? DW_DLV_OK : DW_DLV_ERROR;
}

#ifdef DW_LIBDWARF_VERSION_MAJOR

static int get_section_info(void *object, SectionIndex index, Dwarf_Obj_Access_Section_a *info,
                            int *error)
{
    (void)error;
    const Section *section = ((DwarfFile *)object)->sections[index].section;
    *info = (Dwarf_Obj_Access_Section_a){.as_name = section ? section->name : "",
                                         .as_size = section ? section_size(section) : 0};
    return DW_DLV_OK;
}

static Dwarf_Small get_byte_order(void *object)
{
    return ((DwarfFile *)object)->image->target.big_endian ? DW_END_big : DW_END_little;
}

/* libdwarf checks sizes against this, so it must count sections as inflated. */
static Dwarf_Unsigned get_file_size(void *object)
{
    const DwarfFile *file = object;
    uint64_t size = file->image->bytes.size;
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
        size += file->sections[i].section ? section_size(file->sections[i].section) : 0;
    return size;
}

static const Dwarf_Obj_Access_Methods_a methods = {
    .om_get_section_info = get_section_info,
    .om_get_byte_order = get_byte_order,
    .om_get_length_size = get_length_size,
    .om_get_pointer_size = get_pointer_size,
    .om_get_filesize = get_file_size,
    .om_get_section_count = get_section_count,
    .om_load_section = load_section,
};

void libdwarf_finish(DwarfFile *file)
{
    dwarf_object_finish(file->debug);
}

#else

static int get_section_info(void *object, SectionIndex index, Dwarf_Obj_Access_Section *info,
                            int *error)
{
    (void)error;
    const Section *section = ((DwarfFile *)object)->sections[index].section;
    *info = (Dwarf_Obj_Access_Section){.name = section ? section->name : "",
                                       .size = section ? section_size(section) : 0};
    return DW_DLV_OK;
}

static Dwarf_Endianness get_byte_order(void *object)
{
    return ((DwarfFile *)object)->image->target.big_endian ? DW_OBJECT_MSB : DW_OBJECT_LSB;
}

static const Dwarf_Obj_Access_Methods methods = {
    .get_section_info = get_section_info,
    .get_byte_order = get_byte_order,
    .get_length_size = get_length_size,
    .get_pointer_size = get_pointer_size,
    .get_section_count = get_section_count,
    .load_section = load_section,
};

void libdwarf_finish(DwarfFile *file)
{
    dwarf_object_finish(file->debug, &file->error);
}

#endif

int libdwarf_start(DwarfFile *file)
{
    DwarfAccess *access = arena_allocate(&file->arena, sizeof *access);
    *access = (DwarfAccess){file, &methods};
    /* Without its record of allocations libdwarf is twice as fast, but frees nothing itself. */
    dwarf_set_de_alloc_flag(0);
    return dwarf_object_init_b(access, NULL, NULL, DW_GROUPNUMBER_ANY, &file->debug, &file->error);
}

bool next_row_is_in_first_file(FileRepair *repair)
{
    Cursor *program = &repair->program;
    while (LIBDWARF_IS_BEFORE(5) && cursor_left(program)) {
        uint8_t opcode = cursor_u8(program);
        if (opcode > repair->operand_counts.size || opcode == DW_LNS_copy)
            return !repair->has_named_file;
        if (opcode == 0) {
            Bytes extended = cursor_bytes(program, cursor_uleb128(program));
            if (extended.size && extended.data[0] == DW_LNE_end_sequence)
                return repair->has_named_file = false;
        } else if (opcode == DW_LNS_fixed_advance_pc) {
            cursor_skip(program, 2);
        } else {
            repair->has_named_file |= opcode == DW_LNS_set_file;
            for (unsigned left = repair->operand_counts.data[opcode - 1]; left;)
                left -= cursor_u8(program) < 0x80;
        }
    }
    return false;
}
