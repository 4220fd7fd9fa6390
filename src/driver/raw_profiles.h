/* What -i, -d and -s do with each raw profile as it is read. */
#pragma once

#include "driver/inputs.h"
#include "formats/profile/gmon_sum.h"
#include "report/report.h"

/* Fill in the first four; the rest starts zeroed. */
typedef struct {
    const ReportOptions *report;
    DemangleStyle style;
    bool is_tracing;
    Console *console;

    Output file_info;
    GmonSum sum;
    ArcSelection arcs; /* Over the symbols of `arcs_image`. */
    const Image *arcs_image;
} RawProfiles;

RecordingObserver raw_profiles_observer(RawProfiles *raw);
void raw_profiles_free(RawProfiles *raw);
