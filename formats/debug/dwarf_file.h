/* libdwarf, fed with an image's sections. Its errors become one warning a file. */
#pragma once

#include "config.h"
#include "formats/debug/debug_reader.h"

#ifdef HAVE_LIBDWARF_H
#include <dwarf.h>
#include <libdwarf.h>
#else
#include <libdwarf/dwarf.h>
#include <libdwarf/libdwarf.h>
#endif

typedef enum {
    DEBUG_NONE, /* libdwarf expects an empty section first, as in ELF. */
    DEBUG_INFO,
    DEBUG_ABBREV,
    DEBUG_LINE,
    DEBUG_LINE_STR,
    DEBUG_STR,
    DEBUG_STR_OFFSETS,
    DEBUG_ADDR,
    DEBUG_RANGES, /* From here on, sections are not shown to libdwarf. */
    DEBUG_RNGLISTS,
    DEBUG_CU_INDEX,
    DEBUG_SECTION_COUNT,
} DebugSectionId;

typedef struct {
    const Section *section; /* NULL if absent. */
    Bytes contents;
    bool is_loaded;
} DebugSection;

/* Once it is inflated. */
static inline uint64_t section_size(const Section *section)
{
    return section->compression == COMPRESSION_NONE ? section->bytes.size : section->size;
}

typedef struct DwarfFile DwarfFile;

struct DwarfFile {
    const Image *image;
    const DebugContext *context;
    Dwarf_Debug debug;
    Dwarf_Error error; /* Passed to every call, and cleared by dwarf_file_ok. */
    DebugSection sections[DEBUG_SECTION_COUNT];
    DwarfFile *supplement; /* What dwz moved out of this file; NULL if nothing. */
    DwarfFile *package;    /* The .dwp file with its split units; NULL if none is open. */
    bool has_sought_package;
    uint64_t range_bytes_read;
    ImageFile storage; /* Holds `image`, if it was opened only for this. */
    PairMap names;     /* From an entry's offset to its name in `strings`. */
    StringSet strings;
    Arena arena;
    bool is_damaged, lacks_split, has_stale_split; /* Each is reported once. */
};

/* With `is_split`, reads the sections whose names end in .dwo. NULL, after a warning, on failure.
 */
DwarfFile *dwarf_file_open(const Image *image, bool is_split, const DebugContext *context);
/* The same for a file's first image. Takes over `storage`, even on failure. */
DwarfFile *dwarf_file_adopt(ImageFile *storage, bool is_split, const DebugContext *context);
void dwarf_file_close(DwarfFile *file);

/* Whether a libdwarf call gave a result. An error is reported as damage. */
bool dwarf_file_ok(DwarfFile *file, int result);
void dwarf_file_damaged(DwarfFile *file, const char *detail);
/* Inflates the section on first use. Empty if it is absent or damaged. */
Cursor dwarf_file_section(DwarfFile *file, DebugSectionId id);

/* dwarf_versions.c: all that differs between libdwarf's dated releases and its numbered ones. */

/* Sets file->debug, and returns libdwarf's result. */
int libdwarf_start(DwarfFile *file);
void libdwarf_finish(DwarfFile *file);

/* Before 0.5.0, libdwarf starts each DWARF 5 sequence in file 0 instead of file 1. Clang also names
 * file 0 on purpose, so only the line program can tell the two apart. This follows it in step with
 * libdwarf's rows, noting nothing but whether a file has been named. */
typedef struct {
    Cursor program;
    Bytes operand_counts; /* Of the standard opcodes, from 1. */
    bool has_named_file;
} FileRepair;

/* Steps over the next row of a DWARF 5 table, and says whether its file is 1 whatever libdwarf
 * says. */
bool next_row_is_in_first_file(FileRepair *repair);

typedef struct {
    Dwarf_Die die;
    uint64_t split_id;      /* DWARF 5 only; else 0. */
    uint64_t abbreviations; /* The offset of its table in .debug_abbrev. */
    uint16_t version, address_size, offset_size;
} UnitHeader;

/* Steps through the units. The caller frees each entry. */
bool dwarf_file_next_unit(DwarfFile *file, UnitHeader *header);

typedef enum {
    VALUE_ABSENT,
    VALUE_NUMBER, /* A constant, or an offset into another section. */
    VALUE_ADDRESS,
    VALUE_INDEX, /* Into a table of addresses or of range lists. */
    VALUE_REFERENCE,
    VALUE_SUPPLEMENT_REFERENCE,
} DieValueKind;

typedef struct {
    DieValueKind kind;
    uint64_t number; /* 0 if absent. */
} DieValue;

/* 0 on failure. */
Dwarf_Half die_tag(DwarfFile *file, Dwarf_Die die);
DieValue die_value(DwarfFile *file, Dwarf_Die die, Dwarf_Half name);
/* NULL if absent. The string lasts as long as the file. */
const char *die_string(DwarfFile *file, Dwarf_Die die, Dwarf_Half name);
/* As above, for an attribute that was a vendor's extension before it was standard. */
DieValue die_either_value(DwarfFile *file, Dwarf_Die die, Dwarf_Half name, Dwarf_Half old_name);
const char *die_either_string(DwarfFile *file, Dwarf_Die die, Dwarf_Half name, Dwarf_Half old_name);

#define AUTO_DIE CLEANUP(die_free)
void die_free(Dwarf_Die *die);
