/* The tables that a pprof profile's samples refer to, and the locations that they stand for. */
#pragma once

#include "formats/named/by_name.h"
#include "formats/named/id_table.h"
#include "formats/named/pprof/message.h"

/* The fields of the whole profile. */
enum {
    PPROF_SAMPLE_TYPE = 1,
    PPROF_SAMPLE,
    PPROF_MAPPING,
    PPROF_LOCATION,
    PPROF_FUNCTION,
    PPROF_STRING,
    PPROF_DURATION = 10,
    PPROF_PERIOD = 12,
    PPROF_COMMENT,
    PPROF_DEFAULT_TYPE
};

typedef struct {
    Bytes message;
    bool is_resolved;
    /* Of a location: its frames. Of a mapping: its module and opened file. Of a function: the
     * profile's, and the module that it was last seen in. */
    uint32_t first, count;
} PprofRow;

/* Set `reading`; the rest starts zeroed. */
typedef struct {
    Reading *reading;
    StringArray strings;
    ARRAY(PprofRow) rows;
    IdTable by_id[PPROF_FUNCTION - PPROF_MAPPING + 1]; /* Into `rows`. */
    IdTable nameless; /* The mappings that have a location without a name. */
    IdTable plain;    /* A location's frame, once that is known to be its only one. */
    uint64_t first_mapping;
    bool lacks_parts; /* Something that a sample needs is not there, as in a cut file. */
    /* Our own export: an inlined function stays a part of the one that it is in. */
    bool keeps_inlining;
    IndexArray frames;
    Arena arena;
} PprofTables;

void pprof_tables_add(PprofTables *tables, Field field);
/* "" for an index beyond the table. */
const char *pprof_string(const PprofTables *tables, uint64_t index);
/* Appends the frames of a sample's locations, from the innermost on, and stops soon after
 * DEEPEST_STACK. False if one is not there. */
bool pprof_frames(PprofTables *tables, const NumberArray *locations, IndexArray *frames);
void pprof_tables_free(PprofTables *tables);
