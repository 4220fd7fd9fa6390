/* Machine code as text, through Capstone, for x86 and AArch64. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"
#include "model/target.h"

typedef struct Disassembler Disassembler;

typedef struct {
    size_t size;
    const char *text; /* NULL for bytes that are no instruction known to Capstone. */
    uint64_t target;  /* Of a direct call or jump; otherwise 0. */
} Decoded;

/* Returns NULL, with the reason, for another machine or where Capstone is missing. */
Disassembler *disassembler_open(Target target, Error *error);
/* Decodes the start of `code`, which is not empty. */
Decoded disassemble(Disassembler *self, Bytes code, uint64_t address, Arena *arena);
void disassembler_close(Disassembler **disassembler);
