/* The snapshot, --format=json: convenient figures for scripts, and beside them the whole profile,
 * exactly, to be read back. anyprof-snapshot(5) describes it. */
#pragma once

#include "analysis/graph/graph.h"
#include "base/output.h"
#include "formats/stream_format.h"

extern const StreamFormat snapshot_format;

/* The graph must be by function. */
void snapshot_write(const Graph *graph, const Diagnostics *diagnostics, bool keeps_unused,
                    Output *out);
