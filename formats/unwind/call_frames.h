/* DWARF's call frame information, in .eh_frame or .debug_frame: how to get from the registers at an
 * address to those of the caller. Registers have DWARF's numbers. */
#pragma once

#include "base/hash.h"
#include "model/image.h"

/* Higher numbers are of vector and control registers, which no frame is found by. */
enum { FRAME_REGISTERS = 33 };

typedef enum {
    SAVED_NOWHERE, /* It keeps its value. */
    SAVED_UNDEFINED,
    SAVED_AT_OFFSET, /* From the canonical frame address, which is the caller's stack pointer. */
    SAVED_AS_OFFSET,
    SAVED_IN_REGISTER, /* The number is in `offset`. */
    SAVED_AT_EXPRESSION,
    SAVED_AS_EXPRESSION,
} Saving;

typedef struct {
    uint32_t number;
    Saving saving;
    uint64_t offset; /* In two's complement. */
    Bytes expression;
} SavedRegister;

typedef ARRAY(SavedRegister) SavedRegisters;

typedef struct {
    bool is_known;
    bool is_signal_frame; /* Its caller was interrupted, and made no call. */
    uint32_t return_register;
    /* The canonical frame address is this expression, or without one a register plus an offset. */
    Bytes frame_expression;
    uint64_t frame_register, frame_offset;
    uint32_t first_saved, saved_count;
} FrameRule;

/* What the entries of several functions share. */
typedef struct {
    uint64_t code_unit, data_unit, return_register;
    uint8_t address_encoding;
    bool has_augmentation, is_signal_frame;
    Cursor instructions;
} CommonEntry;

typedef struct {
    uint64_t start, size;
    Bytes instructions;
    uint32_t common;
} FunctionEntry;

typedef struct {
    ARRAY(CommonEntry) commons;
    ARRAY(FunctionEntry) functions; /* By address. */
    Arena arena;
} CallFrames;

/* Damaged entries are left out. */
CallFrames call_frames_read(const Image *image);
/* The rule at a link address. The registers that it restores are appended to `saved`. */
FrameRule call_frames_rule(const CallFrames *frames, uint64_t address, SavedRegisters *saved);
void call_frames_free(CallFrames *frames);
