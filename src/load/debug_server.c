#include "load/debug_server.h"

#include "config.h"

#ifdef HAVE_DEBUGINFOD

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "base/output.h"
#include "base/text.h"

enum { PATIENCE_SECONDS = 5 };

/* The library brings curl and its dependencies, whose loading would slow every small report. */
#define FROM(library, name) ((__typeof__(name) *)dlsym(library, #name))

typedef struct {
    const char *name;
    long received;
    time_t latest_news;
    bool has_given_up, is_on_screen;
} Transfer;

static time_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec;
}

static void *open_library(void)
{
    return dlopen(DEBUGINFOD_SONAME, RTLD_LAZY | RTLD_NODELETE);
}

static void show(Transfer *transfer, bool is_over)
{
    CLEANUP(output_free) Output err;
    output_to_stderr(&err);
    if (!err.is_terminal || (is_over && !transfer->is_on_screen))
        return;
    put_text(&err, "\r\033[K");
    if (!is_over) {
        put_text(&err, "Fetching for ");
        put_printable(&err, transfer->name);
        put_format(&err, ": %ld kB", transfer->received / 1000);
    }
    transfer->is_on_screen = true;
    output_flush(&err);
}

/* Returns nonzero to give up. DEBUGINFOD_TIMEOUT, where it is set, takes the place of our limit. */
static int watch(debuginfod_client *client, long received, UNUSED long size)
{
    void *library = open_library();
    Transfer *transfer = FROM(library, debuginfod_get_user_data)(client);
    /* With no URL the client is tidying its cache, or has no answer yet and counts its rounds. */
    bool has_answer = FROM(library, debuginfod_get_url)(client) != NULL;
    dlclose(library);
    if (has_answer && received != transfer->received) {
        transfer->received = received;
        transfer->latest_news = now();
    }
    show(transfer, false);
    transfer->has_given_up =
        !getenv("DEBUGINFOD_TIMEOUT") && now() - transfer->latest_news > PATIENCE_SECONDS;
    return transfer->has_given_up;
}

/* Returns a descriptor, or a negative errno. */
static int ask(void *library, ServedFile file, char **path)
{
    debuginfod_client *client = FROM(library, debuginfod_begin)();
    if (!client)
        return -ENOMEM;
    Transfer transfer = {.name = path_base(file.path), .latest_news = now()};
    FROM(library, debuginfod_set_user_data)(client, &transfer);
    FROM(library, debuginfod_set_progressfn)(client, watch);
    const uint8_t *id = file.build_id.data;
    int size = (int)file.build_id.size, result;
    if (file.kind == SERVED_SOURCE)
        result = FROM(library, debuginfod_find_source)(client, id, size, file.path, path);
    else if (file.kind == SERVED_EXECUTABLE)
        result = FROM(library, debuginfod_find_executable)(client, id, size, path);
    else
        result = FROM(library, debuginfod_find_debuginfo)(client, id, size, path);
    FROM(library, debuginfod_end)(client);
    show(&transfer, true);
    return result < 0 && transfer.has_given_up ? -ETIMEDOUT : result;
}

char *debug_server_fetch(ServedFile file, Diagnostics *diagnostics)
{
    const char *urls = getenv(DEBUGINFOD_URLS_ENV_VAR);
    if (!urls || !*urls || !file.build_id.size || diagnostics_find(diagnostics, DIAG_DEBUG_SERVER))
        return NULL;
    void *library = open_library();
    char *path = NULL;
    int result = library ? ask(library, file, &path) : -ELIBACC;
    if (library)
        dlclose(library);
    if (result >= 0) {
        close(result);
        return path;
    }
    /* The other two are answers about one file: it is absent, or its name is not one to serve. */
    if (result != -ENOENT && result != -EINVAL)
        diagnose(diagnostics, DIAG_DEBUG_SERVER,
                 "nothing more is fetched from the servers in DEBUGINFOD_URLS: %s",
                 library ? strerror(-result) : DEBUGINFOD_SONAME " is not installed");
    return NULL;
}

#else

char *debug_server_fetch(UNUSED ServedFile file, UNUSED Diagnostics *diagnostics)
{
    return NULL;
}

#endif
