/* The operands, and what to say when one is missing. */
#include "driver/inputs.h"

#include "base/text.h"
#include "load/bundle.h"

enum { MOST_FILES_TRIED = 200, MOST_SUGGESTED = 3 };

static bool open_executable(Inputs *inputs, Operand *operand, Error *error)
{
    ExecutableOptions options = inputs->options->executable;
    if (options.symbol_list)
        ARRAY_PUSH(&inputs->paths_read, options.symbol_list);
    inputs->executable = workspace_open_executable(&inputs->workspace, operand, options, error);
    return inputs->executable != NULL;
}

static const char *find_profile_nearby(const char *folder, Arena *arena)
{
    AUTO_ARRAY StringArray entries = {0};
    Error ignored;
    folder_list(folder, arena, &entries, &ignored);
    FOR_EACH (entry, &entries)
        if (path_looks_like_profile(*entry) && path_is_file(*entry))
            return *entry;
    return NULL;
}

static bool fail_without_profile(const Inputs *inputs, const char *path, Error *error)
{
    CLEANUP(arena_free) Arena arena = {0};
    const Image *image = inputs->executable->slices.items;
    const char *other = find_profile_nearby(".", &arena), *why;
    other = other ? other : find_profile_nearby(path_folder(&arena, image->path), &arena);
    if (other)
        why =
            arena_format(&arena, "there is %s, so try: %s %s %s", other, inputs->console->program,
                         text_shell_quoted(&arena, image->path), text_shell_quoted(&arena, other));
    else if (image->target.system == SYSTEM_DARWIN)
        why = "macOS has written none since 10.8, even with -pg; use 'anyprof record', or link "
              "with -lanyprof-gmon as anyprof(1) shows";
    else if (image_lacks_profiling_start(image))
        why = arena_format(&arena, "%s was not linked with -pg; give -pg to %s, then run it again",
                           image->path,
                           image->calls_mcount ? "the linker as well as to the compiler"
                                               : "both the compiler and the linker");
    else
        why = "run the program first. It writes the file into its last working folder, and only if "
              "it returns from main or calls exit, not after _exit or a signal; 'anyprof record' "
              "works however it ends";
    return FAIL(error, "%s: No such file or directory; %s", path, why);
}

bool inputs_open(Inputs *inputs, const char *const *paths, size_t count, Error *error)
{
    inputs->workspace.paths = &inputs->options->paths;
    inputs->workspace.diagnostics = &inputs->console->diagnostics;
    Operands *operands = &inputs->operands;
    operands->diagnostics = &inputs->console->diagnostics;
    if (!operands_classify(operands, paths, count, error) ||
        (operands->executable.path && !open_executable(inputs, &operands->executable, error)))
        return false;
    if (!operands->missing)
        return true;
    if (inputs->executable && path_looks_like_profile(operands->missing))
        return fail_without_profile(inputs, operands->missing, error);
    File absent;
    return file_open(&absent, operands->missing, error);
}

/* FreeBSD names the profile after the program. */
static const char *default_profile(Inputs *inputs)
{
    const char *own = arena_format(&inputs->operands.arena, "%s.gmon",
                                   path_base(inputs->executable->slices.items->path));
    return !path_is_file("gmon.out") && path_is_file(own) ? own : "gmon.out";
}

bool inputs_use_defaults(Inputs *inputs, Error *error)
{
    Operands *operands = &inputs->operands;
    if (operands->profiles.count)
        return true;
    if (!inputs->executable && path_is_file("a.out") &&
        !open_executable(inputs, &(Operand){.path = "a.out"}, error))
        return false;
    const char *profile = inputs->executable ? default_profile(inputs) : "gmon.out";
    if (path_is_file(profile)) {
        ARRAY_PUSH(&operands->profiles, (Operand){.path = profile});
        return true;
    }
    if (inputs->executable)
        return fail_without_profile(inputs, profile, error);
    return FAIL(error,
                "a.out: No such file or directory; name an executable and its profile, as in "
                "'%s ./program gmon.out', or see --help",
                inputs->console->program);
}

