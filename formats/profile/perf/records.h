/* What the kernel's records in a perf.data mean. */
#pragma once

#include "formats/profile/perf/header.h"
#include "formats/profile/perf/processes.h"

/* Set `header`, and what `processes` asks for; the rest starts zeroed. */
typedef struct {
    const PerfHeader *header;
    PerfProcesses processes;
    uint64_t samples, lost_records, lost_samples;
    uint64_t full_chains, hidden_chains; /* Samples whose outer callers, or all, are missing. */
    PairMap counter_places;
    ARRAY(uint64_t) counters; /* The latest running total of each member of a group. */
    AddressArray chain;
} PerfRecords;

/* `records` is a PerfRecords. They must come in order of time. A trace's clock is 1 + its event. */
bool perf_records_take(void *records, const PerfRecord *record, Error *error);
void perf_records_free(PerfRecords *records);
