#include "base/memory.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "base/numbers.h"

static void *checked(void *memory)
{
    if (!memory) {
        fputs("anyprof: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* Large tables are read at random, and with small pages that is mostly waiting for the TLB. */
static void *with_large_pages(void *memory, UNUSED size_t size)
{
#ifdef MADV_HUGEPAGE
    const uintptr_t page = 4096, large_page = 2 << 20;
    uintptr_t start = round_down((uintptr_t)memory, page);
    if (size >= large_page)
        madvise((void *)start, (uintptr_t)memory + size - start, MADV_HUGEPAGE);
#endif
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return with_large_pages(checked(calloc(count ? count : 1, size ? size : 1)), count * size);
}

void *reallocate(void *memory, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return checked(NULL);
    return with_large_pages(checked(realloc(memory, bytes ? bytes : 1)), bytes);
}

uint32_t *allocate_indexes(size_t count)
{
    return memset(reallocate(NULL, count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

char *copy_string(const char *text)
{
    return checked(strdup(text));
}

char *format_string_v(const char *format, va_list arguments)
{
    char *text;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *format_string(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_string_v(format, arguments);
    va_end(arguments);
    return text;
}

void free_pointer(void *address)
{
    void *pointer;
    memcpy(&pointer, address, sizeof pointer);
    free(pointer);
}
