#include "base/arena.h"

#include <string.h>

#include "base/numbers.h"

/* Blocks grow until they are large enough for large pages. */
enum { FIRST_BLOCK = 64 << 10, LARGEST_BLOCK = 8 << 20, ALIGNMENT = 8 };

struct ArenaBlock {
    ArenaBlock *previous;
    _Alignas(ALIGNMENT) char bytes[];
};

void *arena_allocate(Arena *arena, size_t size)
{
    size = (size_t)round_up(LARGER(size, 1), ALIGNMENT);
    if (size > arena->left) {
        arena->block_size = SMALLER(LARGER(2 * arena->block_size, FIRST_BLOCK), LARGEST_BLOCK);
        arena->left = LARGER(size, arena->block_size);
        ArenaBlock *block = reallocate(NULL, 1, sizeof *block + arena->left);
        block->previous = arena->blocks;
        arena->blocks = block;
        arena->next = block->bytes;
    }
    arena->next += size;
    arena->left -= size;
    return arena->next - size;
}

char *arena_copy(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_allocate(arena, length + 1);
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_string(Arena *arena, const char *text)
{
    return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = format_string_v(format, arguments);
    va_end(arguments);
    return arena_string(arena, text);
}

void arena_adopt(Arena *arena, Arena *other)
{
    ArenaBlock **end = &other->blocks;
    while (*end)
        end = &(*end)->previous;
    *end = arena->blocks;
    arena->blocks = other->blocks;
    *other = (Arena){0};
}

void arena_free(Arena *arena)
{
    while (arena->blocks) {
        ArenaBlock *previous = arena->blocks->previous;
        free(arena->blocks);
        arena->blocks = previous;
    }
    *arena = (Arena){0};
}
