/* What differs between the processors; the rest is in machine_*.S. Registers have DWARF's numbers.
 */
#pragma once

#include <elf.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

enum { NO_CALL, INDIRECT_CALL };

#if defined(__x86_64__)

enum {
    ELF_MACHINE = EM_X86_64,
    REGISTER_FP = 6,
    REGISTER_SP = 7,
    REGISTER_PC = 16,
    REGISTER_SPARE = 3, /* rbx, from which the loader's lazy binding finds its frame. */
    REGISTER_COUNT = 17,
    REGISTER_RETURN = REGISTER_PC, /* The column of .eh_frame that has the return address. */
    /* From the stack pointer at a signal handler's return address to the saved context. */
    SIGNAL_CONTEXT_OFFSET = 0,
};

static inline uintptr_t context_register(const ucontext_t *context, int number)
{
    static const uint8_t places[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    return (uintptr_t)context->uc_mcontext.gregs[places[number]];
}

static inline uintptr_t plain_address(uintptr_t return_address)
{
    return return_address;
}

/* Given the eight bytes before a return address: the target of the call there, INDIRECT_CALL or
 * NO_CALL. */
static inline uintptr_t call_ending_at(uintptr_t address, const uint8_t *before)
{
    int32_t offset;
    __builtin_memcpy(&offset, before + 4, sizeof offset);
    if (before[3] == 0xe8)
        return address + (uintptr_t)(intptr_t)offset;
    for (int at = 1; at < 7; at++)
        if (before[at] == 0xff && (before[at + 1] & 0x38) == 0x10)
            return INDIRECT_CALL;
    return NO_CALL;
}

/* In one instruction, so that a signal cannot split it. Only one thread counts there. */
static inline void count_one(uint64_t *counter) /* NOLINT(readability-non-const-parameter) */
{
    __asm__("addq $1, %0" : "+m"(*counter));
}

#elif defined(__aarch64__)

enum {
    ELF_MACHINE = EM_AARCH64,
    REGISTER_FP = 29,
    REGISTER_SPARE = 30, /* The link register. */
    REGISTER_SP = 31,
    REGISTER_PC = 32,
    REGISTER_COUNT = 33,
    REGISTER_RETURN = REGISTER_SPARE,
    SIGNAL_CONTEXT_OFFSET = sizeof(siginfo_t),
};

static inline uintptr_t context_register(const ucontext_t *context, int number)
{
    const mcontext_t *saved = &context->uc_mcontext;
    return number == REGISTER_PC   ? saved->pc
           : number == REGISTER_SP ? saved->sp
                                   : saved->regs[number];
}

/* Removes a pointer authentication code. */
static inline uintptr_t plain_address(uintptr_t return_address)
{
    register uintptr_t link __asm__("x30") = return_address;
    __asm__("hint 7" : "+r"(link)); /* xpaclri, which older processors ignore. */
    return link;
}

static inline uintptr_t call_ending_at(uintptr_t address, const uint8_t *before)
{
    uint32_t code;
    __builtin_memcpy(&code, before + 4, sizeof code);
    if (code >> 26 == 0x25)
        return address - 4 + (uintptr_t)(intptr_t)((int32_t)(code << 6) >> 4);
    return (code & 0xfefff000) == 0xd63f0000 ? INDIRECT_CALL : NO_CALL;
}

static inline void count_one(uint64_t *counter)
{
    __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

#else
#error "The recorder is for x86-64 and AArch64."
#endif

/* Runs function() in a new thread that the C library does not know, on the stack that ends at
 * `top`, and ends the thread with its result. Returns what clone does. */
long start_bare_thread(unsigned long flags, void *top, uint32_t *id, int (*function)(void));
/* Calls function(argument) on the stack that ends at `top`. */
void call_on_stack(void *argument, void (*function)(void *), void *top);
