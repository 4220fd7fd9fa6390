#include "load/workspace.h"

#include <sys/stat.h>

#include "base/output.h"
#include "base/text.h"
#include "formats/object/object.h"
#include "formats/object/symbol_list.h"
#include "load/debug_files.h"
#include "load/debug_server.h"
#include "load/identity.h"
#include "load/jit_maps.h"
#include "model/extents.h"

static bool read_images(OpenFile *open, Error *error)
{
    Bytes bytes = open->file.file.bytes;
    bool is_read = object_describe(bytes) ? object_read(bytes, open->path, &open->file, error)
                                          : fail_as_foreign(bytes, error);
    if (is_read)
        return true;
    image_file_free(&open->file);
    return FAIL_WITHIN(error, "%s", open->path);
}

static OpenFile *add_file(Workspace *workspace, const char *path)
{
    OpenFile *open = allocate(1, sizeof *open);
    open->path = arena_string(&workspace->arena, path);
    ARRAY_PUSH(&workspace->files, open);
    return open;
}

static bool keep_only_arch(ImageFile *file, const char *arch, Error *error)
{
    CLEANUP(output_free) Output present = {0};
    Image *chosen = NULL;
    FOR_EACH (image, &file->slices) {
        put_format(&present, "%s%s", present.length ? ", " : "", image->arch);
        if (!chosen && text_equal(image->arch, arch))
            chosen = image;
    }
    if (!chosen)
        return FAIL(error, "has no %s slice; it has %s%s%s", arch, output_text(&present),
                    file->lost_slice ? ", and cannot use " : "",
                    file->lost_slice ? file->lost_slice : "");
    FOR_EACH (image, &file->slices)
        if (image != chosen)
            image_free(image);
    file->slices.items[0] = *chosen;
    file->slices.count = 1;
    return true;
}

static bool replace_symbols(ImageFile *file, const char *path, Error *error)
{
    CLEANUP(file_close) File list = {0};
    if (!file_open(&list, path, error))
        return false;
    FOR_EACH (image, &file->slices)
        if (!symbol_list_read(list.bytes, image, error))
            return FAIL_WITHIN(error, "%s", path);
    return true;
}

static void prepare(Workspace *workspace, OpenFile *open)
{
    FOR_EACH (image, &open->file.slices) {
        /* As in GNU gprof, listed symbols have no source. */
        if (!image->has_symbol_list)
            debug_attach(image, workspace->paths);
        image_find_extents(image);
    }
    open->is_prepared = true;
}

static Image *put_to_use(Workspace *workspace, Image *image)
{
    if (image)
        debug_report_to(image, workspace->diagnostics);
    return image;
}

ImageFile *workspace_open_executable(Workspace *workspace, Operand *operand,
                                     ExecutableOptions options, Error *error)
{
    OpenFile *open = add_file(workspace, operand->path);
    open->file.file = operand->file;
    operand->file = (File){0};
    if (!open->file.file.bytes.data && !file_open(&open->file.file, open->path, error))
        return NULL;
    if (!read_images(open, error))
        return NULL;
    if (open->file.slices.items[0].kind == IMAGE_OBJECT) {
        error_set(error, "%s: an object file that has not been linked; name the executable",
                  open->path);
        return NULL;
    }
    if (options.arch && !keep_only_arch(&open->file, options.arch, error)) {
        error_prefix(error, "%s", open->path);
        return NULL;
    }
    if (!options.arch && open->file.lost_slice)
        diagnose(workspace->diagnostics, DIAG_UNREADABLE_SLICE,
                 "%s: cannot use %s; --arch chooses another without this warning", open->path,
                 open->file.lost_slice);
    if (options.symbol_list && !replace_symbols(&open->file, options.symbol_list, error))
        return NULL;
    prepare(workspace, open);
    FOR_EACH (image, &open->file.slices)
        put_to_use(workspace, image);
    return &open->file;
}

static bool is_usable(OpenFile *open)
{
    const File *file = &open->file.file;
    open->is_overwritten |= open->identity && file->is_mapped && file_is_at(file, open->path) &&
                            identify_file(open->path) != open->identity;
    return open->file.slices.count && !open->is_overwritten;
}

static Image *slice_with_id(OpenFile *open, Bytes id)
{
    FOR_EACH (image, &open->file.slices)
        if (id.size && bytes_equal(image->build_id, id))
            return image;
    return NULL;
}

/* A path may hold one build after another while a run is recorded. Without an id it means the
 * first, and with one that is not open, whatever is there now. */
static OpenFile *find_open(const Workspace *workspace, const char *path, Bytes id)
{
    OpenFile *latest = NULL;
    FOR_EACH (known, &workspace->files) {
        if (!text_equal((*known)->path, path) || !is_usable(*known))
            continue;
        if (!id.size || slice_with_id(*known, id))
            return *known;
        latest = *known;
    }
    return latest && (!latest->identity || latest->identity == identify_file(path)) ? latest : NULL;
}

