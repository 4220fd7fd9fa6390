/* perf.data, in its file and pipe forms. */
#pragma once

#include "formats/stream_format.h"

extern const StreamFormat perf_data_format;
