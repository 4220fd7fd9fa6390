/* In strict mode a thread is killed for the first system call of our signal handler. */
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/prctl.h>

#include "runtime/process.h"
#include "runtime/threads.h"

DECLARE_NEXT(prctl);

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORT int prctl(int option, ...)
{
    unsigned long words[4];
    va_list rest;
    va_start(rest, option);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = va_arg(rest, unsigned long);
    va_end(rest);
    bool is_strict =
        option == PR_SET_SECCOMP && words[0] == SECCOMP_MODE_STRICT && process_is_recorded();
    bool was_held = is_strict && thread_set_held(true);
    int result = NEXT(prctl)(option, words[0], words[1], words[2], words[3]);
    if (is_strict && result != 0)
        thread_set_held(was_held);
    return result;
}
