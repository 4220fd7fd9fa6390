/* MD5 (RFC 1321), which DWARF 5 keeps of each source file. None of our libraries has it on every
 * host. */
#pragma once

#include "base/cursor.h"

typedef struct {
    uint8_t bytes[16];
} Md5;

Md5 md5_of(Bytes bytes);
