/* Many small allocations that are freed together. A zeroed arena is ready for use. */
#pragma once

#include "base/memory.h"

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    ArenaBlock *blocks;
    char *next;
    size_t left, block_size;
} Arena;

/* Returns uninitialised memory, aligned for integers, doubles and pointers. */
__attribute__((returns_nonnull)) void *arena_allocate(Arena *arena, size_t size);
/* Copies `length` bytes and ends them with a NUL. */
char *arena_copy(Arena *arena, const char *text, size_t length);
/* NULL stays NULL. */
char *arena_string(Arena *arena, const char *text);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
/* Takes over the memory of `other`, which is left empty. */
void arena_adopt(Arena *arena, Arena *other);
void arena_free(Arena *arena);
