/* Lines from stabs, which Mach-O keeps in its symbol table, and ELF and PE in a .stab section. */
#pragma once

#include "formats/debug/debug_reader.h"

enum {
    STAB_UNIT_HEADER = 0x00,
    STAB_FUNCTION = 0x24,
    STAB_LINE = 0x44,
    STAB_SOURCE = 0x64,
    STAB_OBJECT = 0x66,
    STAB_INCLUDED_SOURCE = 0x84,
};

bool stabs_are_in(const Image *image);
LineSource *stabs_open(const Image *image, const DebugContext *context);
