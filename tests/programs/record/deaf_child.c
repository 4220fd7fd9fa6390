/* A child that ends before any sample reaches it, with some time to account for. */
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

int main(void)
{
    if (fork() == 0) {
        syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(uint64_t){UINT64_MAX}, NULL, sizeof(uint64_t));
        burn(0.008);
        _exit(0);
    }
    wait(NULL);
}
