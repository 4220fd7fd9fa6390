/* What a perf.data says besides its records. A file has it in sections before and after them, and
 * what was written to a pipe has it in records of perf's own. */
#pragma once

#include "base/stream.h"
#include "formats/profile/perf/events.h"
#include "model/target.h"

typedef struct {
    PerfEvents events;
    Target target; /* The word size stays 0, since processes may differ in it. */
    const char *host;
    StringSet paths;
    ARRAY(Bytes) build_ids; /* For each path. */

    bool is_piped;
    uint64_t data_end;    /* UINT64_MAX if the records go on to the end. */
    uint64_t features[4]; /* A bit for each section that follows the records. */
    Arena arena;
} PerfHeader;

bool perf_header_recognise(Bytes head);
/* Leaves the stream at the first record. */
bool perf_header_read(PerfHeader *header, Stream *stream, Error *error);
/* Reads the sections that follow the records, from a stream that is at data_end. False if they are
 * not all there. */
bool perf_header_read_features(PerfHeader *header, Stream *stream);
/* Takes one of perf's own records, and ignores those that say nothing of use. */
bool perf_header_take(PerfHeader *header, const PerfRecord *record, Error *error);

/* Whether perf wrote a folder, of which this file may be only the index. */
bool perf_header_is_of_folder(const PerfHeader *header);
/* Empty if unknown. */
Bytes perf_header_build_id(const PerfHeader *header, const char *path);
void perf_header_free(PerfHeader *header);
