#include "record/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/text.h"
#include "runtime/layout.h"

/* What launchers set alike for every rank of a job. Some name no job; a second run is then known
 * by the file that its rank has already left. */
static const char *const job_variables[] = {
    "OMPI_COMM_WORLD_SIZE",
    "OMPI_MCA_orte_precondition_transports",
    "PMIX_NAMESPACE",
    "MV2_COMM_WORLD_SIZE",
    "PMI_SIZE",
    "PMI_KVSNAME",
    "PALS_APID",
    "SLURM_JOB_ID",
};

/* Returns the variable that holds the rank, or NULL. */
static const char *find_rank(uint32_t *rank)
{
    static const char *const names[] = {RECORDER_RANK_VARIABLES};
    enum { MOST_RANKS = 1000000000 };
    *rank = RECORDER_NO_RANK;
    for (size_t i = 0; i < LENGTH_OF(names); i++) {
        const char *text = getenv(names[i]);
        uint64_t number;
        if (text && parse_unsigned(text, 10, &number) && number < MOST_RANKS) {
            *rank = (uint32_t)number;
            return names[i];
        }
    }
    return NULL;
}

static const char *with_variable(Arena *arena, const char *text, const char *name)
{
    const char *value = getenv(name);
    return arena_format(arena, "%s\n%s", text, value ? value : "");
}

static const char *digest(Arena *arena, const char *text)
{
    return arena_format(arena, "%08" PRIx32, hash_bytes(text, strlen(text)));
}

static const char *job_name(Arena *arena, const char *rank_variable)
{
    const char *job = "";
    for (size_t i = 0; i < LENGTH_OF(job_variables); i++)
        job = with_variable(arena, job, job_variables[i]);
    /* Under mpirun the step differs between the first node and the others. */
    if (text_equal(rank_variable, "SLURM_PROCID"))
        job = with_variable(arena, job, "SLURM_STEP_ID");
    return digest(arena, job);
}

/* A file's own rank cannot tell who is to replace it: a batch script counts as rank 0, and the
 * launcher that it records starts all the ranks. So the run's name has the rank that we have. */
static void name_run(Folder *folder)
{
    Arena *arena = &folder->arena;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *start = digest(arena, arena_format(arena, "%jd %jd %ld", (intmax_t)getpid(),
                                                   (intmax_t)now.tv_sec, (long)now.tv_nsec));
    const char *variable = find_rank(&folder->rank);
    folder->job = variable ? job_name(arena, variable) : start;
    folder->run = variable
                      ? arena_format(arena, "%s-%" PRIu32 "-%s", folder->job, folder->rank, start)
                      : start;
}

bool folder_make(const char *path)
{
    AUTO_FREE char *part = copy_string(path);
    for (char *slash = part; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(part, 0777) != 0 && (errno == ENOSPC || errno == EDQUOT))
            break;
        *slash = '/';
    }
    int reason = mkdir(part, 0777) == 0 ? 0 : errno;
    if (path_is_folder(path))
        reason = access(path, W_OK | X_OK) == 0 ? 0 : errno;
    else if (reason == EEXIST)
        reason = ENOTDIR;
    errno = reason;
    return !reason;
}

static bool is_earlier(const Folder *folder, Arena *arena, const char *name)
{
    if (!text_ends_with(name, RECORDER_SUFFIX) && !text_ends_with(name, SAMPLE_SUFFIX) &&
        !text_ends_with(name, XCTRACE_SUFFIX))
        return false;
    const char *of_job = arena_format(arena, ".%s-", folder->job);
    return !strstr(name, of_job) ||
           strstr(name, arena_format(arena, "%s%" PRIu32 "-", of_job, folder->rank));
}

bool folder_claim(Folder *folder, const Request *request, Error *error)
{
    AUTO_FREE char *path = realpath(request->folder, NULL);
    if (!path)
        return FAIL(error, "cannot record into %s: %s", request->folder, strerror(errno));
    folder->path = arena_string(&folder->arena, path);
    folder->overwrites = request->overwrites;
    name_run(folder);
    if (request->appends)
        return true;
    CLEANUP(arena_free) Arena scratch = {0};
    AUTO_ARRAY StringArray paths = {0};
    if (!folder_list(path, &scratch, &paths, error))
        return false;
    FOR_EACH (entry, &paths)
        if (is_earlier(folder, &scratch, path_base(*entry)) && !path_is_folder(*entry))
            ARRAY_PUSH(&folder->earlier, arena_string(&folder->arena, *entry));
    return !folder->earlier.count || request->overwrites ||
           FAIL(error,
                "%s holds an earlier recording; name another folder with -o, or give --overwrite "
                "to replace it or --append to add to it",
                request->folder);
}

bool folder_remove_earlier(Folder *folder, Error *error)
{
    bool is_removed = true;
    FOR_EACH (path, &folder->earlier)
        if (unlink(*path) != 0 && errno != ENOENT) /* Another rank may have been first. */
            is_removed = FAIL(error, "cannot remove %s: %s; until it is gone, reports add it in",
                              *path, strerror(errno));
    folder->earlier.count = 0;
    return is_removed;
}

void folder_free(Folder *folder)
{
    ARRAY_FREE(&folder->earlier);
    arena_free(&folder->arena);
}

static const char *host_in_names(Arena *arena)
{
    struct utsname system = {0};
    uname(&system);
    char *host = arena_string(arena, system.nodename);
    for (char *slash; (slash = strchr(host, '/'));)
        *slash = '_';
    return host;
}

const char *folder_file_for(Folder *folder, pid_t process, unsigned image, const char *suffix)
{
    Arena *arena = &folder->arena;
    const char *rank = folder->rank == RECORDER_NO_RANK
                           ? ""
                           : arena_format(arena, RECORDER_RANK_PREFIX "%" PRIu32, folder->rank);
    return arena_format(arena, "%s/%s-%jd-%u%s.%s%s", folder->path, host_in_names(arena),
                        (intmax_t)process, image, rank, folder->run, suffix);
}

void folder_list_own(const Folder *folder, Arena *arena, StringArray *paths)
{
    const char *ending = arena_format(arena, ".%s" RECORDER_SUFFIX, folder->run);
    AUTO_ARRAY StringArray entries = {0};
    Error is_gone;
    folder_list(folder->path, arena, &entries, &is_gone);
    FOR_EACH (entry, &entries)
        if (text_ends_with(*entry, ending))
            ARRAY_PUSH(paths, *entry);
}

pid_t folder_writer_of(const char *path)
{
    CLEANUP(arena_free) Arena scratch = {0};
    const char *start = arena_format(&scratch, "%s-", host_in_names(&scratch));
    const char *name = path_base(path);
    return text_starts_with(name, start) ? (pid_t)strtol(name + strlen(start), NULL, 10) : 0;
}

void folder_announce(const Folder *folder)
{
    setenv(RECORDER_FOLDER_VARIABLE, folder->path, 1);
    setenv(RECORDER_RUN_VARIABLE, folder->run, 1);
}
