/* Says what a recording lacks, and how to record it next time. */
#pragma once

#include "model/recording.h"
#include "runtime/layout.h"

/* The recording's CPU time must be set. `has_gaps` if the recorder ran out of room for callers. */
void recorder_explain_limits(const RecorderHeader *header, bool has_gaps, Recording *recording);
