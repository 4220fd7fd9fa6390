#include "cli/input_options.h"

#include <math.h>

#include "base/numbers.h"
#include "base/text.h"

#define FIELD(name) offsetof(InputOptions, name)

static bool set_style(void *target, const Option *option, const char *value, Error *error)
{
    InputOptions *options = target;
    options->binding.style = (DemangleStyle)option->field;
    return !value || demangle_style_named(value, &options->binding.style) ||
           FAIL(error, "unknown style '%s'; choose auto, gnu-v3, java, gnat, dlang, rust or none",
                value);
}

/* GNU gprof goes by the first letter. */
static bool set_file_format(void *target, UNUSED const Option *option, const char *value,
                            Error *error)
{
    static const char letters[] = "amb4";
    static const char *const names[] = {NULL, "gnu", "bsd-old", "bsd44"};
    const char *letter = *value ? strchr(letters, *value) : NULL;
    if (*value == 'p')
        return FAIL(error, "prof's mon.out files are not supported; build with -pg instead of -p");
    if (!letter)
        return FAIL(error, "unknown format '%s'; choose auto, magic, bsd or 4.4bsd", value);
    const char *name = names[letter - letters];
    ((InputOptions *)target)->format = name ? profile_format_named(name) : NULL;
    return true;
}

static bool set_load_offset(void *target, UNUSED const Option *option, const char *value,
                            Error *error)
{
    FitOptions *fit = &((InputOptions *)target)->fit;
    bool is_negative = *value == '-';
    const char *digits = value + is_negative;
    bool is_hex = text_starts_with(digits, "0x") || text_starts_with(digits, "0X");
    if (!parse_unsigned(digits, is_hex ? 16 : 10, &fit->offset))
        return FAIL(error, "'%s' is not an address; write it as 0x1000 or 4096", value);
    fit->offset = is_negative ? -fit->offset : fit->offset;
    fit->has_offset = true;
    return true;
}

static bool check_folder(const char *path, Error *error)
{
    return path_is_folder(path) || FAIL(error, "%s is not a folder", path);
}

static bool set_folder(void *target, const Option *option, const char *value, Error *error)
{
    return check_folder(value, error) && option_set_text(target, option, value, error);
}

static bool add_folder(void *target, const Option *option, const char *value, Error *error)
{
    return check_folder(value, error) && option_add_text(target, option, value, error);
}

static bool add_library(void *target, const Option *option, const char *value, Error *error)
{
    if (!path_is_file(value) || !path_is_object(value))
        return FAIL(error, "%s is %s", value, path_is_file(value) ? "no library" : "not a file");
    return option_add_text(target, option, value, error);
}

static bool add_source_map(void *target, const Option *option, const char *value, Error *error)
{
    if (!strchr(value, '='))
        return FAIL(error, "'%s' does not have the form OLD=NEW", value);
    return option_add_text(target, option, value, error);
}

static bool parse_seconds(const char *text, size_t length, double if_absent, double *seconds)
{
    AUTO_FREE char *digits = format_string("%.*s", (int)length, text);
    *seconds = if_absent;
    return !length || (parse_real(digits, seconds) && isfinite(*seconds) && *seconds >= 0);
}

static bool set_window(void *target, UNUSED const Option *option, const char *value, Error *error)
{
    Window *window = &((InputOptions *)target)->selection.window;
    const char *dots = strstr(value, "..");
    if (window->text)
        return FAIL(error, "given twice; choose one stretch");
    window->text = value;
    if (!dots || !parse_seconds(value, (size_t)(dots - value), 0, &window->from) ||
        !parse_seconds(dots + 2, strlen(dots + 2), INFINITY, &window->to))
        return FAIL(error, "'%s' is not a stretch of seconds; write it as 1.5..4, 2.. or ..0.5",
                    value);
    return window->from < window->to || FAIL(error, "'%s' ends before it starts", value);
}

const Option gnu_input_options[] = {
    {'a', "no-static", TAKES_NOTHING, NULL, "count statics as the function before them",
     option_set_flag, FIELD(binding.hides_statics)},
    {'D', "ignore-non-functions", TAKES_NOTHING, NULL, "the same for local labels", option_set_flag,
     FIELD(binding.hides_labels)},
    {'S', "external-symbol-table", TAKES_VALUE, "FILE", "take the symbols from nm's output",
     option_set_text, FIELD(executable.symbol_list)},
    {'O', "file-format", TAKES_VALUE, "NAME", "auto, magic, bsd or 4.4bsd", set_file_format, 0},
    {0, "demangle", MAY_TAKE_VALUE, "STYLE", "show names as in the source (default)", set_style,
     DEMANGLE_AUTO},
    {0, "no-demangle", TAKES_NOTHING, NULL, "show symbols as they are", set_style, DEMANGLE_NONE},
    {0},
};

const Option own_input_options[] = {
    {0, "arch", TAKES_VALUE, "NAME", "use this slice of a universal file", option_set_text,
     FIELD(executable.arch)},
    {0, "load-offset", TAKES_VALUE, "ADDR", "how far above its link address the code ran",
     set_load_offset, 0},
    {0, "allow-mismatch", TAKES_NOTHING, NULL, "report although it is another build",
     option_set_flag, FIELD(allows_mismatch)},
    {0, "sysroot", TAKES_VALUE, "DIR", "a copy of the profiled machine's files", set_folder,
     FIELD(paths.sysroot)},
    {0, "debug-dir", TAKES_VALUE, "DIR", "look here for debug files too", add_folder,
     FIELD(paths.debug_folders)},
    {0, "library", TAKES_VALUE, "FILE", "a library that the program used", add_library,
     FIELD(paths.libraries)},
    {0, "source-map", TAKES_VALUE, "OLD=NEW", "sources under OLD are now under NEW", add_source_map,
     FIELD(paths.source_maps)},
    {0},
};

const Option selection_options[] = {
    {0, "metric", TAKES_VALUE, "NAME", "cpu, wait, runnable, wall, or an event", option_set_once,
     FIELD(selection.metric)},
    {0, "process", TAKES_VALUE, "REGEX", "keep these, by name, rank or id", option_add_text,
     FIELD(selection.processes)},
    {0, "thread", TAKES_VALUE, "REGEX", "keep these, by name or id", option_add_text,
     FIELD(selection.threads)},
    {0, "during", TAKES_VALUE, "FROM..TO", "keep these seconds of the run", set_window, 0},
    {0, "focus", TAKES_VALUE, "REGEX", "keep only this function or library", option_add_text,
     FIELD(selection.focus)},
    {0},
};

void input_options_free(InputOptions *options)
{
    sample_selection_free(&options->selection);
    ARRAY_FREE(&options->paths.debug_folders);
    ARRAY_FREE(&options->paths.libraries);
    ARRAY_FREE(&options->paths.source_folders);
    ARRAY_FREE(&options->paths.source_maps);
}
