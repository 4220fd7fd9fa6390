#include "runtime/walk.h"

#include "runtime/eh_frame.h"
#include "runtime/probe.h"
#include "runtime/rule_cache.h"

enum {
    MAX_STEPS = 1 << 17,
    UNFOLDED_DEPTH = RECORDER_MAX_DEPTH / 2,
    RECENT_MODULES = 16,
    LOADER_ENTRY_SIZE = 128,
    LARGEST_SEARCHED_FRAME = 64 << 10,
    /* As far as the general registers go. */
    CONTEXT_SIZE = offsetof(ucontext_t, uc_mcontext) + 36 * sizeof(uintptr_t)
};

uintptr_t signal_return_address;

typedef struct {
    uintptr_t values[REGISTER_COUNT + RULE_MAX_LOADS]; /* With room for a rule's loads. */
    uint64_t known;                                    /* One bit for each. */
    bool is_interrupted; /* The pc is that of the next instruction to run, not a return address. */
} Registers;

typedef struct {
    Registers registers;
    const Module *module; /* Of the pc. */
    Probe probe;
    const Module *recent[RECENT_MODULES]; /* Already checked during this walk. */
    size_t recent_count;
} Walk;

/* Guesses for code that .eh_frame does not cover: a stub that has not touched the stack, and a
 * function that keeps a frame pointer. */
#if defined(__x86_64__)
static const Rule stub_rule = {
    RULE_STEP,
    1,
    {{REGISTER_SP, 0}},
    {{LOADED(0), 0}, {REGISTER_SP, 8}, {REGISTER_FP, 0}, {REGISTER_SPARE, 0}},
};
#define CALLER_SP_SOURCE REGISTER_FP
#else
static const Rule stub_rule = {
    RULE_STEP,
    0,
    {{0, 0}},
    {{REGISTER_SPARE, 0}, {REGISTER_SP, 0}, {REGISTER_FP, 0}, {NO_SOURCE, 0}},
};
#define CALLER_SP_SOURCE NO_SOURCE /* The frame record may be anywhere in the frame. */
#endif
static const Rule frame_pointer_rule = {
    RULE_STEP,
    2,
    {{REGISTER_FP, 0}, {REGISTER_FP, 8}},
    {{LOADED(1), 0}, {CALLER_SP_SOURCE, 16}, {LOADED(0), 0}, {NO_SOURCE, 0}},
};

static uint64_t bit(int source)
{
    return source == NO_SOURCE ? 0 : UINT64_C(1) << source;
}

static const Module *find_module(Walk *walk, uintptr_t address, bool is_doubtful)
{
    for (size_t i = 0; i < walk->recent_count; i++) {
        if (address >= walk->recent[i]->code_start && address < walk->recent[i]->code_end)
            return walk->recent[i];
    }
    const Module *module = is_doubtful ? doubtful_module_at(address) : module_at(address);
    if (module && walk->recent_count < RECENT_MODULES)
        walk->recent[walk->recent_count++] = module;
    return module;
}

static void load_context(Walk *walk, const ucontext_t *context)
{
    for (int number = 0; number < REGISTER_COUNT; number++)
        walk->registers.values[number] = context_register(context, number);
    walk->registers.known = bit(REGISTER_COUNT) - 1;
    walk->registers.is_interrupted = true;
    walk->module = find_module(walk, walk->registers.values[REGISTER_PC], false);
}

/* Sets `results`, and returns the registers that they make known. */
static uint64_t evaluate(Walk *walk, const Rule *rule, uintptr_t results[RESULT_COUNT])
{
    uintptr_t *sources = walk->registers.values;
    uint64_t known = walk->registers.known, known_results = 0;
    for (int i = 0; i < rule->load_count; i++) {
        Term load = rule->loads[i];
        if (known & bit(load.source) &&
            probe_word(&walk->probe, sources[load.source] + load.offset, &sources[LOADED(i)]))
            known |= bit(LOADED(i));
    }
    for (int i = 0; i < RESULT_COUNT; i++) {
        Term result = rule->results[i];
        if (known & bit(result.source)) {
            results[i] = sources[result.source] + result.offset;
            known_results |= bit(result_registers[i]);
        }
    }
    return known_results;
}

