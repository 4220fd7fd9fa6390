/* What -i, -d and -s do with each raw profile as it is read. */
#pragma once

#include "cli/report_options.h"
#include "driver/inputs.h"
#include "formats/profile/gmon_sum.h"

/* Fill in the first two; the rest starts zeroed. */
typedef struct {
    const MainOptions *options;
    Console *console;

    Output file_info;
    GmonSum sum;
    ArcSelection arcs; /* Over the symbols of `arcs_image`. */
    const Image *arcs_image;
} RawProfiles;

RecordingObserver raw_profiles_observer(RawProfiles *raw);
void raw_profiles_free(RawProfiles *raw);
