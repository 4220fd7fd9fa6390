#include "load/trace_folder.h"

#include <errno.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/text.h"

enum { COMMAND_NOT_FOUND = 127, LONGEST_QUOTATION = 400 };

typedef struct {
    const char *trace, *output;
    unsigned long run;
    Arena *arena;
    char said[LONGEST_QUOTATION]; /* The last line that xctrace printed. */
} Export;

bool path_is_trace_folder(const char *path)
{
    CLEANUP(arena_free) Arena scratch = {0};
    if (path_is_file(path_join(&scratch, path, "form.template")) ||
        path_is_folder(path_join(&scratch, path, "corespace")))
        return true;
    return path_is_folder(path) &&
           (text_ends_with(path, ".trace") || text_ends_with(path, ".trace/"));
}

/* Each run that was kept has a folder such as Trace2.run. */
static unsigned long latest_run(const char *path, Arena *arena, size_t *count)
{
    AUTO_ARRAY StringArray entries = {0};
    Error ignored;
    folder_list(path, arena, &entries, &ignored);
    unsigned long latest = 1;
    FOR_EACH (entry, &entries) {
        const char *name = path_base(*entry);
        if (text_starts_with(name, "Trace") && text_ends_with(name, ".run")) {
            unsigned long number = strtoul(name + strlen("Trace"), NULL, 10);
            latest = LARGER(latest, number);
            ++*count;
        }
    }
    return latest;
}

static const char *command_for(const Export *job, const char *tool, const char *schema,
                               const char *output)
{
    return arena_format(job->arena,
                        "%s export --input %s --output %s --xpath "
                        "'/trace-toc/run[@number=\"%lu\"]/data/table[@schema=\"%s\"]'",
                        tool, text_shell_quoted(job->arena, job->trace),
                        text_shell_quoted(job->arena, output), job->run, schema);
}

/* Returns its exit status. */
static int run_tool(Export *job, const char *tool, const char *schema)
{
    const char *command = command_for(job, tool, schema, job->output);
    /* NOLINTNEXTLINE(cert-env33-c): the paths are quoted, and this is the command that is shown. */
    FILE *pipe = popen(arena_format(job->arena, "exec 2>&1 </dev/null; %s", command), "r");
    if (!pipe)
        return COMMAND_NOT_FOUND;
    *job->said = '\0';
    for (char line[LONGEST_QUOTATION]; fgets(line, sizeof line, pipe);) {
        line[strcspn(line, "\n")] = '\0';
        if (*line)
            memcpy(job->said, line, strlen(line) + 1);
    }
    int status = pclose(pipe);
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

static bool take_rows(const Export *job, File *xml)
{
    static const char row[] = "<row";
    Error ignored;
    bool has_rows = file_open_regular(xml, job->output, &ignored) && bytes_contain(xml->bytes, row);
    if (!has_rows) {
        file_close(xml);
        *xml = (File){0};
    }
    return has_rows;
}

static bool export_samples(Export *job, File *xml, Error *error)
{
    static const char *const schemas[] = {"time-profile", "cpu-profile", "counters-profile"};
    const char *tool = "xcrun xctrace";
    const char *advice = command_for(job, tool, schemas[0], "profile.xml");
    for (size_t i = 0; i < LENGTH_OF(schemas); i++) {
        int status = run_tool(job, tool, schemas[i]);
        if (status == COMMAND_NOT_FOUND)
            status = run_tool(job, tool = "xctrace", schemas[i]);
        bool has_rows = status == 0 && take_rows(job, xml);
        unlink(job->output);
        if (has_rows)
            return true;
        if (status == COMMAND_NOT_FOUND)
            return FAIL(error,
                        "only Xcode's xctrace can read a trace from Instruments; on a Mac "
                        "that has it, run this and name profile.xml instead: %s",
                        advice);
        if (status != 0)
            return FAIL(error,
                        "xctrace could not export it (%s); it needs the whole of Xcode, no "
                        "older than the one that recorded the trace. The command is: %s",
                        *job->said ? text_printable(job->arena, job->said) : "it said nothing",
                        advice);
    }
    return FAIL(error, "run %lu has no samples from Time Profiler, CPU Profiler or CPU Counters",
                job->run);
}

bool trace_folder_export(const char *path, File *xml, Diagnostics *diagnostics, Error *error)
{
    CLEANUP(arena_free) Arena arena = {0};
    const char *temporary = getenv("TMPDIR");
    char *folder =
        arena_format(&arena, "%s/anyprof-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(folder))
        return FAIL(error, "%s: cannot make %s to export it into: %s", path, folder,
                    strerror(errno));
    size_t run_count = 0;
    Export job = {.trace = path,
                  .output = path_join(&arena, folder, "export.xml"),
                  .run = latest_run(path, &arena, &run_count),
                  .arena = &arena};
    bool is_exported = export_samples(&job, xml, error);
    rmdir(folder);
    if (is_exported && run_count > 1)
        diagnose(diagnostics, DIAG_LATEST_RUN,
                 "%s has %zu runs, of which only the latest, run %lu, is read", path, run_count,
                 job.run);
    return is_exported || FAIL_WITHIN(error, "%s", path);
}
