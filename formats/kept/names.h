/* The part of a module that a recording's folder keeps, so that the folder can be read without the
 * module: the symbols and source positions of the code that ran. anyprof-names(5) describes it. */
#pragma once

#include "base/output.h"
#include "model/image.h"

#define NAMES_MAGIC "\177apnames"
/* Within a recording's folder. */
#define NAMES_FOLDER "anyprof-names"
#define NAMES_SUFFIX ".names"

enum { NAMES_VERSION = 1 };

typedef struct {
    uint64_t low, high;
} CodeRange;

typedef ARRAY(CodeRange) CodeRanges;

/* What is said of the module, beside its image. */
typedef struct {
    CodeRanges ranges;     /* The code that is described, in order and disjoint. */
    uint64_t symbol_count; /* Of the whole module. */
    uint32_t checksum;     /* Of the module's file if it has no build id; else 0. */
    bool has_all_symbols;  /* And not only those in and around the ranges. */
    bool is_contested;     /* Different builds with no id were recorded at this path. */
} NamesFacts;

typedef struct {
    NamesFacts facts;
    Image image; /* Without code, and with its extents found. It points into `file`. */
    bool has_lines;
    File file;
} Names;

/* The name of a module's file within NAMES_FOLDER. */
const char *names_file_name(Arena *arena, const char *module_path, Bytes build_id);
/* Sets the facts that the module itself gives. */
void names_describe(const Image *module, NamesFacts *facts);

/* The error names the file. Free the names even after one. The image is given `module_path`. */
bool names_read(Names *names, const char *path, const char *module_path, Error *error);
void names_free(Names *names);
bool names_cover(const NamesFacts *facts, uint64_t address);

/* The module must have its extents, and each range must be one of its regions. */
bool names_write(const Image *module, const NamesFacts *facts, const char *path, Error *error);
