/* The table of formats that are read as streams. */
#pragma once

#include "formats/stream_format.h"

/* NULL if it is of none. With `is_whole` only those that may start late are asked. */
const StreamFormat *stream_format_of(Bytes bytes, bool is_whole);
/* The same from the first bytes of a file as it is stored, packed or in any encoding. */
const StreamFormat *stream_format_at_start(Bytes bytes);
/* Its place in the table, from 0. */
size_t stream_format_rank(const StreamFormat *format);
