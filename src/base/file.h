/* Whole files in memory, and the contents of folders. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/cursor.h"

/* The most that is copied into memory, as from a pipe. */
enum { LARGEST_UNMAPPED = 1 << 30 };

typedef struct {
    Bytes bytes;
    bool is_mapped;
    uint64_t device, inode;
} File;

/* Opens a file that the user named: "-" is standard input, and pipes are read to their end.
 * The error names the file. Mapped pages are private, so a library may write to them. */
bool file_open(File *file, const char *path, Error *error);
/* For a path that another file named: anything but a regular file is refused, so that a device
 * or a pipe cannot hang the program. */
bool file_open_regular(File *file, const char *path, Error *error);
/* The steps of file_open. The first returns -1 and sets errno; the second maps only what is large
 * and regular. */
int file_descriptor(const char *path);
bool file_map(File *file, int descriptor);
/* Gives back the memory behind a part that was only read. It is read again if it is needed. */
void file_release(const File *file, Bytes part);
void file_close(File *file);
/* Whether `path` leads to a file that file_open_regular opened. */
bool file_is_at(const File *file, const char *path);

bool path_is_file(const char *path);
bool path_is_folder(const char *path);
/* Whether both exist and are one file, through whatever links. */
bool paths_are_same_file(const char *a, const char *b);

/* Appends the path of each entry that is not hidden, in natural order. */
bool folder_list(const char *folder, Arena *arena, StringArray *paths, Error *error);
