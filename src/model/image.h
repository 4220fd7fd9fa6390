/* An executable or library: its code, symbols and sections, whatever its format. One slice of a
 * universal file is one image. Addresses are link addresses. An image knows nothing of profiles. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/file.h"
#include "base/hash.h"
#include "model/hook_names.h"
#include "model/lines.h"
#include "model/target.h"

/* A place in code that has a name or is known to start a function. */
typedef struct {
    /* Without Mach-O's or PE32's leading underscore, or an ELF version. NULL for a function that
     * only a table of function starts or unwind entries shows. */
    const char *name;
    uint64_t address;
    uint64_t size;    /* 0 if unknown: it then runs to the next symbol or its section's end. */
    bool is_local;    /* Weak symbols are not. */
    bool is_function; /* False for an untyped label. */
    bool is_stub;     /* A PLT entry or the like, named "target@plt". */
    bool is_thumb;
    bool lacks_mcount; /* As was seen in the code, which this image no longer has. */
} Symbol;

typedef enum { COMPRESSION_NONE, COMPRESSION_ZLIB, COMPRESSION_ZSTD } Compression;

typedef struct {
    const char *name; /* As ELF spells it: ".debug_info", also for __debug_info or .zdebug_info. */
    uint64_t address;
    uint64_t size; /* In memory, or once inflated. */
    Bytes bytes;   /* Less any compression header; empty if the file does not hold them. */
    Compression compression;
    bool is_code;
} Section;

/* A part of the file that is loaded. Mach-O's __PAGEZERO is not one. */
typedef struct {
    uint64_t address, size, file_offset, file_size;
    bool is_writable;
} Segment;

/* A pointer that the dynamic linker fills in, through which code calls an imported function. */
typedef struct {
    uint64_t address;
    const char *name;
    bool is_own; /* An ifunc of the image itself, which a static program has too. */
} Import;

/* The entry of a stabs table, as ELF and Mach-O share it. */
typedef struct {
    const char *text;
    uint64_t value;
    uint16_t description;
    uint8_t type;
} Stab;

typedef ARRAY(Symbol) SymbolArray;

/* Code that belongs to one symbol. */
typedef struct {
    uint64_t low, high;
    uint32_t symbol;
} Extent;

/* Narrows the search for an address's extent to a few: the code is cut into equal steps. */
typedef struct {
    uint32_t *firsts; /* The first extent that ends after each step's start. */
    size_t count;
    unsigned shift;
} ExtentSteps;

typedef enum {
    IMAGE_EXECUTABLE,
    IMAGE_LIBRARY,
    IMAGE_OBJECT, /* Not linked. */
    IMAGE_DEBUG,  /* A dSYM or separate debug file: symbols, but no code bytes. */
} ImageKind;

typedef struct {
    const char *path;
    const char *format; /* "elf", "macho" or "pe". */
    const char *arch;   /* As --arch takes it, such as "x86_64" or "arm64e". */
    Target target;
    ImageKind kind;
    Bytes bytes; /* The file, or its slice. */
    Bytes build_id;
    bool is_relocatable;  /* It may run at another address than it was linked for. */
    bool is_stripped;     /* It has no full symbol table. */
    bool has_symbol_list; /* The symbols came from the user's list, not from the file. */
    bool lists_text_end;  /* That list has etext, so it can be checked against a profile. */

    SymbolArray symbols;   /* Aliases included, which stay in the file's order. */
    ARRAY(Extent) extents; /* In order and disjoint; set by image_find_extents. */
    ExtentSteps steps;
    size_t main_code; /* 1 + the index of the largest code section, which is searched first. */
    ARRAY(Section) sections;
    ARRAY(Segment) segments;
    ARRAY(Import) imports;
    ARRAY(Stab) stabs; /* Mach-O's only; ELF keeps them in the .stab section. */

    /* Where profiling run-times take the histogram's bounds from; 0 if the symbol is absent. */
    uint64_t text_start; /* eprol */
    uint64_t text_end;   /* etext */
    bool links_profiler; /* It defines or imports the start-up code that -pg links. */
    bool has_start_hook; /* It defines __gmon_start__, by which -pg starts that code on Linux. */
    bool calls_mcount;   /* It defines or imports the hook that -pg compiles in. */

    PairMap possible_calls; /* Sites and callees found to agree, which ranks ask about again. */
    LineSource *lines;      /* NULL unless `load` attached one. */
    Arena arena;
} Image;

/* A file and the images in it, which point into its bytes. */
typedef struct {
    File file;
    ARRAY(Image) slices;
    char *lost_slice; /* Which slice of a universal file could not be read and why, or NULL. */
} ImageFile;

/* Readers pass every symbol here, of whatever section, so that the bounds and hooks above are
 * found. The address of an undefined symbol is 0. */
void image_notice_symbol(Image *image, const char *name, uint64_t address);

bool image_uses_libraries(const Image *image);
bool image_imports(const Image *image, const char *name);
bool image_starts_threads(const Image *image);
/* Whether the symbols show that -pg was not given to the linker. */
bool image_lacks_profiling_start(const Image *image);

const Section *image_section_named(const Image *image, const char *name);
const Section *image_code_section_at(const Image *image, uint64_t address);
/* The code from `address` to the end of its section; empty if the file does not hold it. */
Bytes image_code_at(const Image *image, uint64_t address);
/* The lowest and highest address of any code section. False if there is none. */
bool image_code_bounds(const Image *image, uint64_t *low, uint64_t *high);
/* Built for no operating system. A shared library need not name its own, but is never firmware. */
static inline bool image_is_firmware(const Image *image)
{
    return image->target.system == SYSTEM_UNKNOWN && image->kind != IMAGE_LIBRARY;
}

/* Takes a load offset from a run-time address, subtracting as the target does. */
static inline uint64_t link_address(const Image *image, uint64_t address, uint64_t offset)
{
    return image->target.word_size == 4 ? (uint32_t)(address - offset) : address - offset;
}

/* The address of the first loaded segment. */
uint64_t image_base(const Image *image);

void image_free(Image *image);
void image_file_free(ImageFile *file);
