#include "runtime/rules.h"

#include "formats/unwind/opcodes.h"
#include "runtime/frame_row.h"

enum { CONSTANT = -2, MOST_OPERANDS = 8 };

const int result_registers[RESULT_COUNT] = {REGISTER_PC, REGISTER_SP, REGISTER_FP, REGISTER_SPARE};

/* A Term, or a CONSTANT. */
typedef struct {
    int source;
    uint64_t offset;
} Value;

static const Value unknown = {NO_SOURCE, 0};

typedef struct {
    uintptr_t address;
    Value frame;
    Rule rule;
} Derivation;

static Term term_of(Value value)
{
    Term term = {value.source, (int32_t)value.offset};
    return value.source >= 0 && (uint64_t)term.offset == value.offset ? term : (Term){NO_SOURCE, 0};
}

static Value plus(Value value, uint64_t offset)
{
    return (Value){value.source, value.offset + offset};
}

static Value register_value(const Derivation *derivation, uint64_t number)
{
    if (number == REGISTER_PC) /* Entries of the PLT are told apart by it. */
        return (Value){CONSTANT, derivation->address};
    return number < REGISTER_COUNT ? (Value){(int)number, 0} : unknown;
}

static Value load(Rule *rule, Value address)
{
    Term term = term_of(address);
    int index = 0;
    while (index < rule->load_count &&
           (rule->loads[index].source != term.source || rule->loads[index].offset != term.offset))
        index++;
    if (term.source == NO_SOURCE || index == RULE_MAX_LOADS)
        return unknown;
    if (index == rule->load_count)
        rule->loads[rule->load_count++] = term;
    return (Value){LOADED(index), 0};
}

static Value combine(unsigned code, Value left, Value right)
{
    if (code == OP_PLUS && left.source == CONSTANT)
        return plus(right, left.offset);
    if (right.source != CONSTANT)
        return unknown;
    if (code == OP_PLUS || code == OP_MINUS)
        return plus(left, code == OP_PLUS ? right.offset : -right.offset);
    if (left.source != CONSTANT)
        return unknown;
    return (Value){CONSTANT, code == OP_AND   ? left.offset & right.offset
                             : code == OP_SHL ? left.offset << right.offset % 64
                                              : (int64_t)left.offset >= (int64_t)right.offset};
}

/* For an operation that only pushes a value. */
static Value take_operand(const Derivation *derivation, unsigned code, Input *input)
{
    if (code >= OP_LIT0 && code <= OP_LIT31)
        return (Value){CONSTANT, code - OP_LIT0};
    if (code >= OP_BREG0 && code <= OP_BREG31)
        return plus(register_value(derivation, code - OP_BREG0), (uint64_t)take_sleb(input));
    if (code >= OP_CONST1U && code <= OP_CONST8S) {
        size_t size = (size_t)1 << (code - OP_CONST1U) / 2;
        return (Value){CONSTANT,
                       code % 2 ? (uint64_t)take_signed(input, size) : take_unsigned(input, size)};
    }
    input->failed |= code != OP_CONSTU && code != OP_CONSTS;
    return (Value){CONSTANT, code == OP_CONSTU ? take_uleb(input) : (uint64_t)take_sleb(input)};
}

static Value evaluate(Derivation *derivation, Input input)
{
    Value stack[MOST_OPERANDS] = {derivation->frame}, *top = stack;
    while (input.next < input.end && !input.failed) {
        unsigned code = (unsigned)take_unsigned(&input, 1);
        bool is_binary = code == OP_AND || code == OP_MINUS || code == OP_PLUS || code == OP_SHL ||
                         code == OP_GE;
        if (code == OP_DEREF) {
            *top = load(&derivation->rule, *top);
        } else if (code == OP_PLUS_UCONST) {
            *top = plus(*top, take_uleb(&input));
        } else if ((is_binary || code == OP_DROP) && top > stack) {
            top--;
            *top = is_binary ? combine(code, top[0], top[1]) : *top;
        } else if (top + 1 < stack + MOST_OPERANDS) {
            *++top = take_operand(derivation, code, &input);
        } else {
            return unknown;
        }
    }
    return input.failed ? unknown : *top;
}

static Value value_at(Derivation *derivation, const Place *place, Value unchanged)
{
    switch (place->kind) {
    case PLACE_UNCHANGED:
        return unchanged;
    case PLACE_AT_OFFSET:
        return load(&derivation->rule, plus(derivation->frame, (uint64_t)place->offset));
    case PLACE_IS_OFFSET:
        return plus(derivation->frame, (uint64_t)place->offset);
    case PLACE_IS_REGISTER:
        return plus(register_value(derivation, place->number), (uint64_t)place->offset);
    case PLACE_AT_EXPRESSION:
        return load(&derivation->rule, evaluate(derivation, place->expression));
    case PLACE_IS_EXPRESSION:
        return evaluate(derivation, place->expression);
    default:
        return unknown;
    }
}

Rule rule_derive(const Module *module, uintptr_t address)
{
    static const int results[COLUMN_COUNT] = {RESULT_PC, RESULT_FP, RESULT_SPARE, RESULT_SP};
    FrameEntry entry;
    Row row;
    if (!eh_frame_find(module, address, &entry))
        return (Rule){.kind = RULE_UNKNOWN};
    if (!frame_row_at(&entry, address, &row))
        return (Rule){.kind = RULE_UNREADABLE};
    if (row.columns[COLUMN_RETURN].kind == PLACE_NOWHERE)
        return (Rule){.kind = RULE_OUTERMOST};
    Derivation derivation = {address, unknown, {.kind = RULE_STEP}};
    derivation.frame = value_at(&derivation, &row.frame, unknown);
    for (int column = 0; column < COLUMN_COUNT; column++) {
        Value unchanged = column == COLUMN_SP
                              ? derivation.frame
                              : register_value(&derivation, (uint64_t)column_registers[column]);
        derivation.rule.results[results[column]] =
            term_of(value_at(&derivation, &row.columns[column], unchanged));
    }
    bool has_caller = derivation.rule.results[RESULT_PC].source != NO_SOURCE;
    return has_caller ? derivation.rule : (Rule){.kind = RULE_UNREADABLE};
}
