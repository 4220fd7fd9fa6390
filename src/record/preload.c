#include "record/preload.h"

#include "config.h"

#ifdef HAVE_RECORDER

#include <elf.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "recorder_place.h"

#define LIBRARY "libanyprof-record.so"

static void prepend_to_variable(Arena *arena, const char *name, const char *item)
{
    const char *old = getenv(name);
    setenv(name, old && *old ? arena_format(arena, "%s:%s", item, old) : item, 1);
}

static bool preload_from(Arena *arena, const char *library, Error *error)
{
    if (strpbrk(library, ":;$"))
        return FAIL(error,
                    "the loader cannot preload %s; move anyprof to a path without \":\", "
                    "\";\" or \"$\"",
                    library);
    /* LD_PRELOAD is also split at spaces, but the search path is not. */
    if (strchr(library, ' ')) {
        prepend_to_variable(arena, "LD_LIBRARY_PATH", path_folder(arena, library));
        library = LIBRARY;
    }
    prepend_to_variable(arena, "LD_PRELOAD", library);
    /* Otherwise AddressSanitizer refuses to run behind a preloaded library. */
    prepend_to_variable(arena, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return true;
}

bool record_preload(Arena *arena, Error *error)
{
    AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        return FAIL(error, "cannot read /proc/self/exe; recording needs /proc to be mounted");
    const char *home = path_folder(arena, self);
    /* In a build tree, under a prefix that may have moved, and where configure was told. */
    const char *const folders[] = {home, path_join(arena, home, RECORDER_FOLDER_FROM_PROGRAM),
                                   RECORDER_FOLDER};
    for (size_t i = 0; i < LENGTH_OF(folders); i++) {
        AUTO_FREE char *library = realpath(path_join(arena, folders[i], LIBRARY), NULL);
        if (library)
            return preload_from(arena, library, error);
    }
    return FAIL(error,
                "cannot find " LIBRARY " in %s or %s; copy it there, or install anyprof again",
                folders[0], folders[1]);
}

static bool gains_privileges(const char *path)
{
    struct stat file;
    struct statvfs mount;
    if (stat(path, &file) != 0 || (statvfs(path, &mount) == 0 && mount.f_flag & ST_NOSUID))
        return false;
    return (file.st_mode & S_ISUID && file.st_uid != getuid()) ||
           (file.st_mode & S_ISGID && file.st_mode & S_IXGRP && file.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool has_interpreter(Bytes bytes, const Elf64_Ehdr *header)
{
    Cursor cursor = cursor_over(bytes, false, 8);
    for (uint64_t i = 0; i < header->e_phnum; i++) {
        cursor_seek(&cursor, header->e_phoff + i * header->e_phentsize);
        if (cursor_u32(&cursor) == PT_INTERP)
            return true;
    }
    return false;
}

static const char *elf_obstacle(const char *path, Bytes bytes)
{
#ifdef __x86_64__
    enum { HOST_MACHINE = EM_X86_64 };
#else
    enum { HOST_MACHINE = EM_AARCH64 };
#endif
    Elf64_Ehdr header;
    if (bytes.size < sizeof header)
        return NULL;
    memcpy(&header, bytes.data, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != HOST_MACHINE)
        return "is built for another processor than anyprof; build it with -pg and read gmon.out";
    bool is_loader =
        text_starts_with(path_base(path), "ld-") || text_equal(path_base(path), "ld.so");
    if (is_loader || has_interpreter(bytes, &header))
        return NULL;
    return "is linked statically; link it without -static, or with -pg and read gmon.out";
}

const char *record_obstacle(const char *path)
{
    CLEANUP(file_close) File file = {0};
    Error unreadable;
    bool is_open = file_open_regular(&file, path, &unreadable);
    if (is_open && !bytes_start_with(file.bytes, ELFMAG, SELFMAG))
        return NULL;
    if (gains_privileges(path))
        return "is set-id or has capabilities; record a plain copy of it";
    return is_open ? elf_obstacle(path, file.bytes) : NULL;
}

#else

bool record_preload(Arena *arena, Error *error)
{
    (void)arena;
    return FAIL(error, "not available " RECORDER_ABSENCE);
}

const char *record_obstacle(const char *path)
{
    (void)path;
    return NULL;
}

#endif
