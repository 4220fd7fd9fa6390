#include "runtime/proc_files.h"

#include <fcntl.h>
#include <sched.h>

#include "runtime/text.h"

size_t read_thread_file(uint32_t thread, const char *name, char *text, size_t size)
{
    char path[64];
    Text pieces = TEXT_IN(path);
    text_add(&pieces, "/proc/self/task/");
    text_add_number(&pieces, thread);
    text_add(&pieces, "/");
    text_add(&pieces, name);
    long file = SYSTEM_CALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long length = file < 0 ? 0 : SYSTEM_CALL(read, file, text, size - 1);
    if (file >= 0)
        SYSTEM_CALL(close, file);
    length = length < 0 ? 0 : length;
    text[length] = '\0';
    return (size_t)length;
}

uint64_t thread_run_delay(uint32_t thread)
{
    char line[96];
    read_thread_file(thread, "schedstat", line, sizeof line);
    const char *text = text_skip_words(line, 1);
    return text_take_number(&text, 10);
}

/* The kernel's way to make a clock's number from a thread's id. */
uint64_t thread_cpu_time(uint32_t thread)
{
    return read_clock((clockid_t)(~thread << 3 | 6));
}

/* The line is "running", or ends in the stack pointer and the address. */
ThreadState thread_state(uint32_t thread, uintptr_t *stack_pointer, uintptr_t *address)
{
    char line[256];
    const char *text = line;
    if (!read_thread_file(thread, "syscall", line, sizeof line))
        return THREAD_UNKNOWN;
    if (text_take(&text, "running"))
        return THREAD_RUNNING;
    *stack_pointer = *address = 0;
    while (*(text = text_skip_words(text, 1)) && text_take(&text, "0x")) {
        *stack_pointer = *address;
        *address = text_take_number(&text, 16);
    }
    return *address ? THREAD_BLOCKED : THREAD_UNKNOWN;
}

/* The first thread stays listed, as a zombie, until all have ended. */
bool is_last_thread(int *status)
{
    enum { STATE = 3, THREAD_COUNT = 20, EXIT_CODE = 52 };
    char line[1200];
    size_t name_end = read_thread_file((uint32_t)SYSTEM_CALL(getpid), "stat", line, sizeof line);
    while (name_end && line[name_end] != ')')
        name_end--;
    const char *state = text_skip_words(line + name_end, 1);
    const char *count = text_skip_words(state, THREAD_COUNT - STATE);
    const char *code = text_skip_words(state, EXIT_CODE - STATE);
    *status = (int)text_take_number(&code, 10);
    return *state == 'Z' && text_take_number(&count, 10) == 2;
}

static bool close_listed(void)
{
    enum { NAME_OFFSET = 19, SIZE_OFFSET = 16 };
    char entries[1024] = "";
    long folder = SYSTEM_CALL(openat, AT_FDCWD, "/proc/thread-self/fd", O_RDONLY | O_DIRECTORY);
    for (long size; (size = SYSTEM_CALL(getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size; at += (uint8_t)entries[at + SIZE_OFFSET]) {
            const char *name = entries + at + NAME_OFFSET;
            long descriptor = *name == '.' ? folder : (long)text_take_number(&name, 10);
            if (descriptor != folder)
                SYSTEM_CALL(close, descriptor);
        }
    }
    return SYSTEM_CALL(close, folder) == 0;
}

bool leave_descriptors(void)
{
    enum { CLOSE_RANGE = 436, UNSHARE_FIRST = 2 }; /* Older headers lack both. */
    return system_call(CLOSE_RANGE, 0, UINT32_MAX, UNSHARE_FIRST, 0, 0, 0) == 0 ||
           (SYSTEM_CALL(unshare, CLONE_FILES) == 0 && close_listed());
}
