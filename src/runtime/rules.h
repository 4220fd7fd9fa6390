/* How to get from a frame to its caller's, according to .eh_frame. The table is run once for each
 * address, on registers that are symbols, and the outcome is a rule for any real frame there.
 *
 * No unwinding library will do. Their walks are not safe in a signal handler, and loading one would
 * put its dependencies into the program and tie the recorder to one C library. */
#pragma once

#include "runtime/machine.h"
#include "runtime/modules.h"

enum { RULE_MAX_LOADS = 6 };
enum { RESULT_PC, RESULT_SP, RESULT_FP, RESULT_SPARE, RESULT_COUNT };

/* A source plus an offset. The sources are the registers, and after them the rule's loads. */
typedef struct {
    int32_t source, offset;
} Term;

#define NO_SOURCE (-1)
#define LOADED(index) (REGISTER_COUNT + (index))

typedef enum {
    RULE_UNKNOWN,
    RULE_UNREADABLE, /* .eh_frame covers the address, but says what a rule cannot. */
    RULE_OUTERMOST,
    RULE_STEP,
} RuleKind;

typedef struct {
    RuleKind kind;
    int load_count;
    Term loads[RULE_MAX_LOADS]; /* Addresses of words. */
    Term results[RESULT_COUNT]; /* The caller's registers. */
} Rule;

extern const int result_registers[RESULT_COUNT];

Rule rule_derive(const Module *module, uintptr_t address);
