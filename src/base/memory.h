/* Allocation that cannot fail (the program exits with a message instead), and scope-bound
 * clean-up. Callers check a size from a file against that file before they allocate it. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define CLEANUP(function) __attribute__((cleanup(function)))
#define AUTO_FREE CLEANUP(free_pointer)
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define UNUSED __attribute__((unused))
#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The absent value of any 32-bit index. */
#define NO_INDEX UINT32_MAX

/* Returns zeroed memory. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *reallocate(void *memory, size_t count, size_t size);
/* Returns `count` indexes, all NO_INDEX. */
__attribute__((returns_nonnull)) uint32_t *allocate_indexes(size_t count);

char *copy_string(const char *text);
char *format_string(const char *format, ...) PRINTF_LIKE(1, 2);
char *format_string_v(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

/* Frees the pointer at `address`; for AUTO_FREE. */
void free_pointer(void *address);

/* Asks for memory that will soon be read. It need not exist. */
static inline void prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile(""); /* GCC removes the calls to a function that only prefetches. */
}

static inline void prefetch_bytes(const void *start, size_t size)
{
    enum { CACHE_LINE = 64 };
    for (size_t at = 0; at < size; at += CACHE_LINE)
        prefetch((const void *)((uintptr_t)start + at));
}
