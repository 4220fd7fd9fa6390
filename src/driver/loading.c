/* Files are read and parsed by several threads, and added up in order by one. */
#include "driver/loading.h"

#include "analysis/attribute/locator.h"
#include "analysis/checks/checkup.h"
#include "analysis/checks/forks.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/text.h"
#include "load/identity.h"
#include "load/profile_folder.h"
#include "model/coarse_times.h"

enum { PROFILES_PROBED_THOROUGHLY = 16, MOST_TIMED_SAMPLES = 4000000 };

typedef struct {
    Inputs *inputs;
    Loaded *loaded;
    Diagnostics *diagnostics;
    Attribution attribution;
    const Operand *operands; /* Those in hand. */
    size_t count;
    Target hint;
    ProfileFolder *folder; /* NULL for files that the user named one by one. */
    CpuTime folder_time;
    double highest_rate;
    Parent parent;
    Coarsening coarsening;
    size_t raw_count, saved_count, fitted_count;
    Error *error;
} Loader;

static void read_file(void *context, size_t index, void *slot)
{
    const Loader *loader = context;
    profile_file_read(slot, &loader->operands[index], loader->inputs->options->format,
                      &loader->hint);
}

static void release_file(void *slot)
{
    profile_file_free(slot);
}

/* Among many, one bad file is left out. One that the user named is an error. */
static bool reject(Loader *loader, const Error *error)
{
    if (!loader->folder)
        return FAIL(loader->error, "%s", error->message);
    loader->folder->damaged++;
    diagnose(loader->diagnostics, DIAG_SKIPPED_FILE, "left out %s", error->message);
    return true;
}

static void note_loaded(Loader *loader, const Operand *operand, const ProfileFile *file)
{
    if (loader->folder)
        folder_note_loaded(loader->folder, operand->path, file);
    ARRAY_PUSH(&loader->inputs->paths_read, operand->path);
}

static bool names_its_program(const Recording *recording)
{
    FOR_EACH (mapping, &recording->mappings)
        if (mapping->is_program && mapping->end)
            return true;
    return false;
}

/* A recording that names its program needs no executable, and may be of another one. */
static bool fit_to_executable(Loader *loader, const Recording *recording, Fit *fit, Error *error)
{
    const ImageFile *executable = loader->inputs->executable;
    *fit = (Fit){0};
    if (!executable ||
        (names_its_program(recording) && !mapping_of_image(recording, executable->slices.items)))
        return true;
    FitOptions options = loader->inputs->options->fit;
    options.is_quick = loader->fitted_count++ >= PROFILES_PROBED_THOROUGHLY;
    return fit_recording(recording, executable->slices.items, executable->slices.count, &options,
                         fit, error);
}

static void place_libraries(Loader *loader, Recording *recording, const Fit *fit)
{
    if (recording->mappings.count || !fit->image)
        return;
    FOR_EACH (path, &loader->inputs->options->paths.libraries) {
        Error error;
        const Image *library = workspace_open_library(&loader->inputs->workspace, *path,
                                                      &recording->target, fit->image, &error);
        if (!library)
            diagnose(loader->diagnostics, DIAG_MISSING_MODULE, "--library: %s", error.message);
        else if (!place_library(recording, fit, library))
            diagnose(loader->diagnostics, DIAG_MISSING_MODULE,
                     "no call in the profile could be traced into %s: %s", *path,
                     library->calls_mcount ? "it was not called, or it is another build"
                                           : "it was not compiled with -pg");
    }
}

/* Takes over what the fit found. Whatever came of another build's symbols would be wrong. */
static bool accept_fit(Loader *loader, const Fit *fit, const char *path)
{
    CLEANUP(diagnostics_free) Diagnostics found = {0};
    fit_diagnose(fit, path, &found);
    const Diagnostic *mismatch = diagnostics_find_gap(&found, GAP_MISMATCH);
    if (mismatch && !loader->inputs->options->allows_mismatch)
        return FAIL(loader->error, "%s; --allow-mismatch prints the report all the same [%s]",
                    mismatch->message, mismatch->code);
    diagnostics_append(loader->diagnostics, &found, NULL);
    return true;
}

