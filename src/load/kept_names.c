#include "load/kept_names.h"

#include "base/text.h"
#include "formats/debug/debug_info.h"
#include "load/debug_files.h"

static KeptModule *read_module(KeptNames *kept, const char *path, const Mapping *mapping)
{
    if (!path_is_file(path))
        return NULL;
    KeptModule *module = allocate(1, sizeof *module);
    Error error;
    if (!names_read(&module->names, path, mapping->path, &error))
        module->fault = arena_string(&kept->paths.arena, error.message);
    else if (!bytes_equal(module->names.image.build_id, mapping->build_id))
        module->fault = arena_format(&kept->paths.arena, "%s is of another build", path);
    else if (module->names.facts.is_contested)
        module->fault = "the folder has runs of several builds of it, and they have no build id";
    return module;
}

static KeptModule *module_for(KeptNames *kept, const char *folder, const Mapping *mapping)
{
    CLEANUP(arena_free) Arena scratch = {0};
    const char *path = path_join(&scratch, path_join(&scratch, folder, NAMES_FOLDER),
                                 names_file_name(&scratch, mapping->path, mapping->build_id));
    uint32_t index = string_set_add(&kept->paths, path);
    if (index == kept->modules.count)
        ARRAY_PUSH(&kept->modules, read_module(kept, path, mapping));
    return kept->modules.items[index];
}

/* One build can still be stripped, or be without its debug file on this machine. */
static bool is_as_good(KeptModule *module, const Image *found)
{
    if (module->judged == found)
        return module->is_as_good;
    const NamesFacts *then = &module->names.facts;
    NamesFacts now = {0};
    names_describe(found, &now);
    module->judged = found;
    return module->is_as_good =
               now.checksum == then->checksum && now.symbol_count >= then->symbol_count &&
               (!module->names.has_lines || debug_info_is_in(found) || debug_file_has_lines(found));
}

Image *kept_names_or(KeptNames *kept, Image *found, const char *folder, const Mapping *mapping,
                     Error *error)
{
    KeptModule *module = folder ? module_for(kept, folder, mapping) : NULL;
    if (module && module->fault && !found) {
        Error reason = *error;
        error_set(error, "%s, and %s", reason.message, module->fault);
    }
    if (!module || module->fault || (found && is_as_good(module, found)))
        return found;
    return &module->names.image;
}

void kept_names_free(KeptNames *kept)
{
    FOR_EACH (module, &kept->modules) {
        if (*module)
            names_free(&(*module)->names);
        free(*module);
    }
    ARRAY_FREE(&kept->modules);
    string_set_free(&kept->paths);
}
