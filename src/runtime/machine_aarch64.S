/* _mcount is an ordinary call here, so it may use any register that a function may. */

#include <sys/syscall.h>

#include "runtime/calls.h"
#include "runtime/table.h"

#define FUNCTION(name) .globl name; .type name, %function; .p2align 4; name: .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name

    .text
FUNCTION(_mcount)
    adrp    x9, calls_epoch
    ldr     x9, [x9, :lo12:calls_epoch]
    cmp     x9, 0
    b.le    3f
    /* GCC passes the function's return address in x0 but Clang may not; both have saved it. */
    mov     x1, x30
    .cfi_register x30, x1
    ldr     x30, [x29, 8]
    hint    7                           /* xpaclri removes a pointer authentication code. */
    mov     x0, x30
    mov     x30, x1
    .cfi_restore x30
    mrs     x10, tpidr_el0
    adrp    x11, :gottprel:calls_table
    ldr     x11, [x11, :gottprel_lo12:calls_table]
    ldr     x10, [x10, x11]
    cbz     x10, 5f
    ldr     x11, =TABLE_MULTIPLIER
    add     x12, x0, x1, lsl 3
    mul     x12, x12, x11
    lsr     x12, x12, TABLE_HASH_SHIFT
    ldr     x11, [x10], TABLE_SLOTS
1:  and     x12, x12, x11
    add     x13, x10, x12
    ldp     x14, x15, [x13]
    ldp     x16, x17, [x13, SLOT_TAG]
    cmp     x14, x0
    ccmp    x15, x1, 0, eq
    ccmp    x16, x9, 0, eq
    b.ne    4f
    add     x17, x17, ARC_COUNT
2:  ldxr    x14, [x17]                  /* Exclusive, since a signal handler may count it too. */
    add     x14, x14, 1
    stxr    w15, x14, [x17]
    cbnz    w15, 2b
3:  ret
4:  add     x12, x12, SLOT_SIZE
    cbnz    x17, 1b
5:  b       count_call_slowly
END(_mcount)
    .globl  mcount
    .set    mcount, _mcount

    .hidden start_bare_thread
FUNCTION(start_bare_thread)
    mov     x5, x3
    mov     x4, x2
    mov     x8, SYS_clone
    svc     0
    cbz     x0, 1f
    ret
1:  .cfi_undefined x30
    blr     x5
    mov     x8, SYS_exit
    svc     0
END(start_bare_thread)

    .hidden system_call
FUNCTION(system_call)
    mov     x8, x0
    mov     x0, x1
    mov     x1, x2
    mov     x2, x3
    mov     x3, x4
    mov     x4, x5
    mov     x5, x6
    svc     0
    ret
END(system_call)

    .hidden call_on_stack
FUNCTION(call_on_stack)
    stp     x29, x30, [sp, -16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov     x29, sp
    .cfi_def_cfa_register x29
    mov     sp, x2
    blr     x1
    mov     sp, x29
    ldp     x29, x30, [sp], 16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
END(call_on_stack)

    .section .note.GNU-stack, "", %progbits
