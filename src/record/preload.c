/* Records with our own library, which the loader puts into the command and all that it starts. */
#include "record/back_ends.h"

#include "config.h"

#ifdef HAVE_RECORDER

#include <elf.h>
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "record/keeper.h"
#include "recorder_place.h"
#include "runtime/layout.h"

#define LIBRARY "libanyprof-record.so"

static void prepend_to_variable(Arena *arena, const char *name, const char *item)
{
    const char *old = getenv(name);
    setenv(name, old && *old ? arena_format(arena, "%s:%s", item, old) : item, 1);
}

static void preload(Arena *arena, const char *library)
{
    /* LD_PRELOAD is also split at spaces, but the search path is not. */
    if (strchr(library, ' ')) {
        prepend_to_variable(arena, "LD_LIBRARY_PATH", path_folder(arena, library));
        library = LIBRARY;
    }
    prepend_to_variable(arena, "LD_PRELOAD", library);
    /* Otherwise AddressSanitizer refuses to run behind a preloaded library. */
    prepend_to_variable(arena, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

static const char *find_library(Arena *arena, Error *error)
{
    AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    if (!self) {
        error_set(error, "cannot read /proc/self/exe; recording needs /proc to be mounted");
        return NULL;
    }
    const char *home = path_folder(arena, self);
    /* In a build tree, under a prefix that may have moved, and where configure was told. */
    const char *const folders[] = {home, path_join(arena, home, RECORDER_FOLDER_FROM_PROGRAM),
                                   RECORDER_FOLDER};
    for (size_t i = 0; i < LENGTH_OF(folders); i++) {
        AUTO_FREE char *library = realpath(path_join(arena, folders[i], LIBRARY), NULL);
        if (library)
            return arena_string(arena, library);
    }
    error_set(error, "cannot find " LIBRARY " in %s or %s; copy it there, or install anyprof again",
              folders[0], folders[1]);
    return NULL;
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
        return "is built for another processor than anyprof";
    bool is_loader =
        text_starts_with(path_base(path), "ld-") || text_equal(path_base(path), "ld.so");
    if (is_loader || has_interpreter(bytes, &header))
        return NULL;
    return "is linked statically";
}

const char *preload_obstacle(const char *program)
{
    CLEANUP(file_close) File file = {0};
    Error unreadable;
    bool is_elf = file_open_regular(&file, program, &unreadable) &&
                  bytes_start_with(file.bytes, ELFMAG, SELFMAG);
    return is_elf ? elf_obstacle(program, file.bytes) : NULL;
}

static bool prepare(Run *run, Error *error)
{
    if (run->request->process || run->request->duration > 0)
        return FAIL(error, "the preloaded recorder stays from a program's start to its end; for "
                           "--pid or --duration, leave out --with");
    run->tool = find_library(&run->arena, error);
    return run->tool && (!strpbrk(run->tool, ":;$") ||
                         FAIL(error,
                              "the loader cannot preload %s; move anyprof to a path without \":\", "
                              "\";\" or \"$\"",
                              run->tool));
}

static void describe_run(Run *run)
{
    Arena *arena = &run->arena;
    struct timespec used = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    folder_announce(&run->folder);
    if (run->request->is_cpu_only)
        setenv(RECORDER_CPU_ONLY_VARIABLE, "1", 1);
    if (run->request->has_frequency)
        unsetenv(RECORDER_USUAL_RATE_VARIABLE);
    else
        setenv(RECORDER_USUAL_RATE_VARIABLE, "1", 1);
    setenv(RECORDER_FREQUENCY_VARIABLE, arena_format(arena, "%" PRIu64, run->request->frequency),
           1);
    setenv(RECORDER_CLOCK_VARIABLE,
           arena_format(arena, "%jd:%jd%09ld:%" PRIu64, (intmax_t)getpid(), (intmax_t)used.tv_sec,
                        (long)used.tv_nsec, children_clock()),
           1);
}

/* No parent stays in between, so the process id, signals and status are the command's. */
static bool record(Run *run, Error *error)
{
    if (!keeper_start(run, error))
        return false;
    preload(&run->arena, run->tool);
    describe_run(run);
    run->becomes_program = true;
    return true;
}

const BackEnd preload_back_end = {"preload", prepare, record};

#else

const char *preload_obstacle(UNUSED const char *program)
{
    return NULL;
}

static bool prepare(UNUSED Run *run, Error *error)
{
    return FAIL(error, "the preloaded recorder is not available " RECORDER_ABSENCE);
}

const BackEnd preload_back_end = {"preload", prepare, NULL};

#endif
