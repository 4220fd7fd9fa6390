#include "driver/console.h"

#include <signal.h>

#include "base/file.h"
#include "base/text.h"
#include "load/operands.h"

enum { MOST_WARNINGS_OF_A_KIND = 20 };

static void say(const Console *console, const char *label, const char *colour, const char *text,
                const char *code)
{
    CLEANUP(output_free) Output err;
    output_to_stderr(&err);
    put_printable(&err, console->program);
    if (output_wants_colour(&err))
        put_format(&err, ": \033[%sm%s:\033[0m ", colour, label);
    else
        put_format(&err, ": %s: ", label);
    put_printable(&err, text);
    put_format(&err, code ? " [%s]\n" : "\n", code);
    output_flush(&err);
}

static bool has_new_warnings(const Console *console)
{
    for (size_t i = console->printed; i < console->diagnostics.count; i++)
        if (console->diagnostics.items[i].severity == SEVERITY_WARNING)
            return true;
    return false;
}

/* A folder of thousands of profiles can have as many warnings of one kind. */
static void print_warnings(Console *console)
{
    if (!has_new_warnings(console))
        return;
    progress_hide(console->progress);
    const Diagnostics *all = &console->diagnostics;
    AUTO_FREE size_t *counts = allocate(all->codes.strings.count, sizeof *counts);
    for (; console->printed < all->count; console->printed++) {
        const Diagnostic *item = &all->items[console->printed];
        if (item->severity == SEVERITY_WARNING &&
            ++counts[string_set_find(&all->codes, item->code)] <= MOST_WARNINGS_OF_A_KIND)
            say(console, "warning", "1;33", item->message, item->code);
    }
    for (size_t i = 0; i < all->codes.strings.count; i++) {
        if (counts[i] <= MOST_WARNINGS_OF_A_KIND)
            continue;
        AUTO_FREE char *text = format_string("and %zu more of this kind; --format=json lists them",
                                             counts[i] - MOST_WARNINGS_OF_A_KIND);
        say(console, "warning", "1;33", text, all->codes.strings.items[i]);
    }
}

static bool check_strictness(const Console *console, Error *error)
{
    return !console->is_strict || !has_new_warnings(console) ||
           FAIL(error, "--strict makes a warning an error");
}

static bool refuse_input(const char *path, Error *error)
{
    return FAIL(error, "%s is an input; choose another name for the output", path);
}

bool console_start_report(Console *console, const StringArray *inputs, bool is_binary, Error *error)
{
    const char *path = console->output_path;
    signal(SIGXFSZ, SIG_IGN); /* A size limit is then a failed write like any other. */
    if (!check_strictness(console, error))
        return false;
    if (!path || text_equal(path, "-")) {
        output_to_stdout(&console->out);
    } else {
        FOR_EACH (input, inputs)
            if (paths_are_same_file(path, text_equal(*input, "-") ? "/dev/stdin" : *input))
                return refuse_input(path, error);
        /* It may be a debug file or a library that is yet to be read. */
        if (path_is_file(path) && path_is_object(path))
            return FAIL(error,
                        "%s is an executable or debug file; choose another name for the output",
                        path);
        if (!output_to_file(&console->out, path, error))
            return false;
    }
    if (is_binary && console->out.is_terminal)
        return FAIL(error, "this format is binary; write it to a file with -o, or to a pipe");
    /* On a terminal warnings come last, where a long report cannot scroll them away. Elsewhere
     * they come first, since a reader such as head may end the program early. */
    if (!console->out.is_terminal)
        print_warnings(console);
    /* A pipe may lead to a pager, which has the terminal. */
    if (output_is_regular_file(&console->out))
        progress_show(console->progress, "Writing", 0, 0);
    else
        progress_stop(&console->progress);
    console->pager = pager_open(&console->out);
    return true;
}

bool console_finish_report(Console *console, Error *error)
{
    if (console->would_replace_source)
        return refuse_input(console->output_path, error);
    return check_strictness(console, error) && output_finish(&console->out, error);
}

void console_close(Console *console, const Error *error)
{
    progress_stop(&console->progress);
    pager_close(console->pager);
    print_warnings(console);
    if (error)
        say(console, "error", "1;31", error->message, NULL);
    output_free(&console->out);
    diagnostics_free(&console->diagnostics);
}
