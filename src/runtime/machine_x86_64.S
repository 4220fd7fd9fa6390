/* mcount and __fentry__ are called with the function's arguments still in their registers, so only
 * r11 and the flags may change. The common case keeps what it borrows in the red zone. */

#include <cet.h>
#include <sys/syscall.h>

#include "runtime/calls.h"
#include "runtime/table.h"

#define FUNCTION(name) .globl name; .type name, @function; .p2align 4; name: .cfi_startproc; _CET_ENDBR
#define END(name) .cfi_endproc; .size name, . - name

/* `from` is where the return address of the function that called us is. */
.macro COUNT_CALL from
    mov     calls_epoch(%rip), %r11
    test    %r11, %r11
    jle     3f
    mov     %rax, -8(%rsp)
    mov     %rdx, -16(%rsp)
    mov     %rsi, -24(%rsp)
    mov     %rdi, -32(%rsp)
    mov     \from, %rdi
    mov     (%rsp), %rsi
    lea     (%rdi,%rsi,8), %rax
    imul    multiplier(%rip), %rax
    shr     $TABLE_HASH_SHIFT, %rax
    mov     calls_table@gottpoff(%rip), %rdx
    mov     %fs:(%rdx), %rdx
    test    %rdx, %rdx
    jz      count_saving_registers
1:  and     (%rdx), %rax
    cmp     %rdi, TABLE_SLOTS(%rdx,%rax)
    jne     4f
    cmp     %rsi, TABLE_SLOTS + SLOT_SECOND(%rdx,%rax)
    jne     4f
    cmp     %r11, TABLE_SLOTS + SLOT_TAG(%rdx,%rax)
    jne     4f
    mov     TABLE_SLOTS + SLOT_RECORD(%rdx,%rax), %rax
    addq    $1, ARC_COUNT(%rax)         /* One instruction, so a signal cannot split it. */
    mov     -8(%rsp), %rax
    mov     -16(%rsp), %rdx
    mov     -24(%rsp), %rsi
    mov     -32(%rsp), %rdi
3:  ret
4:  cmpq    $0, TABLE_SLOTS + SLOT_RECORD(%rdx,%rax)
    je      count_saving_registers
    add     $SLOT_SIZE, %rax
    jmp     1b
.endm

    .section .rodata
    .p2align 3
multiplier:
    .quad   TABLE_MULTIPLIER

    .text
FUNCTION(mcount)
    COUNT_CALL 8(%rbp)
END(mcount)
    .globl  _mcount
    .set    _mcount, mcount

FUNCTION(__fentry__)
    COUNT_CALL 8(%rsp)
END(__fentry__)

/* Continues COUNT_CALL, with the arc in rdi and rsi and four registers below the stack pointer.
 * The recorder is compiled to leave the vector registers alone. */
    .hidden count_saving_registers
FUNCTION(count_saving_registers)
    sub     $32, %rsp
    .cfi_adjust_cfa_offset 32
    .irp register, rcx, r8, r9, r10, rbp
    push    %\register
    .cfi_adjust_cfa_offset 8
    .endr
    .cfi_rel_offset rbp, 0
    mov     %rsp, %rbp
    .cfi_def_cfa_register rbp
    and     $-16, %rsp
    call    count_call_slowly
    mov     %rbp, %rsp
    .cfi_def_cfa_register rsp
    pop     %rbp
    .cfi_adjust_cfa_offset -8
    .cfi_restore rbp
    .irp register, r10, r9, r8, rcx, rdi, rsi, rdx, rax
    pop     %\register
    .cfi_adjust_cfa_offset -8
    .endr
    ret
END(count_saving_registers)

    .hidden start_bare_thread
FUNCTION(start_bare_thread)
    mov     %rcx, %r9
    mov     %rdx, %r10
    mov     $SYS_clone, %eax
    syscall
    test    %rax, %rax
    jz      1f
    ret
1:  .cfi_undefined rip
    call    *%r9
    mov     %eax, %edi
    mov     $SYS_exit, %eax
    syscall
END(start_bare_thread)

    .hidden system_call
FUNCTION(system_call)
    mov     %rdi, %rax
    mov     %rsi, %rdi
    mov     %rdx, %rsi
    mov     %rcx, %rdx
    mov     %r8, %r10
    mov     %r9, %r8
    mov     8(%rsp), %r9
    syscall
    ret
END(system_call)

    .hidden call_on_stack
FUNCTION(call_on_stack)
    push    %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset rbp, 0
    mov     %rsp, %rbp
    .cfi_def_cfa_register rbp
    mov     %rdx, %rsp
    call    *%rsi
    leave
    .cfi_def_cfa rsp, 8
    .cfi_restore rbp
    ret
END(call_on_stack)

    .section .note.GNU-stack, "", @progbits
