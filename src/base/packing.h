/* Compact encodings for the binary files that are written. */
#pragma once

#include "base/output.h"

static inline void put_uleb128(Output *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        put_char(out, (char)(value | 0x80));
    put_char(out, (char)value);
}

/* Compresses a memory output of at most 2 GB. */
bool put_gzip(Output *out, const Output *plain, Error *error);
