/* The numbers that a file of names stores, which unlike the model's own must never change. */
#pragma once

#include "model/image.h"

enum {
    NAMES_ALL_SYMBOLS = 1 << 0,
    NAMES_CONTESTED = 1 << 2,
    NAMES_BIG_ENDIAN = 1 << 3,
    NAMES_LIBRARY = 1 << 4,
    NAMES_RELOCATABLE = 1 << 5,
    NAMES_STRIPPED = 1 << 6,
    NAMES_LINKS_PROFILER = 1 << 7,
    NAMES_START_HOOK = 1 << 8,
    NAMES_CALLS_MCOUNT = 1 << 9,
};

enum {
    SYMBOL_LOCAL = 1 << 0,
    SYMBOL_FUNCTION = 1 << 1,
    SYMBOL_STUB = 1 << 2,
    SYMBOL_NO_MCOUNT = 1 << 3,
};

/* A machine is stored as its index here. */
#define STORED_MACHINES MACHINE_OTHER, MACHINE_X86, MACHINE_AARCH64