typedef enum { STEP_FAILED, STEP_TAKEN, STEP_OUTERMOST } Step;

static Step apply(Walk *walk, const Rule *rule, bool is_guess, uintptr_t signal_return)
{
    if (rule->kind != RULE_STEP)
        return rule->kind == RULE_OUTERMOST ? STEP_OUTERMOST : STEP_FAILED;
    Registers *registers = &walk->registers;
    uintptr_t results[RESULT_COUNT] = {0};
    uint64_t known = evaluate(walk, rule, results);
    uintptr_t pc = results[RESULT_PC] = plain_address(results[RESULT_PC]);
    if (!(known & bit(REGISTER_PC)))
        return STEP_FAILED;
    if (!pc)
        return is_guess ? STEP_FAILED : STEP_OUTERMOST;
    if (pc == registers->values[REGISTER_PC] &&
        results[RESULT_SP] == registers->values[REGISTER_SP] &&
        results[RESULT_FP] == registers->values[REGISTER_FP])
        return STEP_FAILED;
    const Module *module = find_module(walk, pc - (pc != signal_return), is_guess);
    if (!module && pc != signal_return)
        return STEP_FAILED;
    for (int i = 0; i < RESULT_COUNT; i++)
        registers->values[result_registers[i]] = results[i];
    registers->known = known;
    registers->is_interrupted = false;
    walk->module = module;
    return STEP_TAKEN;
}

static Step leave_signal_handler(Walk *walk)
{
    uintptr_t context = walk->registers.values[REGISTER_SP] + SIGNAL_CONTEXT_OFFSET;
    if (!walk->probe.copy) {
        if (!probe_range(&walk->probe, context, CONTEXT_SIZE))
            return STEP_FAILED;
    } else {
        walk->probe.page = 0;
        if (!copy_unstable(walk->probe.copy, context, CONTEXT_SIZE))
            return STEP_FAILED;
        context = (uintptr_t)walk->probe.copy;
    }
    load_context(walk, (const ucontext_t *)context);
    return STEP_TAKEN;
}

/* What the call before this return address leads to, as call_ending_at says it. */
static uintptr_t call_target(uintptr_t address, bool may_be_new, const Module **module)
{
    *module = may_be_new ? doubtful_module_at(address - 1) : known_module_at(address - 1);
    bool is_code = *module && (*module)->is_elf && address - 8 >= (*module)->code_start &&
                   probe_range(&(Probe){0}, address - 8, 8);
    return is_code ? call_ending_at(address, (const uint8_t *)address - 8) : NO_CALL;
}

/* The kernel does not tell a blocked thread's frame pointer. It points at a pair of the caller's
 * frame pointer and a return address, which follows a call that can lead to this function. Pairs
 * that earlier calls left behind follow calls to others. */
static void search_for_frame_pointer(Walk *walk, uintptr_t pc)
{
    FrameEntry function = {0};
    eh_frame_find(walk->module, pc, &function);
    uintptr_t bottom = walk->registers.values[REGISTER_SP], found = 0, outer, address;
    for (uintptr_t at = round_up(bottom, 16);
         at - bottom < LARGEST_SEARCHED_FRAME && probe_word(&walk->probe, at, &outer) &&
         probe_word(&walk->probe, at + 8, &address);
         at += 16) {
        const Module *module;
        address = plain_address(address);
        uintptr_t target =
            call_target(address, outer > at && outer - at < LARGEST_SEARCHED_FRAME, &module);
        if (target == NO_CALL)
            continue;
        bool is_possible = (target == INDIRECT_CALL || module != walk->module) &&
                           (address < function.start || address >= function.end);
        found = target == function.start || (is_possible && !found) ? at : found;
        if (target == function.start)
            break;
    }
    walk->registers.values[REGISTER_FP] = found;
    walk->registers.known |= found ? bit(REGISTER_FP) : 0;
}

/* It runs the libraries' constructors, and no table marks it as the outermost frame. */
static bool is_loader_entry(const Module *module, uintptr_t address)
{
    return module->loader_entry && address - module->loader_entry < LOADER_ENTRY_SIZE;
}

