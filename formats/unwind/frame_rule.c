/* Runs an entry's call frame instructions as far as an address; see section 6.4.2 of DWARF 5. */
#include "base/search.h"
#include "formats/unwind/call_frames.h"

#include "formats/unwind/opcodes.h"

enum { MOST_REMEMBERED = 8 };

typedef struct {
    FrameRule rule;
    SavedRegister registers[FRAME_REGISTERS];
} Row;

typedef struct {
    const CommonEntry *common;
    Cursor code;
    uint64_t advanced; /* From the function's start. */
    Row row, initial, *remembered;
    size_t remembered_count;
} Program;

static uint64_t read_offset(Program *program, bool is_signed)
{
    Cursor *code = &program->code;
    return program->common->data_unit *
           (is_signed ? (uint64_t)cursor_sleb128(code) : cursor_uleb128(code));
}

static Bytes read_expression(Cursor *code)
{
    return cursor_bytes(code, cursor_uleb128(code));
}

/* An instruction about one register. */
static void run_for_register(Program *program, unsigned operation, uint64_t number)
{
    SavedRegister saved = {0};
    switch (operation) {
    case CFA_RESTORE_EXTENDED:
        saved = program->initial.registers[number % FRAME_REGISTERS];
        break;
    case CFA_SAME_VALUE:
        break;
    case CFA_UNDEFINED:
        saved.saving = SAVED_UNDEFINED;
        break;
    case CFA_REGISTER:
        saved.saving = SAVED_IN_REGISTER;
        saved.offset = cursor_uleb128(&program->code);
        break;
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        saved.saving = SAVED_AT_OFFSET;
        saved.offset = read_offset(program, operation == CFA_OFFSET_EXTENDED_SF);
        break;
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        saved.saving = SAVED_AS_OFFSET;
        saved.offset = read_offset(program, operation == CFA_VAL_OFFSET_SF);
        break;
    case CFA_EXPRESSION:
    case CFA_VAL_EXPRESSION:
        saved.saving = operation == CFA_EXPRESSION ? SAVED_AT_EXPRESSION : SAVED_AS_EXPRESSION;
        saved.expression = read_expression(&program->code);
        break;
    default:
        program->code.failed = true;
    }
    saved.number = (uint32_t)number;
    if (number < FRAME_REGISTERS)
        program->row.registers[number] = saved;
}

/* An instruction about the canonical frame address. */
static void run_for_frame(Program *program, unsigned operation)
{
    FrameRule *rule = &program->row.rule;
    Cursor *code = &program->code;
    if (operation == CFA_DEF_CFA_EXPRESSION)
        rule->frame_expression = read_expression(code);
    if (operation == CFA_DEF_CFA || operation == CFA_DEF_CFA_SF ||
        operation == CFA_DEF_CFA_REGISTER) {
        rule->frame_register = cursor_uleb128(code);
        rule->frame_expression = (Bytes){0};
    }
    if (operation == CFA_DEF_CFA || operation == CFA_DEF_CFA_OFFSET)
        rule->frame_offset = cursor_uleb128(code);
    if (operation == CFA_DEF_CFA_SF || operation == CFA_DEF_CFA_OFFSET_SF)
        rule->frame_offset = read_offset(program, true);
}

static void run_extended(Program *program, unsigned operation)
{
    Cursor *code = &program->code;
    switch (operation) {
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE: /* Signatures are removed from all return addresses. */
        break;
    case CFA_GNU_ARGS_SIZE:
        cursor_uleb128(code);
        break;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        program->advanced += program->common->code_unit *
                             cursor_unsigned(code, 1u << (operation - CFA_ADVANCE_LOC1));
        break;
    case CFA_REMEMBER_STATE:
        code->failed |= program->remembered_count == MOST_REMEMBERED;
        if (!code->failed)
            program->remembered[program->remembered_count++] = program->row;
        break;
    case CFA_RESTORE_STATE:
        code->failed |= !program->remembered_count;
        if (!code->failed)
            program->row = program->remembered[--program->remembered_count];
        break;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
    case CFA_DEF_CFA_OFFSET:
    case CFA_DEF_CFA_OFFSET_SF:
    case CFA_DEF_CFA_EXPRESSION:
        run_for_frame(program, operation);
        break;
    default:
        run_for_register(program, operation, cursor_uleb128(code));
    }
}

static bool run(Program *program, Bytes instructions, uint64_t distance)
{
    const Cursor *model = &program->common->instructions;
    program->code = cursor_over(instructions, model->big_endian, model->word_size);
    while (cursor_left(&program->code) && program->advanced <= distance) {
        unsigned byte = cursor_u8(&program->code), operand = byte & CFA_OPERAND_MASK;
        if (byte >= CFA_RESTORE)
            run_for_register(program, CFA_RESTORE_EXTENDED, operand);
        else if (byte >= CFA_OFFSET)
            run_for_register(program, CFA_OFFSET_EXTENDED, operand);
        else if (byte >= CFA_ADVANCE_LOC)
            program->advanced += program->common->code_unit * operand;
        else
            run_extended(program, byte);
    }
    return !program->code.failed;
}

static const FunctionEntry *entry_at(const CallFrames *frames, uint64_t address)
{
    size_t begun =
        COUNT_LEADING(i, frames->functions.count, frames->functions.items[i].start <= address);
    const FunctionEntry *entry = begun ? &frames->functions.items[begun - 1] : NULL;
    return entry && address - entry->start < entry->size ? entry : NULL;
}

FrameRule call_frames_rule(const CallFrames *frames, uint64_t address, SavedRegisters *saved)
{
    const FunctionEntry *entry = entry_at(frames, address);
    if (!entry)
        return (FrameRule){0};
    const CommonEntry *common = &frames->commons.items[entry->common];
    Row remembered[MOST_REMEMBERED]; /* Apart, so that it need not be zeroed. */
    Program program = {
        .common = common, .remembered = remembered, .row.rule.frame_register = FRAME_REGISTERS};
    if (!run(&program, common->instructions.bytes, UINT64_MAX))
        return (FrameRule){0};
    program.initial = program.row;
    if (!run(&program, entry->instructions, address - entry->start))
        return (FrameRule){0};
    FrameRule rule = program.row.rule;
    rule.is_known = true;
    rule.is_signal_frame = common->is_signal_frame;
    rule.return_register = (uint32_t)common->return_register;
    rule.first_saved = (uint32_t)saved->count;
    for (size_t number = 0; number < FRAME_REGISTERS; number++)
        if (program.row.registers[number].saving != SAVED_NOWHERE)
            ARRAY_PUSH(saved, program.row.registers[number]);
    rule.saved_count = (uint32_t)saved->count - rule.first_saved;
    return rule;
}
