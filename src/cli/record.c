#include "cli/record.h"

#include <errno.h>
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/numbers.h"
#include "base/text.h"
#include "cli/console_options.h"
#include "record/folder.h"
#include "record/preload.h"
#include "runtime/layout.h"

/* As a shell has them. */
enum { STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127 };

typedef struct {
    const char *folder;
    uint64_t frequency;
    bool appends, overwrites, wants_help;
    StringArray command;
    const char *program; /* The file to run, once all is ready. */
    Arena arena;
} Launch;

static void launch_free(Launch *launch)
{
    ARRAY_FREE(&launch->command);
    arena_free(&launch->arena);
}

static bool set_frequency(void *target, const Option *option, const char *value, Error *error)
{
    uint64_t *frequency = option_field(target, option);
    return (parse_unsigned(value, 10, frequency) && *frequency >= 1 &&
            *frequency <= RECORDER_MAX_FREQUENCY) ||
           FAIL(error, "'%s' is not a whole number from 1 to %d", value, RECORDER_MAX_FREQUENCY);
}

static const Option record_options[] = {
    {'o', "output", TAKES_VALUE, "FOLDER", "where to record (default: anyprof.out)",
     option_set_text, offsetof(Launch, folder)},
    {'F', "frequency", TAKES_VALUE, "HZ", "samples per CPU second (default: 1000)", set_frequency,
     offsetof(Launch, frequency)},
    {0, "append", TAKES_NOTHING, NULL, "add to an earlier recording in the folder", option_set_flag,
     offsetof(Launch, appends)},
    {0, "overwrite", TAKES_NOTHING, NULL, "replace an earlier recording in the folder",
     option_set_flag, offsetof(Launch, overwrites)},
    {'h', "help", TAKES_NOTHING, NULL, "print this help", option_set_flag,
     offsetof(Launch, wants_help)},
    {0},
};

static bool print_help(const OptionGroup *groups, Output *out, Error *error)
{
    output_to_stdout(out);
    put_text(out,
             "Usage: anyprof record [OPTION...] [--] COMMAND [ARGUMENT...]\n"
             "Runs a command, sampling its stacks and counting the calls of code built with\n"
             "-pg, in every library, thread and process. 'anyprof FOLDER' reads the result.\n");
    put_options_help(groups, out);
    put_text(out, "\nThe exit status is the command's. See anyprof-record(1).\n");
    return output_finish(out, error);
}

static bool check_options(const Launch *launch, Error *error)
{
    if (launch->appends && launch->overwrites)
        return FAIL(error, "give either --append or --overwrite, not both");
    if (!*launch->folder)
        return FAIL(error, "-o needs the name of a folder");
    return launch->command.count ||
           FAIL(error, "needs a command to run, as in 'anyprof record -- ./program'");
}

static bool is_executable(const char *path)
{
    return path_is_file(path) && access(path, X_OK) == 0;
}

/* The file that execvp will run, or NULL with errno set. */
static const char *find_command(Arena *arena, const char *command)
{
    if (strchr(command, '/')) {
        errno = EACCES;
        return is_executable(command) ? command : NULL;
    }
    const char *folders = getenv("PATH");
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        size_t length = strcspn(at, ":");
        const char *path = path_join(arena, length ? arena_copy(arena, at, length) : ".", command);
        if (is_executable(path))
            return path;
        at += length;
        errno = ENOENT;
        if (!*at)
            return NULL;
    }
}

/* Returns the exit status for errno. */
static int cannot_run(const char *command, Error *error)
{
    int reason = errno;
    error_set(error, "cannot run %s: %s", command, strerror(reason));
    return reason == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
}

static void describe_run(Arena *arena, const char *folder, const char *run, uint64_t frequency)
{
    struct timespec used = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    setenv(RECORDER_FOLDER_VARIABLE, folder, 1);
    setenv(RECORDER_RUN_VARIABLE, run, 1);
    setenv(RECORDER_FREQUENCY_VARIABLE, arena_format(arena, "%" PRIu64, frequency), 1);
    setenv(RECORDER_CLOCK_VARIABLE,
           arena_format(arena, "%jd:%jd%09ld:%" PRIu64, (intmax_t)getpid(), (intmax_t)used.tv_sec,
                        (long)used.tv_nsec, children_clock()),
           1);
}

static bool prepare_folder(Launch *launch, Diagnostics *diagnostics, Error *error)
{
    if (!record_make_folder(launch->folder)) {
        if (errno != ENOSPC && errno != EDQUOT)
            return FAIL(error, "cannot record into %s: %s; name another folder with -o",
                        launch->folder, strerror(errno));
        diagnose(diagnostics, DIAG_NOT_RECORDED,
                 "cannot make %s: %s; the program runs, but is not recorded", launch->folder,
                 strerror(errno));
        unsetenv(RECORDER_FOLDER_VARIABLE);
        return true;
    }
    const char *run = record_run_name(&launch->arena);
    if (!launch->appends && !record_claim_folder(launch->folder, run, launch->overwrites, error))
        return false;
    AUTO_FREE char *folder = realpath(launch->folder, NULL);
    if (!folder)
        return FAIL(error, "cannot record into %s: %s", launch->folder, strerror(errno));
    describe_run(&launch->arena, folder, run, launch->frequency);
    return true;
}

/* Returns an exit status, and sets launch->program if there is one to run. */
static int prepare(Launch *launch, Console *console, int argc, char **argv, Error *error)
{
    const OptionGroup groups[] = {{"Options", record_options, launch, false}, {0}};
    if (!parse_leading_options(groups, argc, argv, &launch->command, error))
        return EXIT_FAILURE;
    if (launch->wants_help)
        return print_help(groups, &console->out, error) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (!record_preload(&launch->arena, error) || !check_options(launch, error))
        return EXIT_FAILURE;
    /* Before the folder is touched, so that a mistyped command costs no earlier recording. */
    const char *program = find_command(&launch->arena, launch->command.items[0]);
    if (!program)
        return cannot_run(launch->command.items[0], error);
    if (!prepare_folder(launch, &console->diagnostics, error))
        return EXIT_FAILURE;
    const char *obstacle = record_obstacle(program);
    if (obstacle)
        diagnose(&console->diagnostics, DIAG_NOT_RECORDED, "%s runs, but is not recorded: it %s",
                 program, obstacle);
    launch->program = program;
    return EXIT_SUCCESS;
}

int record_main(int argc, char **argv)
{
    CLEANUP(launch_free) Launch launch = {.folder = "anyprof.out", .frequency = 1000};
    const Console fresh = {.program = "anyprof record"};
    Console console = fresh;
    Error error;
    int status = prepare(&launch, &console, argc, argv, &error);
    if (launch.program) {
        console_close(&console, NULL);
        console = fresh;
        /* No parent stays in between, so the process id, signals and status are the command's. */
        execvp(launch.program, argv + argc - launch.command.count);
        status = cannot_run(launch.program, &error);
    }
    console_close(&console, status == EXIT_SUCCESS ? NULL : &error);
    return status;
}
