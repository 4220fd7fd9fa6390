#include "record/command.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include "base/file.h"
#include "base/text.h"
#include "load/bundle.h"

enum { STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127 };

static bool is_executable(const char *path)
{
    return path_is_file(path) && access(path, X_OK) == 0;
}

const char *command_path(Arena *arena, const char *word)
{
    if (strchr(word, '/')) {
        errno = EACCES;
        return is_executable(word) ? word : NULL;
    }
    const char *folders = getenv("PATH");
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        size_t length = strcspn(at, ":");
        const char *path = path_join(arena, length ? arena_copy(arena, at, length) : ".", word);
        if (is_executable(path))
            return path;
        at += length;
        errno = ENOENT;
        if (!*at)
            return NULL;
    }
}

bool command_cannot_run(Run *run, int reason, Error *error)
{
    run->status = reason == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
    bool lacks_interpreter = reason == ENOENT && run->program && is_executable(run->program);
    return FAIL(error, "cannot run %s: %s", run->words[0],
                lacks_interpreter ? "the interpreter that it names is not there"
                                  : strerror(reason));
}

bool command_find(Run *run, Error *error)
{
    run->words = run->request->command;
    run->program = command_path(&run->arena, run->words[0]);
    if (run->program)
        return true;
    int reason = errno;
    if (!path_is_bundle(run->words[0]))
        return command_cannot_run(run, reason, error);
    const char *executable;
    if (!bundle_find_executable(run->words[0], &run->arena, &executable, error)) {
        run->status = STATUS_NOT_EXECUTABLE;
        return false;
    }
    run->words[0] = arena_string(&run->arena, executable);
    run->program = command_path(&run->arena, executable);
    return run->program || command_cannot_run(run, errno, error);
}

static bool has_capabilities(UNUSED const char *program)
{
#ifdef __linux__
    return getuid() != 0 && getxattr(program, "security.capability", NULL, 0) > 0;
#else
    return false;
#endif
}

/* The kernel ignores all this for a script. */
bool command_gains_privileges(const char *program)
{
    CLEANUP(file_close) File text = {0};
    Error unreadable;
    struct stat file;
    struct statvfs mount;
    if ((file_open_regular(&text, program, &unreadable) && bytes_start_with(text.bytes, "#!", 2)) ||
        stat(program, &file) != 0 || (statvfs(program, &mount) == 0 && mount.f_flag & ST_NOSUID))
        return false;
    return (file.st_mode & S_ISUID && file.st_uid != getuid()) ||
           (file.st_mode & S_ISGID && file.st_mode & S_IXGRP && file.st_gid != getgid()) ||
           has_capabilities(program);
}
