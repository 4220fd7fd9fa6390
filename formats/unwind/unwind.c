#include "formats/unwind/unwind.h"

#include "base/text.h"
#include "formats/unwind/frame_state.h"
#include "model/extents.h"

enum { NONE = FRAME_REGISTERS };

typedef struct {
    uint8_t frame_pointer, stack_pointer, counter, return_register;
    const uint8_t *numbers; /* DWARF's for each of perf's; NULL if they are the same. */
    size_t number_count;
    uint64_t address_mask; /* Leaves out a return address's signature. */
} Architecture;

/* perf's order is ax, bx, cx, dx, si, di, bp, sp, ip, flags, six segments, and r8 to r15. */
static const uint8_t x86_64_numbers[] = {0,    3,    2,    1,    4, 5, 6,  7,  16, NONE, NONE, NONE,
                                         NONE, NONE, NONE, NONE, 8, 9, 10, 11, 12, 13,   14,   15};
static const uint8_t i386_numbers[] = {0, 3, 1, 2, 6, 7, 5, 4, 8};

static const Architecture *architecture_of(const Target *target)
{
    static const Architecture known[] = {
        {6, 7, 16, 16, x86_64_numbers, sizeof x86_64_numbers, UINT64_MAX},
        {5, 4, 8, 8, i386_numbers, sizeof i386_numbers, UINT32_MAX},
        {29, 31, 32, 30, NULL, FRAME_REGISTERS, (UINT64_C(1) << 48) - 1},
    };
    if (target->machine == MACHINE_X86)
        return &known[target->word_size == 4];
    return target->machine == MACHINE_AARCH64 && target->word_size == 8 ? &known[2] : NULL;
}

typedef enum { STEP_FAILED, STEP_TAKEN, STEP_OUTERMOST } Step;

typedef struct {
    const Architecture *architecture;
    FrameState state;
    bool is_interrupted; /* The counter is that of the next instruction, not a return address. */
} Walk;

static void set_register(FrameState *state, unsigned number, uint64_t value, bool is_known)
{
    state->values[number] = value;
    state->known = (state->known & ~(UINT64_C(1) << number)) | (uint64_t)is_known << number;
}

static void load_state(Walk *walk, const UserState *user)
{
    const Architecture *architecture = walk->architecture;
    Cursor registers = cursor_over(user->registers, user->target.big_endian, 8);
    for (unsigned i = 0; i < architecture->number_count; i++) {
        if (!(user->mask >> i & 1))
            continue;
        uint64_t value = cursor_u64(&registers);
        unsigned number = architecture->numbers ? architecture->numbers[i] : i;
        if (number != NONE)
            set_register(&walk->state, number, value, !registers.failed);
    }
    walk->state.stack = cursor_over(user->stack, user->target.big_endian, user->target.word_size);
    walk->state.stack.failed =
        !frame_register(&walk->state, architecture->stack_pointer, &walk->state.stack.origin);
}

static const FrameRule *rule_at(Unwinder *unwinder, const CodePlace *place)
{
    uintptr_t image = (uintptr_t)place->image;
    uint32_t *rule = pair_map_slot(&unwinder->rule_at, image, place->link_address);
    if (*rule == NO_INDEX) {
        uint32_t *table = pair_map_slot(&unwinder->table_of_image, image, 0);
        if (*table == NO_INDEX) {
            *table = (uint32_t)unwinder->tables.count;
            ARRAY_PUSH(&unwinder->tables, call_frames_read(place->image));
        }
        *rule = (uint32_t)unwinder->rules.count;
        ARRAY_PUSH(&unwinder->rules, call_frames_rule(&unwinder->tables.items[*table],
                                                      place->link_address, &unwinder->saved));
    }
    return &unwinder->rules.items[*rule];
}

static bool restore(const FrameState *state, const SavedRegister *saved, uint64_t frame,
                    uint64_t *value)
{
    *value = frame + saved->offset;
    switch (saved->saving) {
    case SAVED_AT_OFFSET:
        /* An epilogue has popped what lies below the stack, but the tables need not say so. */
        return *value < state->stack.origin ? frame_register(state, saved->number, value)
                                            : frame_load(state, *value, value);
    case SAVED_AS_OFFSET:
        return true;
    case SAVED_IN_REGISTER:
        return frame_register(state, saved->offset, value);
    case SAVED_AT_EXPRESSION:
        return frame_evaluate(state, saved->expression, frame, value) &&
               frame_load(state, *value, value);
    case SAVED_AS_EXPRESSION:
        return frame_evaluate(state, saved->expression, frame, value);
    default:
        return false;
    }
}