static bool fits_executable(const Inputs *inputs, const char *path, const Recording *recording)
{
    CLEANUP(diagnostics_free) Diagnostics unheard = {0};
    CLEANUP(workspace_free)
    Workspace trial = {.paths = &inputs->options->paths, .diagnostics = &unheard};
    Operand operand = {.path = path};
    Error ignored;
    if (!path_is_object(path) ||
        (path_is_folder(path) &&
         !bundle_find_executable(path, &trial.arena, &operand.path, &ignored)))
        return false;
    ImageFile *file =
        workspace_open_executable(&trial, &operand, inputs->options->executable, &ignored);
    /* Slice by slice, since a tie between two that fit is still a fit. */
    for (size_t i = 0; file && i < file->slices.count; i++) {
        Fit fit;
        if (fit_recording(recording, &file->slices.items[i], 1, &inputs->options->fit, &fit,
                          &ignored) &&
            !fit.evidence.is_mismatch && (fit_is_verified(&fit) || text_equal(path, "a.out")))
            return true;
    }
    return false;
}

static StringArray fitting_executables(const Inputs *inputs, const char *profile,
                                       const Recording *recording, Arena *arena)
{
    AUTO_ARRAY StringArray entries = {0};
    const char *folder = path_folder(arena, profile);
    Error ignored;
    folder_list(".", arena, &entries, &ignored);
    if (!paths_are_same_file(folder, "."))
        folder_list(folder, arena, &entries, &ignored);
    StringArray fitting = {0};
    size_t tried = 0;
    FOR_EACH (entry, &entries)
        if (fitting.count < MOST_SUGGESTED && !path_looks_like_profile(*entry) &&
            path_is_object(*entry) && tried++ < MOST_FILES_TRIED &&
            fits_executable(inputs, *entry, recording))
            ARRAY_PUSH(&fitting, *entry);
    return fitting;
}

static bool borrow_executable(Inputs *inputs, const char *path, const char *description,
                              const Recording *recording, Error *error)
{
    const char *other = inputs->other_side->operands.executable.path;
    if (other && fits_executable(inputs, other, recording))
        return open_executable(inputs, &(Operand){.path = other}, error);
    return FAIL(error,
                "%s is %s, and its side names no executable%s%s; name each side's own, as in "
                "'anyprof diff old/program old/gmon.out --vs new/program new/gmon.out'",
                path, description, other ? ". It does not fit " : "", other ? other : "");
}

bool inputs_find_executable(Inputs *inputs, const char *operand, const char *path,
                            const char *description, const Recording *recording, Error *error)
{
    if (inputs->other_side)
        return borrow_executable(inputs, path, description, recording, error);
    if (fits_executable(inputs, "a.out", recording))
        return open_executable(inputs, &(Operand){.path = "a.out"}, error);
    CLEANUP(arena_free) Arena arena = {0};
    AUTO_ARRAY StringArray fitting = fitting_executables(inputs, path, recording, &arena);
    CLEANUP(output_free) Output text = {0};
    put_format(&text,
               "%s is %s, not an executable%s; name the program that wrote it as well: %s %s %s",
               path, description, path_is_file("a.out") ? ", and it does not fit a.out" : "",
               inputs->console->program,
               fitting.count ? text_shell_quoted(&arena, fitting.items[0]) : "PROGRAM",
               text_shell_quoted(&arena, operand));
    for (size_t i = 1; i < fitting.count; i++)
        put_format(&text, " (%s fits too)", fitting.items[i]);
    return FAIL(error, "%s", output_text(&text));
}

void inputs_free(Inputs *inputs)
{
    workspace_free(&inputs->workspace);
    operands_free(&inputs->operands);
    ARRAY_FREE(&inputs->paths_read);
}
