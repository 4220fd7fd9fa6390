#include "cli/record.h"

#include <limits.h>
#include <signal.h>

#include "base/numbers.h"
#include "cli/console_options.h"
#include "record/record.h"
#include "runtime/layout.h"

#define PROGRAM "anyprof record"

enum { LONGEST_DURATION = 1000000 };

static bool set_frequency(void *target, const Option *option, const char *value, Error *error)
{
    uint64_t *frequency = option_field(target, option);
    ((Request *)target)->has_frequency = true;
    return (parse_unsigned(value, 10, frequency) && *frequency >= 1 &&
            *frequency <= RECORDER_MAX_FREQUENCY) ||
           FAIL(error, "'%s' is not a whole number from 1 to %d", value, RECORDER_MAX_FREQUENCY);
}

static bool set_recorder(void *target, const Option *option, const char *value, Error *error)
{
    return record_knows_recorder(value, error) && option_set_text(target, option, value, error);
}

static bool set_process(void *target, const Option *option, const char *value, Error *error)
{
    uint64_t number;
    if (!parse_unsigned(value, 10, &number) || !number || number > INT_MAX)
        return FAIL(error, "'%s' is not a process id", value);
    *(pid_t *)option_field(target, option) = (pid_t)number;
    return true;
}

static bool set_duration(void *target, const Option *option, const char *value, Error *error)
{
    double *seconds = option_field(target, option);
    return (parse_real(value, seconds) && *seconds > 0 && *seconds <= LONGEST_DURATION) ||
           FAIL(error, "'%s' is not a number of seconds above 0 and up to %d", value,
                LONGEST_DURATION);
}

static const Option record_options[] = {
    {'o', "output", TAKES_VALUE, "FOLDER", "where to record (default: anyprof.out)",
     option_set_text, offsetof(Request, folder)},
    {'F', "frequency", TAKES_VALUE, "HZ", "samples per CPU second (default: 1000 at first)",
     set_frequency, offsetof(Request, frequency)},
    {0, "append", TAKES_NOTHING, NULL, "add to an earlier recording in the folder", option_set_flag,
     offsetof(Request, appends)},
    {0, "overwrite", TAKES_NOTHING, NULL, "replace an earlier recording in the folder",
     option_set_flag, offsetof(Request, overwrites)},
    {0, "cpu-only", TAKES_NOTHING, NULL, "add no thread, and so record no waiting", option_set_flag,
     offsetof(Request, is_cpu_only)},
    {'p', "pid", TAKES_VALUE, "N", "record a process that already runs", set_process,
     offsetof(Request, process)},
    {0, "duration", TAKES_VALUE, "SECONDS", "stop recording after so long", set_duration,
     offsetof(Request, duration)},
    {0, "with", TAKES_VALUE, "RECORDER", "preload or perf on Linux; sample or xctrace on a Mac",
     set_recorder, offsetof(Request, recorder)},
    {0},
};

static const Option help_option[] = {
    {'h', "help", TAKES_NOTHING, NULL, "print this help", option_set_flag,
     offsetof(Console, wants_help)},
    {0},
};

static bool print_help(const OptionGroup *groups, Output *out, Error *error)
{
    output_to_stdout(out);
    put_text(out, "Usage: anyprof record [OPTION...] [--] COMMAND [ARGUMENT...]\n"
                  "       anyprof record [OPTION...] --pid=N\n"
                  "Runs a command or an app bundle, sampling its stacks and counting the calls of\n"
                  "instrumented code. 'anyprof FOLDER' reads the result.\n");
    put_options_help(groups, out);
    put_text(out, "\nThe exit status is the command's. See anyprof-record(1).\n");
    return output_finish(out, error);
}

static bool check_request(const Request *request, Error *error)
{
    if (request->appends && request->overwrites)
        return FAIL(error, "give either --append or --overwrite, not both");
    if (!*request->folder)
        return FAIL(error, "-o needs the name of a folder");
    if (request->command && request->process)
        return FAIL(error, "give either a command or --pid, not both");
    return request->command || request->process ||
           FAIL(error, "needs a command to run, as in 'anyprof record -- ./program', or --pid");
}

static bool obey(Run *run, Request *request, Console *console, int argc, char **argv, Error *error)
{
    const OptionGroup groups[] = {
        {"Options", record_options, request, false}, {"Help", help_option, console, false}, {0}};
    AUTO_ARRAY StringArray command = {0};
    if (!parse_leading_options(groups, argc, argv, &command, error))
        return false;
    if (console->wants_help) {
        if (!print_help(groups, &console->out, error))
            return false;
        run->status = EXIT_SUCCESS;
        return true;
    }
    request->command = command.count ? argv + argc - command.count : NULL;
    return check_request(request, error) && record_run(run, error);
}

static void say(Diagnostics *diagnostics)
{
    console_close(&(Console){.program = PROGRAM, .diagnostics = *diagnostics}, NULL);
    *diagnostics = (Diagnostics){0};
}

/* The program is to run even if standard error cannot be written, and with the actions we got. */
static void close_harmlessly(Console *console, const Error *error)
{
    void (*on_pipe)(int) = signal(SIGPIPE, SIG_IGN), (*on_size)(int) = signal(SIGXFSZ, SIG_IGN);
    console_close(console, error);
    signal(SIGPIPE, on_pipe);
    signal(SIGXFSZ, on_size);
}

int record_main(int argc, char **argv)
{
    Request request = {.folder = "anyprof.out", .frequency = DEFAULT_FREQUENCY};
    const Console fresh = {.program = PROGRAM};
    Console console = fresh;
    CLEANUP(run_free)
    Run run = {.request = &request,
               .diagnostics = &console.diagnostics,
               .say = say,
               .status = EXIT_FAILURE};
    Error error;
    bool has_run = obey(&run, &request, &console, argc, argv, &error);
    close_harmlessly(&console, has_run ? NULL : &error);
    console = fresh;
    if (has_run && !record_end(&run, &error))
        console_close(&console, &error);
    return run.status;
}
