#include "runtime/maps.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <string.h>

#include "runtime/text.h"

typedef struct {
    long file;
    size_t next, end;
} Lines;

/* Not on the stack, which is the program's and may be small. */
static char buffer[2 * PATH_MAX];

static char *next_line(Lines *lines)
{
    for (;;) {
        char *line = buffer + lines->next, *newline = line;
        while (newline < buffer + lines->end && *newline != '\n')
            newline++;
        if (newline < buffer + lines->end) {
            *newline = '\0';
            lines->next = (size_t)(newline + 1 - buffer);
            return line;
        }
        size_t kept = lines->end - lines->next;
        memmove(buffer, line, kept);
        long size = SYSTEM_CALL(read, lines->file, buffer + kept, sizeof buffer - kept);
        if (size <= 0)
            return NULL;
        lines->next = 0;
        lines->end = kept + (size_t)size;
    }
}

/* "start-end rwxp offset major:minor inode path" */
static bool parse_line(char *line, Region *region)
{
    static const char deleted[] = " (deleted)";
    size_t length = strlen(line), suffix = sizeof deleted - 1;
    if (length > suffix && strcmp(line + length - suffix, deleted) == 0)
        line[length - suffix] = '\0';
    const char *text = line;
    region->start = text_take_number(&text, 16);
    region->end = text_take(&text, "-") ? text_take_number(&text, 16) : 0;
    if (strlen(text) < 6)
        return false;
    region->is_readable = text[1] == 'r';
    region->is_executable = text[3] == 'x';
    text += 6;
    region->offset = text_take_number(&text, 16);
    text = text_skip_words(text, 2);
    region->inode = text_take_number(&text, 10);
    text = text_skip_words(text, 1);
    region->path = text;
    return true;
}

static bool search_lines(Lines *lines, uintptr_t address, Region *region)
{
    Region first_page = {0};
    for (char *line; (line = next_line(lines)) && parse_line(line, region);) {
        if (region->offset == 0 && region->is_readable &&
            strcmp(region->path, "/anon_hugepage") != 0 &&
            (region->inode || strcmp(region->path, "[vdso]") == 0))
            first_page = *region;
        if (address < region->end) {
            bool same_file = region->inode ? region->inode == first_page.inode
                                           : region->start == first_page.start;
            region->file_start = same_file ? first_page.start : 0;
            region->earlier_file = first_page.start;
            return address >= region->start;
        }
    }
    return false;
}

bool region_at(uintptr_t address, Region *region)
{
    /* The first is empty once the main thread has ended; emulators translate only the first. */
    static const char *const paths[] = {"/proc/self/maps", "/proc/thread-self/maps"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Lines lines = {.file = SYSTEM_CALL(openat, AT_FDCWD, paths[i], O_RDONLY | O_CLOEXEC)};
        if (lines.file < 0)
            continue;
        bool found = search_lines(&lines, address, region);
        SYSTEM_CALL(close, lines.file);
        if (found)
            return true;
    }
    return false;
}