static Step step(Walk *walk, uintptr_t signal_return)
{
    uintptr_t pc = walk->registers.values[REGISTER_PC];
    bool is_interrupted = walk->registers.is_interrupted;
    if (pc == signal_return)
        return walk->registers.known & bit(REGISTER_SP)
                   ? leave_signal_handler(walk)
                   : apply(walk, &frame_pointer_rule, true, signal_return);
    if (!walk->module)
        return STEP_FAILED;
    const Rule *rule = rule_at(walk->module, pc - !is_interrupted);
    /* A guess from there would find what its callees left behind, and so itself again. */
    if (rule->kind == RULE_UNKNOWN && is_loader_entry(walk->module, pc))
        return STEP_OUTERMOST;
    Step result = apply(walk, rule, false, signal_return);
    if (result == STEP_FAILED && walk->probe.copy && !(walk->registers.known & bit(REGISTER_FP)) &&
        walk->registers.known & bit(REGISTER_SP)) {
        search_for_frame_pointer(walk, pc - !is_interrupted);
        result = apply(walk, rule, false, signal_return);
        result =
            result == STEP_FAILED ? apply(walk, &frame_pointer_rule, true, signal_return) : result;
    }
    if (result == STEP_FAILED && rule->kind == RULE_UNKNOWN && is_interrupted &&
        walk->module->is_elf)
        result = apply(walk, &stub_rule, true, signal_return);
    if (result == STEP_FAILED &&
        (rule->kind != RULE_STEP || !(walk->registers.known & bit(REGISTER_SP))))
        result = apply(walk, &frame_pointer_rule, true, signal_return);
    /* Go has no tables here, but keeps frame pointers up to the root of each stack. */
    if (result == STEP_FAILED && rule->kind == RULE_UNKNOWN && !is_interrupted &&
        walk->module->is_go)
        return STEP_OUTERMOST;
    return result;
}

/* Past a depth, a frame that recurs replaces its earlier turn, so that recursion of any depth
 * still leaves room for the outermost callers. False if the stack is full all the same. */
static bool push(Stack *stack, StackFrame frame)
{
    for (size_t i = UNFOLDED_DEPTH; i < stack->depth; i++) {
        if (stack->frames[i].address == frame.address) {
            stack->depth = i;
            break;
        }
    }
    if (stack->depth == RECORDER_MAX_DEPTH)
        return false;
    stack->frames[stack->depth++] = frame;
    return true;
}

static void walk_from(Walk walk, size_t most_steps, Stack *stack)
{
    uintptr_t signal_return = LOAD(signal_return_address);
    stack->depth = 0;
    bool in_program = false;
    Step result = STEP_TAKEN;
    for (stack->steps = 0; result == STEP_TAKEN && stack->steps < most_steps; stack->steps++) {
        uintptr_t pc = walk.registers.values[REGISTER_PC];
        bool is_ours = walk.module && walk.module->flags & MODULE_IS_RECORDER;
        /* Where the recorder only passes a call on, the program's stack has no such frame. */
        bool is_hidden = stack->depth && (pc == signal_return || (is_ours && in_program));
        in_program |= !is_ours;
        /* Readers look just before a return address for the call. */
        pc += stack->depth && walk.registers.is_interrupted;
        if (!is_hidden && !push(stack, (StackFrame){pc, module_number(walk.module)}))
            break;
        result = step(&walk, signal_return);
    }
    stack->is_whole = result == STEP_OUTERMOST;
}

void walk_stack(const ucontext_t *context, size_t most_steps, Stack *stack)
{
    Walk walk = {0};
    load_context(&walk, context);
    walk_from(walk, most_steps < MAX_STEPS ? most_steps : MAX_STEPS, stack);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the probe writes there. */
void walk_blocked_stack(uintptr_t stack_pointer, uintptr_t address, char *page, Stack *stack)
{
    Walk walk = {
        .probe.copy = page,
        .registers = {.known = bit(REGISTER_SP) | bit(REGISTER_PC), .is_interrupted = true}};
    walk.registers.values[REGISTER_SP] = stack_pointer;
    walk.registers.values[REGISTER_PC] = address;
    walk.module = find_module(&walk, address, false);
    walk_from(walk, MAX_STEPS, stack);
}
