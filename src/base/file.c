#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"

enum {
    /* Below this, copying costs less than mapping, above all with several threads. */
    SMALLEST_MAPPED = 1024 * 1024,
    READ_STEP = 64 * 1024,
};

static bool read_to_end(File *file, int descriptor, Error *error)
{
    struct stat status;
    AUTO_ARRAY ARRAY(uint8_t) buffer = {0};
    bool is_small = fstat(descriptor, &status) == 0 && status.st_size < SMALLEST_MAPPED;
    ARRAY_RESERVE(&buffer, (is_small ? (size_t)status.st_size : 0) + 1);
    for (ssize_t got = 1; got;) {
        if (buffer.count == buffer.capacity)
            ARRAY_RESERVE(&buffer, READ_STEP);
        size_t room = SMALLER(buffer.capacity, (size_t)LARGEST_UNMAPPED + 1) - buffer.count;
        got = read(descriptor, buffer.items + buffer.count, room);
        if (got < 0 && errno != EINTR)
            return FAIL(error, "%s", strerror(errno));
        if (got > 0 && (buffer.count += (size_t)got) > LARGEST_UNMAPPED)
            return FAIL(error,
                        "it is over the limit of %d GiB for what cannot be mapped into memory, "
                        "such as a pipe; save it as a plain file first",
                        LARGEST_UNMAPPED >> 30);
    }
    /* With no slack, a sanitizer sees a read just past the end. */
    *file = (File){.bytes = {reallocate(buffer.items, buffer.count, 1), buffer.count}};
    buffer.items = NULL;
    return true;
}

int file_descriptor(const char *path)
{
    return text_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
}

bool file_map(File *file, int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size < SMALLEST_MAPPED || (off_t)(size_t)status.st_size != status.st_size)
        return false;
    size_t size = (size_t)status.st_size;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, descriptor, 0);
    if (pages != MAP_FAILED)
        *file = (File){.bytes = {pages, size}, .is_mapped = true};
    return pages != MAP_FAILED;
}

bool file_open(File *file, const char *path, Error *error)
{
    *file = (File){0};
    int descriptor = file_descriptor(path);
    if (descriptor < 0)
        return FAIL(error, "%s: %s", path, strerror(errno));
    bool is_read = file_map(file, descriptor) || read_to_end(file, descriptor, error);
    close(descriptor);
    return is_read || FAIL_WITHIN(error, "%s", path);
}

bool file_open_regular(File *file, const char *path, Error *error)
{
    struct stat status;
    *file = (File){0};
    if (stat(path, &status) != 0)
        return FAIL(error, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(error, "%s: not a regular file", path);
    if (!file_open(file, text_equal(path, "-") ? "./-" : path, error))
        return false;
    file->device = (uint64_t)status.st_dev;
    file->inode = status.st_ino;
    return true;
}

bool file_is_at(const File *file, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && (uint64_t)status.st_dev == file->device &&
           status.st_ino == file->inode;
}

void file_release(const File *file, Bytes part)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE), start = (uintptr_t)part.data;
    uintptr_t low = round_up(start, page), high = round_down(start + part.size, page);
    if (file->is_mapped && start - (uintptr_t)file->bytes.data < file->bytes.size && low < high)
        madvise((void *)low, high - low, MADV_DONTNEED);
}

void file_close(File *file)
{
    if (file->is_mapped)
        munmap((void *)file->bytes.data, file->bytes.size);
    else
        free((void *)file->bytes.data);
    *file = (File){0};
}

bool path_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool paths_are_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static int compare_paths(const void *a, const void *b, UNUSED const void *context)
{
    return text_compare_naturally(*(const char *const *)a, *(const char *const *)b);
}

bool folder_list(const char *folder, Arena *arena, StringArray *paths, Error *error)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return FAIL(error, "%s: %s", folder, strerror(errno));
    size_t first = paths->count;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (entry->d_name[0] == '.')
            continue;
        ARRAY_PUSH(paths, text_equal(folder, ".") ? arena_string(arena, entry->d_name)
                                                  : path_join(arena, folder, entry->d_name));
    }
    closedir(entries);
    if (paths->count > first)
        sort_items(paths->items + first, paths->count - first, sizeof *paths->items, compare_paths,
                   NULL);
    return true;
}
