/* What the recorder meets in a Go program with cgo: its note, frame pointers but no unwind tables,
 * a chain of them that ends in null, and SIGURG sent by the bare system call. Build it without
 * tables. */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "work.h"

__attribute__((section(".note.go.buildid"), used, aligned(4))) static const struct {
    unsigned name_size, size, type;
    char name[4], id[4];
} note = {4, 4, 4, "Go", "id"};

static volatile sig_atomic_t preemptions;

/* The second request comes while one of the recorder's signals is pending. */
KEEP void preempt(int number)
{
    if (++preemptions == 1) {
        burn(0.01);
        syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), number);
    }
}

KEEP void work(void)
{
    raise(SIGURG);
    burn(0.3);
    while (preemptions < 2)
        CHECK(thread_seconds() < 5);
}

KEEP void goroutine(void)
{
    *(void *volatile *)__builtin_frame_address(0) = NULL;
    work();
    exit(0);
}

int main(void)
{
    signal(SIGURG, preempt);
    goroutine();
}
