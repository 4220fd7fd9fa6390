#include "runtime/probe.h"

#include <errno.h>
#include <string.h>
#include <sys/uio.h>

/* The kernel copies the set before it rejects the operation, so the error tells the cases apart. */
static bool page_is_readable(uintptr_t page)
{
    return page && SYSTEM_CALL(rt_sigprocmask, -1, page, NULL, KERNEL_SIGSET_SIZE) == -EINVAL;
}

bool probe_range(Probe *probe, uintptr_t address, size_t size)
{
    if (address < SMALLEST_PAGE || address + size < address)
        return false;
    for (uintptr_t page = address & -(uintptr_t)SMALLEST_PAGE; page < address + size;
         page += SMALLEST_PAGE) {
        if (page != probe->page && !page_is_readable(page))
            return false;
        probe->page = page;
    }
    return true;
}

static bool copied_word(Probe *probe, uintptr_t address, uintptr_t *word)
{
    uintptr_t page = address & -(uintptr_t)SMALLEST_PAGE;
    if (!page || address % sizeof *word)
        return false;
    if (page != probe->page)
        probe->page = copy_unstable(probe->copy, page, SMALLEST_PAGE) ? page : 0;
    __builtin_memcpy(word, probe->copy + (address - page), sizeof *word);
    return probe->page;
}

bool probe_word(Probe *probe, uintptr_t address, uintptr_t *word)
{
    if (probe->copy)
        return copied_word(probe, address, word);
    if (!probe_range(probe, address, sizeof *word))
        return false;
    __builtin_memcpy(word, (const void *)address, sizeof *word);
    return true;
}

bool copy_unstable(void *to, uintptr_t from, size_t size)
{
    struct iovec local = {to, size}, remote = {(void *)from, size};
    long copied = SYSTEM_CALL(process_vm_readv, SYSTEM_CALL(gettid), &local, 1, &remote, 1);
    if (copied != -ENOSYS && copied != -EPERM)
        return copied == (long)size;
    /* Emulators and some sandboxes lack that call. */
    if (!probe_range(&(Probe){0}, from, size))
        return false;
    memcpy(to, (const void *)from, size);
    return true;
}