/* A file is reported under the name it was found by, but names can be made up without end. */
static OpenFile *last_of_many_names(const Workspace *workspace, const struct stat *status,
                                    uint64_t identity)
{
    enum { MOST_NAMES = 8 };
    size_t names = 0;
    FOR_EACH (known, &workspace->files)
        if ((*known)->file.slices.count && (*known)->device == status->st_dev &&
            (*known)->inode == status->st_ino && (*known)->identity == identity &&
            ++names == MOST_NAMES)
            return *known;
    return NULL;
}

/* Thousands of processes name the same libraries, so each is read once. */
static OpenFile *open_once(Workspace *workspace, const char *path, Bytes id, Error *error)
{
    OpenFile *known = find_open(workspace, path, id);
    if (known)
        return known;
    struct stat status = {0};
    uint64_t identity = identify_file(path);
    OpenFile *alias =
        stat(path, &status) == 0 ? last_of_many_names(workspace, &status, identity) : NULL;
    if (alias)
        return alias;
    File file;
    if (!file_open_regular(&file, path, error))
        return NULL;
    OpenFile *open = add_file(workspace, path);
    open->file.file = file;
    open->device = status.st_dev;
    open->inode = status.st_ino;
    open->identity = identity;
    return read_images(open, error) ? open : NULL;
}

static Image *suitable_slice(OpenFile *open, const Target *target, const Image *program)
{
    Image *best = NULL;
    target = program ? &program->target : target;
    FOR_EACH (image, &open->file.slices) {
        if ((target->word_size && image->target.word_size != target->word_size) ||
            image->target.big_endian != target->big_endian ||
            (program && image->target.machine != target->machine))
            continue;
        if (!best || (program && text_equal(image->arch, program->arch)))
            best = image;
    }
    return best;
}

static Image *open_slice(Workspace *workspace, const char *path, const Mapping *mapping,
                         const Target *target, const Image *program, Error *error)
{
    OpenFile *open = open_once(workspace, path, mapping ? mapping->build_id : (Bytes){0}, error);
    Image *image = open && mapping ? slice_with_id(open, mapping->build_id) : NULL;
    image = open && !image ? suitable_slice(open, target, program) : image;
    if (open && !image)
        error_set(error, "%s is for another architecture", path);
    if (image && mapping && mapping->build_id.size &&
        !bytes_equal(mapping->build_id, image->build_id)) {
        error_set(error, "%s is another build: the build ids differ", path);
        return NULL;
    }
    if (image && !open->is_prepared)
        prepare(workspace, open);
    return image;
}

Image *workspace_open_library(Workspace *workspace, const char *path, const Target *target,
                              const Image *program, Error *error)
{
    return put_to_use(workspace, open_slice(workspace, path, NULL, target, program, error));
}

Image *workspace_open_build(Workspace *workspace, const char *path, Bytes id, const Target *target)
{
    FOR_EACH (open, &workspace->files)
        if (id.size && (*open)->is_prepared && is_usable(*open) && slice_with_id(*open, id))
            return put_to_use(workspace, slice_with_id(*open, id));
    Image *image =
        open_slice(workspace, path, &(Mapping){.build_id = id}, target, NULL, &(Error){0});
    return image && bytes_equal(image->build_id, id) ? put_to_use(workspace, image) : NULL;
}

/* libm.so.6 and libm.so.6.0.1 are one library: a recording has the name that links resolve to. */
static bool names_agree(const char *recorded, const char *given)
{
    const char *a = path_base(recorded), *b = path_base(given);
    const char *longer = strlen(a) > strlen(b) ? a : b, *shorter = longer == a ? b : a;
    const char *rest = longer + strlen(shorter);
    return text_starts_with(longer, shorter) && strspn(rest, ".0123456789") == strlen(rest) &&
           (!*rest || *rest == '.');
}

/* perf keeps each module in a folder under .build-id, as does an unpacked "perf archive". */
static StringArray perf_cache_places(const Workspace *workspace, const Mapping *mapping,
                                     const char *name, Arena *arena)
{
    StringArray places = {0};
    AUTO_ARRAY StringArray caches = {0};
    if (mapping->build_id.size < 2)
        return places;
    FOR_EACH (folder, &workspace->paths->debug_folders)
        ARRAY_PUSH(&caches, *folder);
    const char *near = workspace->profile_folder ? workspace->profile_folder : ".",
               *home = getenv("HOME");
    ARRAY_PUSH(&caches, near);
    ARRAY_PUSH(&caches, path_join(arena, near, ".debug"));
    if (home)
        ARRAY_PUSH(&caches, path_join(arena, home, ".debug"));
    const char *id = text_hex(arena, mapping->build_id.data, mapping->build_id.size);
    FOR_EACH (cache, &caches)
        ARRAY_PUSH(&places,
                   arena_format(arena, "%s/.build-id/%.2s/%s/%s", *cache, id, id + 2, name));
    return places;
}

