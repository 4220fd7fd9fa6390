#include "runtime/text.h"

#include <string.h>

/* Keeps the compiler from turning a loop into a call of the very function that holds it. */
#define OPAQUE(value) __asm__("" : "+r"(value))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names. */

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    return memmove(to, from, size);
}

void *memmove(void *to, const void *from, size_t size)
{
    bool is_backwards = (uintptr_t)to - (uintptr_t)from < size;
    for (size_t done = 0; done < size; done++) {
        size_t at = is_backwards ? size - 1 - done : done;
        OPAQUE(at);
        ((char *)to)[at] = ((const char *)from)[at];
    }
    return to;
}

void *memset(void *to, int value, size_t size)
{
    for (size_t at = 0; at < size; at++) {
        OPAQUE(at);
        ((char *)to)[at] = (char)value;
    }
    return to;
}

int memcmp(const void *left, const void *right, size_t size)
{
    const uint8_t *a = left, *b = right;
    for (size_t at = 0; at < size; at++) {
        if (a[at] != b[at])
            return a[at] - b[at];
    }
    return 0;
}

size_t strlen(const char *text)
{
    size_t length = 0;
    for (; text[length]; length++)
        OPAQUE(length);
    return length;
}

int strcmp(const char *left, const char *right)
{
    while (*left && *left == *right)
        left++, right++;
    return (uint8_t)*left - (uint8_t)*right;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

bool text_add(Text *text, const char *piece)
{
    while (*piece && text->next + 1 < text->end)
        *text->next++ = *piece++;
    *text->next = '\0';
    return !*piece;
}

void text_add_number(Text *text, uint64_t number)
{
    char digits[21], *first = digits + sizeof digits - 1;
    *first = '\0';
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    text_add(text, first);
}

uint64_t text_take_number(const char **text, unsigned base)
{
    for (uint64_t number = 0;; ++*text) {
        char letter = **text;
        unsigned digit = letter >= '0' && letter <= '9' ? (unsigned)letter - '0'
                         : letter >= 'a'                ? (unsigned)letter - 'a' + 10
                                                        : base;
        if (digit >= base)
            return number;
        number = number * base + digit;
    }
}

bool text_take(const char **text, const char *prefix)
{
    size_t length = strlen(prefix);
    for (size_t i = 0; i < length; i++) {
        if ((*text)[i] != prefix[i])
            return false;
    }
    *text += length;
    return true;
}

const char *text_skip_words(const char *text, int count)
{
    while (count--) {
        while (*text && *text != ' ')
            text++;
        while (*text == ' ')
            text++;
    }
    return text;
}

const char *environment_value(char *const environment[], const char *name)
{
    for (; environment && *environment; environment++) {
        const char *entry = *environment;
        if (text_take(&entry, name) && text_take(&entry, "="))
            return entry;
    }
    return NULL;
}