static void note_writer(Loader *loader, const Recording *recording, const Fit *fit)
{
    WriterHints *hints = &loader->loaded->hints;
    hints->is_firmware |= fit->image && image_is_firmware(fit->image);
    hints->lost_calls = recording->lost_calls ? recording->lost_calls : hints->lost_calls;
    add_cpu_time(&loader->folder_time, recording->cpu);
    loader->highest_rate = LARGER(loader->highest_rate, recording->rate);
}

static bool add_fitted(Loader *loader, const Operand *operand, Recording *recording, Fit *fit)
{
    const Inputs *inputs = loader->inputs;
    bool is_repeat = false;
    if (!profile_check_repeat(loader->attribution.profile,
                              &(Process){.identity = recording->identity}, &is_repeat,
                              loader->error))
        return FAIL_WITHIN(loader->error, "%s", operand->path);
    if (is_repeat)
        return true;
    note_writer(loader, recording, fit);
    diagnostics_append(loader->diagnostics, &recording->diagnostics, operand->path);
    if (fit->image)
        fit_normalise(fit, recording);
    if (fit->image)
        remove_inherited_counts(&loader->parent, recording, fit->image, operand->path,
                                loader->diagnostics);
    loader->raw_count++;
    if (inputs->observer.see && !inputs->observer.see(inputs->observer.context, operand->path,
                                                      recording, fit, loader->error))
        return FAIL_WITHIN(loader->error, "%s", operand->path);
    if (fit->image && !accept_fit(loader, fit, operand->path))
        return false;
    if (inputs->only_observes) {
        profile_add_process(loader->attribution.profile,
                            (Process){.file = operand->path, .identity = recording->identity});
        return true;
    }
    place_libraries(loader, recording, fit);
    return attribute_recording(&loader->attribution, recording, fit, operand->path,
                               loader->error) ||
           FAIL_WITHIN(loader->error, "%s", operand->path);
}

static bool add_raw(Loader *loader, const Operand *operand, ProfileFile *file)
{
    Inputs *inputs = loader->inputs;
    if (text_equal(path_base(operand->path), "gmon.sum") &&
        folder_puts_off(loader->folder, operand, TIER_SUM))
        return true;
    if (!inputs->executable && !names_its_program(&file->recording)) {
        const char *typed = loader->folder ? loader->folder->path : operand->path;
        if (!inputs_find_executable(inputs, typed, operand->path, file->description,
                                    &file->recording, loader->error))
            return false;
    }
    if (inputs->executable && !loader->hint.word_size) { /* It was parsed without the hint. */
        profile_file_free(file);
        profile_file_read(file, operand, inputs->options->format,
                          &inputs->executable->slices.items->target);
        if (file->kind != PROFILE_RAW)
            return reject(loader, &file->error);
    }
    Fit fit;
    if (!fit_to_executable(loader, &file->recording, &fit, &file->error)) {
        error_prefix(&file->error, "%s", operand->path);
        return reject(loader, &file->error);
    }
    if (fit.evidence.is_mismatch && folder_puts_off(loader->folder, operand, TIER_MISFIT)) {
        fit_diagnose_left_out(&fit, operand->path, &loader->folder->misfits);
        return true;
    }
    note_loaded(loader, operand, file);
    return add_fitted(loader, operand, &file->recording, &fit);
}

typedef struct {
    Loader *loader;
    const Operand *operand;
    bool has_failed; /* In the sink, which is no fault of the file. */
} Sink;

/* Such a file has any number of programs, so nothing but its name or its id makes one the user's.
 */
static bool may_be_of_executable(const Loader *loader, const Recording *recording)
{
    const ImageFile *executable = loader->inputs->executable;
    const Image *image = executable ? executable->slices.items : NULL;
    const Mapping *mapping = image ? mapping_of_image(recording, image) : NULL;
    return mapping &&
           (mapping->build_id.size || text_equal(path_base(mapping->path), path_base(image->path)));
}

