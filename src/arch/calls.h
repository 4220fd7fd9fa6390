/* Recognises call instructions, looking back from a return address. On a machine that is not
 * decoded, or without the code's bytes, the answer is "unknown", never "no". */
#pragma once

#include "model/image.h"

typedef enum {
    CALL_UNKNOWN,
    CALL_NONE,
    CALL_DIRECT,       /* To `target`. */
    CALL_THROUGH_SLOT, /* To the address stored at `target`. */
    CALL_INDIRECT,
} CallKind;

typedef struct {
    CallKind kind;
    uint64_t target;
} CallInstruction;

/* Whether this machine's calls can be decoded at all. */
bool machine_is_decoded(Machine machine);

/* The call that returns to `address`. */
CallInstruction call_before(const Image *image, uint64_t address);

/* The name of the function or import that the call reaches, or NULL. */
const char *call_target_name(const Image *image, CallInstruction call);

/* Whether the call goes to mcount. Unless `must_be_named`, an unknown target passes too. */
bool call_reaches_mcount(const Image *image, CallInstruction call, bool must_be_named);

/* Whether the function was compiled with -pg. */
bool code_starts_with_mcount(const Image *image, Extent code);
/* Whether the extent starts a function that is seen to be compiled without -pg. */
bool symbol_lacks_mcount(const Image *image, Extent extent);