static StringArray places_to_look(const Workspace *workspace, const Mapping *mapping,
                                  const Image *program, Arena *arena)
{
    const SearchPaths *paths = workspace->paths;
    const char *base = path_base(mapping->path);
    StringArray places = {0};
    FOR_EACH (library, &paths->libraries)
        if (names_agree(mapping->path, *library))
            ARRAY_PUSH(&places, *library);
    if (paths->sysroot)
        ARRAY_PUSH(&places, path_join(arena, paths->sysroot, mapping->path));
    /* With a sysroot, this machine's file of the same name is another unless an id proves it. */
    if (!paths->sysroot || mapping->build_id.size)
        ARRAY_PUSH(&places, mapping->path);
    if (program)
        ARRAY_PUSH(&places, path_join(arena, path_folder(arena, program->path), base));
    if (workspace->profile_folder)
        ARRAY_PUSH(&places, path_join(arena, workspace->profile_folder, base));
    AUTO_ARRAY StringArray cached =
        perf_cache_places(workspace, mapping, text_equal(base, "[vdso]") ? "vdso" : "elf", arena);
    FOR_EACH (place, &cached)
        ARRAY_PUSH(&places, *place);
    return places;
}

static Image *try_place(Workspace *workspace, const char *path, const ModuleQuery *query,
                        bool needs_proof, Error *error)
{
    Image *image =
        open_slice(workspace, path, query->mapping, query->target, query->program, error);
    if (!query->is_sought)
        return needs_proof && !query->mapping->build_id.size ? NULL : image;
    return image && query->is_sought(query->context, image, needs_proof, error) ? image : NULL;
}

static Image *find_file(Workspace *workspace, const ModuleQuery *query, Error *error)
{
    CLEANUP(arena_free) Arena scratch = {0};
    AUTO_ARRAY StringArray places =
        places_to_look(workspace, query->mapping, query->program, &scratch);
    bool has_reason = false;
    Error unheard;
    error_set(error, "it was not found");
    FOR_EACH (place, &places) {
        if (!path_is_file(*place) && !find_open(workspace, *place, query->mapping->build_id))
            continue;
        Image *image = try_place(workspace, *place, query, false, has_reason ? &unheard : error);
        if (image)
            return image;
        has_reason = true;
    }
    FOR_EACH (library, &workspace->paths->libraries) {
        Image *image = try_place(workspace, *library, query, true, &unheard);
        if (image)
            return image;
    }
    return NULL;
}

static Image *fetch_file(Workspace *workspace, const ModuleQuery *query)
{
    const Mapping *mapping = query->mapping;
    AUTO_FREE char *path = debug_server_fetch(
        (ServedFile){SERVED_EXECUTABLE, mapping->build_id, mapping->path}, workspace->diagnostics);
    Error unheard;
    Image *image = path ? try_place(workspace, path, query, false, &unheard) : NULL;
    if (image)
        image->path = arena_string(&workspace->arena, mapping->path);
    return image;
}

static Image *find_module(void *context, const ModuleQuery *query, Error *error)
{
    Workspace *workspace = context;
    const Mapping *mapping = query->mapping;
    Image *image = find_file(workspace, query, error);
    if (image && strstr(image->path, "/.build-id/")) /* There every module is called "elf". */
        image->path = arena_string(&workspace->arena, mapping->path);
    if (!image && mapping->is_kernel) {
        CLEANUP(arena_free) Arena scratch = {0};
        AUTO_ARRAY StringArray caches = perf_cache_places(workspace, mapping, "kallsyms", &scratch);
        return kernel_symbols(&workspace->kernel, mapping, query->target, &caches);
    }
    image = kept_names_or(&workspace->kept, image, workspace->profile_folder, mapping, error);
    return put_to_use(workspace, image ? image : fetch_file(workspace, query));
}

static bool find_generated(void *context, const Recording *recording, GeneratedCode *code)
{
    const Workspace *workspace = context;
    return jit_map_find(recording, workspace->profile_folder ? workspace->profile_folder : ".",
                        workspace->paths->sysroot, code);
}

ModuleFinder workspace_finder(Workspace *workspace)
{
    return (ModuleFinder){find_module, find_generated, workspace};
}

void workspace_release_code(const Workspace *workspace)
{
    FOR_EACH (open, &workspace->files)
        FOR_EACH (image, &(*open)->file.slices)
            FOR_EACH (section, &image->sections)
                if (section->is_code || text_starts_with(section->name, ".debug_"))
                    file_release(&(*open)->file.file, section->bytes);
}

void workspace_free(Workspace *workspace)
{
    FOR_EACH (open, &workspace->files) {
        image_file_free(&(*open)->file);
        free(*open);
    }
    ARRAY_FREE(&workspace->files);
    kept_names_free(&workspace->kept);
    kernel_symbols_free(&workspace->kernel);
    arena_free(&workspace->arena);
}
