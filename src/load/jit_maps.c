#include "load/jit_maps.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "formats/kept/names.h"
#include "formats/object/perf_map.h"

/* Runtimes write there whatever TMPDIR says. */
#define ORIGINAL_FOLDER "/tmp"

static const char *path_in(Arena *arena, const char *folder, uint32_t process)
{
    return arena_format(arena, "%s/perf-%" PRIu32 PERF_MAP_SUFFIX, folder, process);
}

/* Not mapped, since its process may shorten it at any moment. */
static bool read_descriptor(int file, GeneratedCode *code)
{
    enum { BLOCK = 1 << 16 };
    CLEANUP(output_free) Output text = {0};
    for (ssize_t size; (size = read(file, output_room(&text, BLOCK), BLOCK)) > 0;)
        if ((text.length += (size_t)size) > LARGEST_UNMAPPED)
            return false;
    perf_map_read((Bytes){(const uint8_t *)text.buffer, text.length}, code);
    return true;
}

/* Anyone can write to /tmp. Root may record any user's process, and so reads any user's map. */
static bool is_trusted(const struct stat *status)
{
    return !status->st_uid || !geteuid() || status->st_uid == geteuid();
}

bool jit_map_read_original(uint32_t process, uint64_t since, GeneratedCode *code)
{
    CLEANUP(arena_free) Arena scratch = {0};
    int file =
        open(path_in(&scratch, ORIGINAL_FOLDER, process), O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
    if (file < 0)
        return false;
    struct stat status;
    /* A file's clock lags a little behind the system's. */
    bool is_read = fstat(file, &status) == 0 && S_ISREG(status.st_mode) && is_trusted(&status) &&
                   (uint64_t)status.st_mtime + 1 >= since / 1000000000 &&
                   read_descriptor(file, code);
    close(file);
    return is_read;
}

const char *jit_map_kept_path(Arena *arena, const char *folder, const Recording *recording)
{
    return arena_format(arena, "%s/" NAMES_FOLDER "/perf-%" PRIu32 "-%016" PRIx64 PERF_MAP_SUFFIX,
                        folder, recording->process_id, recording->identity);
}

static bool read_copy(const char *path, GeneratedCode *code)
{
    CLEANUP(file_close) File file = {0};
    if (!file_open_regular(&file, path, &(Error){0}))
        return false;
    perf_map_read(file.bytes, code);
    return true;
}

bool jit_map_find(const Recording *recording, const char *folder, const char *sysroot,
                  GeneratedCode *code)
{
    CLEANUP(arena_free) Arena scratch = {0};
    uint32_t process = recording->process_id;
    if (!process)
        return false;
    if (read_copy(jit_map_kept_path(&scratch, folder, recording), code) ||
        (!paths_are_same_file(folder, ORIGINAL_FOLDER) &&
         read_copy(path_in(&scratch, folder, process), code)))
        return true;
    if (sysroot)
        return read_copy(path_in(&scratch, path_join(&scratch, sysroot, ORIGINAL_FOLDER), process),
                         code);
    /* Had the process written a map, such a folder would have it. */
    return !path_is_folder(path_join(&scratch, folder, NAMES_FOLDER)) &&
           jit_map_read_original(process, recording->start_date, code);
}
