/* What Apple's profilers save. anyprof-apple(5) describes each format. */
#pragma once

#include "formats/stream_format.h"

extern const StreamFormat sample_report_format, spindump_format, xctrace_format, deep_copy_format;