static Step apply_rule(Walk *walk, const FrameRule *rule, const SavedRegister *saved)
{
    const Architecture *architecture = walk->architecture;
    FrameState *state = &walk->state;
    uint64_t frame = 0, values[FRAME_REGISTERS] = {0}, restored = 0, counter = 0;
    bool has_frame = rule->frame_expression.size
                         ? frame_evaluate(state, rule->frame_expression, 0, &frame)
                         : frame_register(state, rule->frame_register, &frame);
    frame += rule->frame_expression.size ? 0 : rule->frame_offset;
    for (uint32_t i = 0; i < rule->saved_count; i++) {
        if (saved[i].saving == SAVED_UNDEFINED && saved[i].number == rule->return_register)
            return STEP_OUTERMOST;
        restored |= (uint64_t)restore(state, &saved[i], frame, &values[i]) << i;
    }
    set_register(state, architecture->stack_pointer, frame, true);
    for (uint32_t i = 0; i < rule->saved_count; i++)
        set_register(state, saved[i].number, values[i], restored >> i & 1);
    if (!has_frame || !frame_register(state, rule->return_register, &counter))
        return STEP_FAILED;
    if (!rule->is_signal_frame) /* The caller's own return address is no longer in a register. */
        set_register(state, rule->return_register, 0, false);
    set_register(state, architecture->counter, counter & architecture->address_mask, true);
    walk->is_interrupted = rule->is_signal_frame;
    return counter ? STEP_TAKEN : STEP_OUTERMOST;
}

static bool is_entry(const CodePlace *place)
{
    const Symbol *symbol = place->image ? image_symbol_at(place->image, place->link_address) : NULL;
    return symbol && symbol->name &&
           (text_equal(symbol->name, "_start") || text_equal(symbol->name, "_dl_start_user"));
}

/* For code that the tables do not cover: a stub, which leaves the stack alone, or else a function
 * that keeps a frame pointer. */
static Step guess(Walk *walk, const CodePlace *place)
{
    const Architecture *architecture = walk->architecture;
    uint64_t word = walk->state.stack.word_size;
    bool pushes_return = architecture->return_register == architecture->counter;
    const Section *section =
        place->image ? image_code_section_at(place->image, place->link_address) : NULL;
    bool is_stub = walk->is_interrupted && section && text_starts_with(section->name, ".plt");
    uint64_t frame = 0;
    if (!is_stub && !frame_register(&walk->state, architecture->frame_pointer, &frame))
        return STEP_FAILED;
    /* A null frame pointer marks the outermost frame, such as the dynamic linker's entry. */
    if (!is_stub && frame < walk->state.stack.origin)
        return frame || (walk->is_interrupted && !is_entry(place)) ? STEP_FAILED : STEP_OUTERMOST;
    const SavedRegister saved[] = {
        {.number = architecture->return_register, .saving = SAVED_AT_OFFSET, .offset = -word},
        {.number = architecture->frame_pointer, .saving = SAVED_AT_OFFSET, .offset = -2 * word},
        /* On AArch64 the frame record may be anywhere in the frame. */
        {.number = architecture->stack_pointer, .saving = SAVED_UNDEFINED},
    };
    FrameRule rule = {.return_register = architecture->return_register};
    rule.frame_register = is_stub ? architecture->stack_pointer : architecture->frame_pointer;
    rule.frame_offset = is_stub ? pushes_return * word : 2 * word;
    rule.saved_count = is_stub ? pushes_return : 2u + !pushes_return;
    return apply_rule(walk, &rule, saved) == STEP_TAKEN ? STEP_TAKEN : STEP_FAILED;
}

static Step step(Unwinder *unwinder, Walk *walk, const CodePlace *place)
{
    if (!place->image)
        return place->has_no_file ? guess(walk, place) : STEP_FAILED;
    const FrameRule *rule = rule_at(unwinder, place);
    if (!rule->is_known)
        return guess(walk, place);
    return apply_rule(walk, rule,
                      rule->saved_count ? &unwinder->saved.items[rule->first_saved] : NULL);
}

bool unwind_stack(Unwinder *unwinder, const UserState *state, CodeFinder code, size_t most,
                  AddressArray *addresses)
{
    Walk walk = {.architecture = architecture_of(&state->target), .is_interrupted = true};
    if (!walk.architecture)
        return false;
    load_state(&walk, state);
    uint64_t counter, *stack_pointer = &walk.state.values[walk.architecture->stack_pointer];
    if (!most || !frame_register(&walk.state, walk.architecture->counter, &counter))
        return false;
    ARRAY_PUSH(addresses, counter);
    CodePlace place;
    if (!code.find(code.context, counter, &place))
        return false;
    for (size_t count = 1; count < most; count++) {
        uint64_t callee = counter, callee_stack = *stack_pointer;
        Step result = step(unwinder, &walk, &place);
        if (result != STEP_TAKEN)
            return result == STEP_OUTERMOST;
        counter = walk.state.values[walk.architecture->counter];
        if ((counter == callee && *stack_pointer == callee_stack) ||
            !code.find(code.context, counter - !walk.is_interrupted, &place))
            return false;
        ARRAY_PUSH(addresses, counter + walk.is_interrupted);
    }
    return false;
}

void unwinder_free(Unwinder *unwinder)
{
    FOR_EACH (table, &unwinder->tables)
        call_frames_free(table);
    ARRAY_FREE(&unwinder->tables);
    pair_map_free(&unwinder->table_of_image);
    pair_map_free(&unwinder->rule_at);
    ARRAY_FREE(&unwinder->rules);
    ARRAY_FREE(&unwinder->saved);
}
