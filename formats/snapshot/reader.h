/* What the files of the reader share. */
#pragma once

#include "base/diagnostics.h"
#include "base/text.h"
#include "formats/snapshot/json_fields.h"
#include "model/builder.h"

/* What a function's keys for scripts say; NAN where they say nothing. */
typedef struct {
    double self, calls;
} StatedFigures;

/* What a process's do. */
typedef struct {
    double rate;
    uint64_t weight;
} StatedProcess;

/* The sections may come in any order, so rows are kept as they are and checked at the end. */
typedef struct {
    Profile *profile;
    Diagnostics diagnostics;
    uint32_t version;
    Fields fields;
    const struct Member *section; /* The one being read; NULL for one that is ignored. */
    unsigned sections_seen;

    /* The keys that are derived since version 2, and that version 1 is made from. */
    Clock clock;
    bool has_time;
    ARRAY(StatedFigures) stated; /* By function. */
    ARRAY(StatedProcess) stated_processes;
    ARRAY(double) sample_rates; /* Of version 1's samples. */
} Snapshot;

/* JSON cannot hold a path's bytes that are not UTF-8, so they were written as \xNN. */
static inline const char *kept_as_read(Snapshot *snapshot, const char *text)
{
    CLEANUP(arena_free) Arena scratch = {0};
    return text ? profile_text(snapshot->profile, path_from_printable(&scratch, text)) : NULL;
}

static inline const char *kept_text(Snapshot *snapshot, const char *key)
{
    return kept_as_read(snapshot, field_text(&snapshot->fields, key));
}

static inline const char *kept_text_or_null(Snapshot *snapshot, const char *key)
{
    return kept_as_read(snapshot, field_text_or_null(&snapshot->fields, key));
}

static inline bool field_mark(Fields *row, const char *key)
{
    return field_exists(row, key) && field_flag(row, key);
}

/* read_tracks.c: each reads one row. */
void read_clock(Snapshot *snapshot, Fields *row);
void read_process(Snapshot *snapshot, Fields *row);
void read_track(Snapshot *snapshot, Fields *row);
void read_series(Snapshot *snapshot, Fields *row);
void read_track_calls(Snapshot *snapshot, Fields *row);
void read_call_costs(Snapshot *snapshot, Fields *row);

/* migrate.c */
void read_sample_of_version_1(Snapshot *snapshot, Fields *row);
/* Gives the rows of version 1 the clocks and tracks that they imply, and no more. */
bool migrate_from_version_1(Snapshot *snapshot, Error *error);

/* Whether a profile that came straight from a snapshot's rows holds together: every index in
 * range, every chain finite, and no sign that rows were removed, reordered or edited. */
bool snapshot_check(const Snapshot *snapshot, Error *error);