static bool add_streamed_recording(void *context, Recording *recording, Error *error)
{
    Sink *sink = context;
    Fit fit = {0};
    identify_recording(recording, sink->operand->path);
    if (may_be_of_executable(sink->loader, recording) &&
        !fit_to_executable(sink->loader, recording, &fit, error))
        return false;
    sink->has_failed = !add_fitted(sink->loader, sink->operand, recording, &fit);
    return !sink->has_failed;
}

static bool add_stream(Loader *loader, const Operand *operand, ProfileFile *file)
{
    if (folder_puts_off(loader->folder, operand, tier_of_format(file->format)))
        return true;
    Profile *profile = loader->attribution.profile;
    /* To leave out a process that is here already, its samples must be apart. */
    CLEANUP(profile_free)
    Profile own = {
        .pools = {profile->pools.tracks && !profile->processes.count, profile->pools.times}};
    BindingOptions binding = loader->attribution.options;
    binding.omits_unused = true;
    CLEANUP(diagnostics_free) Diagnostics found = {0};
    CLEANUP(locator_free)
    Locator locator = {.profile = &own,
                       .options = &binding,
                       .finder = loader->attribution.finder,
                       .executable = loader->inputs->executable};
    Sink sink = {loader, operand, false};
    const Window *window = &loader->inputs->options->selection.window;
    Reading reading = {&file->stream,
                       operand->path,
                       &own,
                       &found,
                       loader->attribution.finder,
                       {add_streamed_recording, &sink},
                       locator_interface(&locator),
                       window->text ? stretch_of_seconds(window->from, window->to) : (Stretch){0}};
    uint64_t content = identify_content(stream_peek(&file->stream, STREAM_HEAD_SIZE));
    bool is_read = file->format->read(&reading, &file->error);
    if (sink.has_failed)
        return false;
    if (!stream_check(&file->stream, &file->error) || !is_read) {
        error_prefix(&file->error, "%s: cannot be read as %s", operand->path,
                     file->format->description);
        return reject(loader, &file->error);
    }
    check_unmapped(&loader->attribution.of_many, NULL, operand->path, &found);
    loader->attribution.of_many = (Findings){0};
    locator_finish(&locator);
    loader->fitted_count += locator.used_executable;
    loader->raw_count += locator.was_asked && loader->inputs->executable;
    identify_processes(&own, operand->path, content);
    if (!profile_merge(profile, &own, loader->error))
        return FAIL_WITHIN(loader->error, "%s", operand->path);
    diagnostics_append(loader->diagnostics, &found, NULL);
    loader->saved_count += own.processes.count || file->format->standing != STANDING_RECORDING;
    note_loaded(loader, operand, file);
    return true;
}

static bool add_by_kind(Loader *loader, const Operand *operand, ProfileFile *file)
{
    if (file->kind == PROFILE_RAW)
        return add_raw(loader, operand, file);
    if (file->kind == PROFILE_STREAM)
        return add_stream(loader, operand, file);
    /* A run's folder also holds its logs, inputs and results. */
    if (file->kind != PROFILE_FOREIGN || !loader->folder || path_looks_like_profile(operand->path))
        return reject(loader, &file->error);
    folder_note_bystander(loader->folder, operand->path, file);
    return true;
}

static bool add_file(void *context, size_t index, void *slot)
{
    Loader *loader = context;
    const Operand *operand = &loader->operands[index];
    progress_show(loader->inputs->console->progress, "Reading profiles", index + 1, loader->count);
    loader->inputs->workspace.profile_folder =
        path_folder(&loader->inputs->operands.arena, operand->path);
    bool goes_on = add_by_kind(loader, operand, slot);
    profile_file_free(slot);
    const InputOptions *options = loader->inputs->options;
    if (!options->is_for_snapshot && !options->selection.window.text)
        coarsen_times(&loader->coarsening, loader->attribution.profile);
    return goes_on;
}

static bool add_files(Loader *loader, const Operand *operands, size_t count)
{
    Inputs *inputs = loader->inputs;
    loader->operands = operands;
    loader->count = count;
    if (inputs->executable)
        loader->hint = inputs->executable->slices.items->target;
    return pipeline_run(&(Pipeline){.count = count,
                                    .context = loader,
                                    .produce = read_file,
                                    .consume = add_file,
                                    .release = release_file,
                                    .slot_size = sizeof(ProfileFile)});
}

