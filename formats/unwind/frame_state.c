/* Compilers and assembly code use few of DWARF's operations for frames, and no branches. */
#include "formats/unwind/frame_state.h"

enum {
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08, /* Then signed and unsigned ones of each size. */
    OP_CONST8S = 0x0f,
    OP_CONSTU,
    OP_CONSTS,
    OP_DROP = 0x13,
    OP_AND = 0x1a,
    OP_MINUS = 0x1c,
    OP_MUL = 0x1e,
    OP_OR = 0x21,
    OP_PLUS,
    OP_PLUS_UCONST,
    OP_SHL,
    OP_GE = 0x2a,
    OP_LIT0 = 0x30,
    OP_LIT31 = 0x4f,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f,
};

enum { DEEPEST_EXPRESSION = 16 };

/* False if the operation is not one that only pushes a value. */
static bool read_operand(const FrameState *state, Cursor *code, unsigned operation, uint64_t *value)
{
    if (operation >= OP_LIT0 && operation <= OP_LIT31) {
        *value = operation - OP_LIT0;
    } else if (operation >= OP_BREG0 && operation <= OP_BREG31) {
        code->failed |= !frame_register(state, operation - OP_BREG0, value);
        *value += (uint64_t)cursor_sleb128(code);
    } else if (operation >= OP_CONST1U && operation <= OP_CONST8S) {
        unsigned size = 1u << (operation - OP_CONST1U) / 2;
        uint64_t sign = (uint64_t)(operation & 1) << (8 * size - 1);
        *value = (cursor_unsigned(code, size) ^ sign) - sign;
    } else if (operation == OP_CONSTU || operation == OP_CONSTS) {
        *value = operation == OP_CONSTU ? cursor_uleb128(code) : (uint64_t)cursor_sleb128(code);
    } else {
        return false;
    }
    return true;
}

static uint64_t combine(Cursor *code, unsigned operation, uint64_t left, uint64_t right)
{
    switch (operation) {
    case OP_AND:
        return left & right;
    case OP_OR:
        return left | right;
    case OP_PLUS:
        return left + right;
    case OP_MINUS:
        return left - right;
    case OP_MUL:
        return left * right;
    case OP_SHL:
        return right < 64 ? left << right : 0;
    case OP_GE:
        return (int64_t)left >= (int64_t)right;
    default:
        code->failed = true;
        return 0;
    }
}

bool frame_evaluate(const FrameState *state, Bytes expression, uint64_t first, uint64_t *value)
{
    uint64_t stack[DEEPEST_EXPRESSION + 1] = {first};
    size_t depth = 1;
    Cursor code = cursor_over(expression, state->stack.big_endian, state->stack.word_size);
    while (cursor_left(&code)) {
        unsigned operation = cursor_u8(&code);
        if (read_operand(state, &code, operation, &stack[depth])) {
            code.failed |= ++depth > DEEPEST_EXPRESSION;
        } else if (depth && operation == OP_DROP) {
            depth--;
        } else if (depth && operation == OP_DEREF) {
            code.failed |= !frame_load(state, stack[depth - 1], &stack[depth - 1]);
        } else if (depth && operation == OP_PLUS_UCONST) {
            stack[depth - 1] += cursor_uleb128(&code);
        } else if (depth > 1) {
            depth--;
            stack[depth - 1] = combine(&code, operation, stack[depth - 1], stack[depth]);
        } else {
            return false;
        }
    }
    *value = depth ? stack[depth - 1] : 0;
    return depth && !code.failed;
}
