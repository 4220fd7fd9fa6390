/* What the files of the writer share. */
#pragma once

#include "analysis/graph/graph.h"
#include "base/json_output.h"

typedef struct {
    Json *json;
    const Profile *profile;
    const Graph *graph;
    uint32_t *position; /* Of each function in the snapshot; NO_INDEX if it is left out. */
} Writer;

/* Each section, and each row of one, starts a line. */
static inline void open_section(Json *json, const char *name, char bracket)
{
    json_open(json_line(json), name, bracket);
}

static inline void open_row(Json *json)
{
    json_open(json_line(json), NULL, '{');
}

/* Metrics and clocks. */
void write_metrics(const Writer *writer);
/* Processes, threads and tracks. */
void write_tracks(const Writer *writer);
/* What each track did: samples, calls and their costs. */
void write_series(const Writer *writer);
