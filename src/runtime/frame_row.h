/* Runs the steps of an entry of .eh_frame as far as one address (DWARF 5, section 6.4). */
#pragma once

#include "runtime/eh_frame.h"
#include "runtime/machine.h"

/* Only the registers that a walk carries from frame to frame. */
enum { COLUMN_RETURN, COLUMN_FP, COLUMN_SPARE, COLUMN_SP, COLUMN_COUNT };

typedef enum {
    PLACE_UNCHANGED,
    PLACE_NOWHERE,
    PLACE_AT_OFFSET, /* From the frame's address. */
    PLACE_IS_OFFSET,
    PLACE_IS_REGISTER, /* Plus the offset. */
    PLACE_AT_EXPRESSION,
    PLACE_IS_EXPRESSION,
} PlaceKind;

typedef struct {
    PlaceKind kind;
    uint64_t number; /* Of the register. */
    int64_t offset;
    Input expression;
} Place;

typedef struct {
    Place frame; /* The canonical frame address. */
    Place columns[COLUMN_COUNT];
} Row;

extern const int column_registers[COLUMN_COUNT];

bool frame_row_at(const FrameEntry *entry, uintptr_t address, Row *row);
