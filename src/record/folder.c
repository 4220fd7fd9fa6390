#include "record/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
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

static bool find_rank(uint64_t *rank, const char **variable)
{
    static const char *const names[] = {RECORDER_RANK_VARIABLES};
    for (size_t i = 0; i < LENGTH_OF(names); i++) {
        const char *text = getenv(names[i]);
        if (text && parse_unsigned(text, 10, rank)) {
            *variable = names[i];
            return true;
        }
    }
    return false;
}

static const char *with_variable(Arena *arena, const char *text, const char *name)
{
    const char *value = getenv(name);
    return arena_format(arena, "%s\n%s", text, value ? value : "");
}

const char *record_run_name(Arena *arena)
{
    uint64_t rank;
    const char *variable, *job = "";
    if (find_rank(&rank, &variable)) {
        for (size_t i = 0; i < LENGTH_OF(job_variables); i++)
            job = with_variable(arena, job, job_variables[i]);
        /* Under mpirun the step differs between the first node and the others. */
        if (text_equal(variable, "SLURM_PROCID"))
            job = with_variable(arena, job, "SLURM_STEP_ID");
    } else {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        job = arena_format(arena, "%jd %jd %ld", (intmax_t)getpid(), (intmax_t)now.tv_sec,
                           (long)now.tv_nsec);
    }
    return arena_format(arena, "%08" PRIx32, hash_bytes(job, strlen(job)));
}

bool record_make_folder(const char *folder)
{
    AUTO_FREE char *path = copy_string(folder);
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && (errno == ENOSPC || errno == EDQUOT))
            break;
        *slash = '/';
    }
    int reason = mkdir(path, 0777) == 0 ? 0 : errno;
    if (path_is_folder(folder))
        reason = access(folder, W_OK | X_OK) == 0 ? 0 : errno;
    else if (reason == EEXIST)
        reason = ENOTDIR;
    errno = reason;
    return !reason;
}

static bool is_earlier(Arena *arena, const char *path, const char *run)
{
    uint64_t rank;
    const char *variable;
    if (!text_ends_with(path, RECORDER_SUFFIX))
        return false;
    if (!find_rank(&rank, &variable))
        return true;
    const char *of_job = arena_format(arena, ".%s" RECORDER_SUFFIX, run);
    const char *of_rank = arena_format(arena, RECORDER_RANK_PREFIX "%" PRIu64 "%s", rank, of_job);
    return !text_ends_with(path, of_job) || text_ends_with(path, of_rank);
}

bool record_claim_folder(const char *folder, const char *run, bool may_remove, Error *error)
{
    CLEANUP(arena_free) Arena arena = {0};
    AUTO_ARRAY StringArray paths = {0};
    if (!folder_list(folder, &arena, &paths, error))
        return false;
    FOR_EACH (path, &paths) {
        if (!is_earlier(&arena, *path, run))
            continue;
        if (!may_remove)
            return FAIL(error,
                        "%s holds an earlier recording; name another folder with -o, or give "
                        "--overwrite to replace it or --append to add to it",
                        folder);
        if (unlink(*path) != 0 && errno != ENOENT) /* Another rank may have been first. */
            return FAIL(error, "cannot remove %s: %s", *path, strerror(errno));
    }
    return true;
}
