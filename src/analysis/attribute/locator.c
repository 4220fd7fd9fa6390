#include "analysis/attribute/locator.h"

#include "analysis/fit/fit.h"
#include "base/text.h"

static Image *named_slice(const Locator *locator, const Mapping *mapping)
{
    ImageFile *file = locator->executable;
    if (!file)
        return NULL;
    if (!mapping->build_id.size)
        return mapping->is_program && file->slices.count == 1 ? file->slices.items : NULL;
    FOR_EACH (image, &file->slices)
        if (bytes_equal(image->build_id, mapping->build_id))
            return image;
    return NULL;
}

/* A report censors the folder that an app was in, but keeps the paths of the libraries inside. */
static const char *path_in_named_app(const Image *program, const char *path, Arena *arena)
{
    static const char bundle[] = ".app/";
    const char *root_end = program ? strstr(program->path, bundle) : NULL;
    const char *inside = strstr(path, bundle);
    if (!root_end || !inside)
        return NULL;
    return arena_format(arena, "%.*s%s", (int)(root_end - program->path), program->path, inside);
}

static Image *search(const Locator *locator, Mapping mapping)
{
    const ModuleFinder *finder = &locator->finder;
    const Image *program = locator->executable ? locator->executable->slices.items : NULL;
    CLEANUP(arena_free) Arena scratch = {0};
    const char *paths[] = {mapping.path, path_in_named_app(program, mapping.path, &scratch)};
    Image *image = NULL;
    for (size_t i = 0; !image && i < LENGTH_OF(paths) && paths[i]; i++) {
        Error ignored;
        mapping.path = paths[i];
        image = finder->find(finder->context,
                             &(ModuleQuery){&mapping, &(Target){0}, program, NULL, NULL}, &ignored);
    }
    return image;
}

static Binding *bind(Locator *locator, Image *image, const Mapping *mapping)
{
    FOR_EACH (known, &locator->bindings)
        if ((*known)->image == image)
            return *known;
    CLEANUP(arena_free) Arena scratch = {0};
    Bytes id = image->build_id;
    Module module = {.path = image->path,
                     .format = image->format,
                     .arch = image->arch,
                     .build_id = id.size ? text_hex(&scratch, id.data, id.size) : NULL,
                     .is_program = mapping->is_program || image->kind == IMAGE_EXECUTABLE,
                     .is_profiler = mapping->is_profiler};
    Binding *binding = binding_create(locator->profile, locator->options, image, module);
    ARRAY_PUSH(&locator->bindings, binding);
    return binding;
}

static uint32_t open_code(void *context, const Mapping *mapping, uint32_t *module)
{
    Locator *locator = context;
    Image *image = named_slice(locator, mapping);
    locator->was_asked = true;
    locator->used_executable |= image != NULL;
    if (!image && mapping->build_id.size)
        image = search(locator, *mapping);
    if (!image)
        return NO_INDEX;
    OpenedCode opened = {bind(locator, image, mapping), mapping_offset(mapping, image)};
    ARRAY_PUSH(&locator->opened, opened);
    *module = opened.binding->module;
    return (uint32_t)locator->opened.count - 1;
}

static uint32_t locate(void *context, uint32_t index, uint64_t address, bool has_name)
{
    const OpenedCode *opened = &((Locator *)context)->opened.items[index];
    const Image *image = opened->binding->image;
    address = link_address(image, address, opened->offset);
    Extent region = binding_region(opened->binding, address);
    if (has_name && (region.symbol == NO_INDEX || !image->symbols.items[region.symbol].name))
        return NO_INDEX;
    return binding_location(opened->binding, region, address, NULL);
}

CodeLocator locator_interface(Locator *locator)
{
    return (CodeLocator){open_code, locate, locator};
}

void locator_finish(Locator *locator)
{
    FOR_EACH (binding, &locator->bindings)
        binding_finish(*binding);
}

void locator_free(Locator *locator)
{
    FOR_EACH (binding, &locator->bindings)
        binding_destroy(*binding);
    ARRAY_FREE(&locator->bindings);
    ARRAY_FREE(&locator->opened);
}
