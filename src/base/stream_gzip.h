#pragma once

#include "base/stream.h"

/* If the stream begins as gzip does, makes it deliver the unpacked bytes. */
void stream_unpack_gzip(Stream *stream);
