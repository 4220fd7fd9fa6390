/* Compilers and assembly code use few of DWARF's operations for frames, and no branches. */
#include "formats/unwind/frame_state.h"

#include "formats/unwind/opcodes.h"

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
