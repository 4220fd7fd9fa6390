/* What every report is given, and the table of output formats. */
#pragma once

#include "analysis/graph/graph.h"
#include "base/file.h"
#include "base/output.h"
#include "model/image.h"
#include "model/object_map.h"

typedef enum { BY_FUNCTION, BY_LINE, BY_FILE, BY_MODULE, BY_PROCESS, BY_THREAD } RowKind;

/* The parts of gprof's text output, as bits. */
typedef enum {
    PART_FILE_INFO = 1 << 0,
    PART_FLAT = 1 << 1,
    PART_GRAPH = 1 << 2,
    PART_COUNTS = 1 << 3,
    PART_ANNOTATED = 1 << 4,
    PART_SOURCE = 1 << 5,
    PART_FUNCTION_ORDER = 1 << 6,
    PART_FILE_ORDER = 1 << 7,
    PART_SUM = 1 << 8,
} GprofPart;

typedef struct {
    unsigned parts; /* The GprofParts to print. */
    Symspecs symspecs;
    bool is_brief, is_traditional, by_line;
    bool shows_unused, prints_paths, prints_file_names;
    unsigned index_width;

    /* Annotated source. */
    bool annotates_all_lines, separates_files;
    uint64_t least_count;
    unsigned table_length;
    const char *ordering_map; /* The argument of --file-ordering. */

    /* The formats beyond gprof's. */
    RowKind rows;
    bool has_limit;
    unsigned limit; /* 0 for all rows. */
    bool sorts_by_total;
    bool is_inverted;        /* The tree leads from functions to their callers. */
    bool lists_every_thread; /* Those of one name are not folded. */

    bool disassembles;     /* --source shows instructions too. */
    bool omits_source;     /* From the page. */
    bool has_inlined_line; /* Otherwise each report has its own default. */
    InlinedLine inlined_line;
} ReportOptions;

/* For gprof's layouts. Not the traditional one, whose flat profile has the call graph's numbers. */
static inline bool asks_only_for_flat_profile(const ReportOptions *options)
{
    return options->parts == PART_FLAT && !options->is_traditional;
}

static inline bool rows_are_parts(RowKind kind)
{
    return kind == BY_PROCESS || kind == BY_THREAD;
}

/* Reaches the user's source files and binaries, wherever they are now. */
typedef struct {
    bool (*open)(const void *context, const char *recorded_path, File *file);
    const void *context;
    /* Adds what the debug information at hand says of the listed files. May be NULL. */
    void (*survey)(const void *context, SourceFacts *facts);
    /* Returns NULL if the module's file is not at hand. */
    const Image *(*image_of)(const void *context, const Module *module);
} SourceFinder;

typedef struct {
    const Profile *profile;
    const Graph *graph; /* By function; by line only for gprof's text with --line. */
    const ReportOptions *options;
    SourceFinder sources;
    const ObjectMap *object_map; /* For --file-ordering. */
    Diagnostics *diagnostics;
} Report;

typedef struct {
    const char *name, *summary;
    bool is_binary;           /* Never written to a terminal. */
    bool has_rows, has_limit; /* It obeys --by and --sort, and --limit. */
    bool keeps_all;           /* It has every metric and track. */
    bool keeps_times;
    bool is_snapshot;
    bool shows_no_graph; /* Nor does it number functions. */
    LineDetail (*lines_needed)(const ReportOptions *options);
    bool (*write)(const Report *report, Output *out, Error *error);
} ReportFormat;

/* NULL past the last; the first is the default. */
const ReportFormat *report_format_at(size_t index);
const ReportFormat *report_format_named(const char *name);