static bool add_folder(Loader *loader, const char *path)
{
    CLEANUP(folder_close) ProfileFolder folder;
    bool goes_on = folder_open(&folder, path, &loader->inputs->operands.arena, loader->error);
    loader->folder = &folder;
    loader->loaded->has_folder = true;
    loader->folder_time = (CpuTime){0};
    for (Tier tier = TIER_RAW; goes_on && tier < TIER_COUNT; tier++) {
        const OperandArray *round = folder_start_round(&folder, tier, loader->diagnostics);
        goes_on = !round->count || add_files(loader, round->items, round->count);
    }
    loader->folder = NULL;
    if (!goes_on || !folder_conclude(&folder, loader->diagnostics, loader->error))
        return false;
    check_cpu_time(loader->folder_time, loader->highest_rate, path, loader->diagnostics);
    return true;
}

static bool add_operands(Loader *loader, const Operand *operands, size_t count)
{
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first; end < count && !operands[end].is_folder;)
            end++;
        if (!add_files(loader, operands + first, end - first))
            return false;
        if (end < count && !add_folder(loader, operands[end++].path))
            return false;
    }
    return true;
}

/* Only build ids can tell. */
static bool is_of_another_build(const Profile *profile, const ImageFile *executable)
{
    CLEANUP(arena_free) Arena scratch = {0};
    bool differs = false;
    FOR_EACH (image, &executable->slices) {
        const char *id = text_hex(&scratch, image->build_id.data, image->build_id.size);
        FOR_EACH (module, &profile->modules) {
            if (module->build_id && text_equal(module->build_id, id))
                return false;
            differs |= module->is_program && module->build_id && *id;
        }
    }
    return differs;
}

static void check_executable_was_used(const Loader *loader)
{
    const ImageFile *executable = loader->inputs->executable;
    if (!executable || loader->fitted_count)
        return;
    if (!loader->raw_count && is_of_another_build(loader->attribution.profile, executable))
        diagnose(loader->diagnostics, DIAG_UNUSED_EXECUTABLE,
                 "%s is not the build that the snapshot was made from, which is shown instead; a "
                 "snapshot needs no executable",
                 executable->slices.items->path);
    if (loader->raw_count)
        diagnose(loader->diagnostics, DIAG_UNUSED_EXECUTABLE,
                 "%s is not among the programs that were recorded, which are shown instead; a "
                 "recording needs no executable",
                 executable->slices.items->path);
}

static void loader_free(Loader *loader)
{
    attribution_free(&loader->attribution);
    parent_free(&loader->parent);
}

bool load_operands(Inputs *inputs, const Operand *operands, size_t count, Profile *profile,
                   Loaded *loaded, Error *error)
{
    const InputOptions *options = inputs->options;
    Diagnostics *diagnostics = &inputs->console->diagnostics;
    CLEANUP(loader_free)
    Loader loader = {.inputs = inputs,
                     .loaded = loaded,
                     .diagnostics = diagnostics,
                     .attribution = {.profile = profile,
                                     .diagnostics = diagnostics,
                                     .finder = workspace_finder(&inputs->workspace),
                                     .options = options->binding},
                     .coarsening = {.most = MOST_TIMED_SAMPLES},
                     .error = error};
    if (!add_operands(&loader, operands, count))
        return false;
    check_executable_was_used(&loader);
    inputs->saved_count += loader.saved_count;
    FOR_EACH (open, &inputs->workspace.files)
        ARRAY_PUSH(&inputs->paths_read, (*open)->path);
    progress_show(inputs->console->progress, "Naming functions", 0, 0);
    loaded->is_merged = loader.saved_count && loader.saved_count + loader.raw_count > 1;
    if (loaded->is_merged && options->binding.omits_unused) /* They tell builds with no id apart. */
        attribution_add_unused(&loader.attribution);
    attribution_finish(&loader.attribution);
    workspace_release_code(&inputs->workspace);
    return true;
}
