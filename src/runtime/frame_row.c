#include "runtime/frame_row.h"

#include "formats/unwind/opcodes.h"

enum { MOST_REMEMBERED = 4 };

const int column_registers[COLUMN_COUNT] = {REGISTER_RETURN, REGISTER_FP, REGISTER_SPARE,
                                            REGISTER_SP};

typedef struct {
    const FrameEntry *entry;
    Input steps;
    uintptr_t location;
    Row row, initial, remembered[MOST_REMEMBERED];
    size_t remembered_count;
} Run;

static void set_place(Run *run, uint64_t number, Place place)
{
    for (int column = 0; column < COLUMN_COUNT; column++) {
        if (number == (uint64_t)column_registers[column])
            run->row.columns[column] = place;
    }
}

static void restore_place(Run *run, uint64_t number)
{
    for (int column = 0; column < COLUMN_COUNT; column++) {
        if (number == (uint64_t)column_registers[column])
            run->row.columns[column] = run->initial.columns[column];
    }
}

static int64_t take_offset(Run *run, bool is_signed)
{
    uint64_t factored = is_signed ? (uint64_t)take_sleb(&run->steps) : take_uleb(&run->steps);
    return (int64_t)(factored * (uint64_t)run->entry->data_factor);
}

static Place take_expression(Run *run, PlaceKind kind)
{
    return (Place){kind, .expression = take_block(&run->steps, take_uleb(&run->steps))};
}

/* What follows the register's number in a step that says where it is. */
static Place take_place(Run *run, unsigned code)
{
    switch (code) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        return (Place){PLACE_AT_OFFSET, .offset = take_offset(run, code == CFA_OFFSET_EXTENDED_SF)};
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        return (Place){PLACE_IS_OFFSET, .offset = take_offset(run, code == CFA_VAL_OFFSET_SF)};
    case CFA_REGISTER:
        return (Place){PLACE_IS_REGISTER, .number = take_uleb(&run->steps)};
    case CFA_EXPRESSION:
        return take_expression(run, PLACE_AT_EXPRESSION);
    case CFA_VAL_EXPRESSION:
        return take_expression(run, PLACE_IS_EXPRESSION);
    case CFA_UNDEFINED:
        return (Place){.kind = PLACE_NOWHERE};
    default:
        run->steps.failed |= code != CFA_SAME_VALUE;
        return (Place){.kind = PLACE_UNCHANGED};
    }
}

static bool define_frame(Run *run, unsigned code)
{
    Place *frame = &run->row.frame;
    bool has_register =
        code == CFA_DEF_CFA || code == CFA_DEF_CFA_SF || code == CFA_DEF_CFA_REGISTER;
    if (has_register) {
        frame->kind = PLACE_IS_REGISTER;
        frame->number = take_uleb(&run->steps);
    }
    if (code == CFA_DEF_CFA || code == CFA_DEF_CFA_OFFSET)
        frame->offset = (int64_t)take_uleb(&run->steps);
    else if (code == CFA_DEF_CFA_SF || code == CFA_DEF_CFA_OFFSET_SF)
        frame->offset = take_offset(run, true);
    else if (code == CFA_DEF_CFA_EXPRESSION)
        *frame = take_expression(run, PLACE_IS_EXPRESSION);
    else
        return has_register;
    return true;
}

static void take_long_step(Run *run, unsigned code)
{
    if (code >= CFA_ADVANCE_LOC1 && code <= CFA_ADVANCE_LOC4) {
        size_t size = (size_t)1 << (code - CFA_ADVANCE_LOC1);
        run->location += take_unsigned(&run->steps, size) * run->entry->code_factor;
    } else if (code == CFA_REMEMBER_STATE && run->remembered_count < MOST_REMEMBERED) {
        run->remembered[run->remembered_count++] = run->row;
    } else if (code == CFA_RESTORE_STATE && run->remembered_count) {
        run->row = run->remembered[--run->remembered_count];
    } else if (code == CFA_RESTORE_EXTENDED) {
        restore_place(run, take_uleb(&run->steps));
    } else if (code == CFA_GNU_ARGS_SIZE) {
        take_uleb(&run->steps);
    } else if (code != CFA_NOP && code != CFA_NEGATE_RA_STATE &&
               code != CFA_NEGATE_RA_STATE_WITH_PC && !define_frame(run, code)) {
        uint64_t number = take_uleb(&run->steps);
        set_place(run, number, take_place(run, code));
    }
}

static bool run_steps(Run *run, Input steps, uintptr_t address)
{
    run->steps = steps;
    while (run->steps.next < run->steps.end && !run->steps.failed && run->location <= address) {
        unsigned code = (unsigned)take_unsigned(&run->steps, 1), operand = code & CFA_OPERAND_MASK;
        if (code - operand == CFA_ADVANCE_LOC)
            run->location += operand * run->entry->code_factor;
        else if (code - operand == CFA_OFFSET)
            set_place(run, operand, take_place(run, CFA_OFFSET_EXTENDED));
        else if (code - operand == CFA_RESTORE)
            restore_place(run, operand);
        else
            take_long_step(run, code);
    }
    return !run->steps.failed;
}

bool frame_row_at(const FrameEntry *entry, uintptr_t address, Row *row)
{
    Run run = {.entry = entry, .location = entry->start};
    if (!run_steps(&run, entry->common_steps, address))
        return false;
    run.initial = run.row;
    bool is_read = run_steps(&run, entry->own_steps, address);
    *row = run.row;
    return is_read;
}
