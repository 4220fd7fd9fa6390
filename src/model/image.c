#include "model/image.h"

#include "base/numbers.h"
#include "base/text.h"

void image_notice_symbol(Image *image, const char *name, uint64_t address)
{
    static const char *const starters[] = {"monstartup", "moninit", "mcleanup", NULL};
    const char *bare = name_without_prefix(name);
    if (*bare == 'e' && address) {
        if (text_equal(bare, "etext"))
            image->text_end = address;
        else if (text_equal(bare, "eprol"))
            image->text_start = address;
    }
    image->links_profiler |= text_is_one_of(bare, starters);
    image->has_start_hook |= *bare == 'g' && address && text_equal(bare, "gmon_start__");
    image->calls_mcount |= name_is_mcount(bare);
}

bool image_uses_libraries(const Image *image)
{
    FOR_EACH (import, &image->imports)
        if (!import->is_own)
            return true;
    return false;
}

bool image_lacks_profiling_start(const Image *image)
{
    bool is_linux = image->target.system == SYSTEM_LINUX;
    if (image->is_stripped || image->has_symbol_list)
        return is_linux && image_uses_libraries(image) && !image->links_profiler;
    return !image->links_profiler || (is_linux && !image->has_start_hook);
}

const Section *image_section_named(const Image *image, const char *name)
{
    FOR_EACH (section, &image->sections)
        if (text_equal(section->name, name))
            return section;
    return NULL;
}

const Section *image_code_section_at(const Image *image, uint64_t address)
{
    const Section *text = image->main_code ? &image->sections.items[image->main_code - 1] : NULL;
    if (text && address - text->address < text->size)
        return text;
    FOR_EACH (section, &image->sections)
        if (section->is_code && address - section->address < section->size)
            return section;
    return NULL;
}

Bytes image_code_at(const Image *image, uint64_t address)
{
    const Section *section = image_code_section_at(image, address);
    Bytes code = {0};
    if (section) {
        uint64_t offset = address - section->address;
        bytes_slice(section->bytes, offset, section->bytes.size - offset, &code);
    }
    return code;
}

bool image_code_bounds(const Image *image, uint64_t *low, uint64_t *high)
{
    *low = UINT64_MAX;
    *high = 0;
    FOR_EACH (section, &image->sections) {
        if (!section->is_code || !section->size)
            continue;
        *low = SMALLER(*low, section->address);
        *high = LARGER(*high, saturating_add(section->address, section->size));
    }
    return *low < *high;
}

uint64_t image_base(const Image *image)
{
    uint64_t base = image->segments.count ? UINT64_MAX : 0;
    FOR_EACH (segment, &image->segments)
        base = SMALLER(base, segment->address);
    return base;
}

void image_free(Image *image)
{
    pair_map_free(&image->possible_calls);
    if (image->lines)
        image->lines->close(image->lines);
    ARRAY_FREE(&image->symbols);
    ARRAY_FREE(&image->extents);
    free(image->steps.firsts);
    ARRAY_FREE(&image->sections);
    ARRAY_FREE(&image->segments);
    ARRAY_FREE(&image->imports);
    ARRAY_FREE(&image->stabs);
    arena_free(&image->arena);
    *image = (Image){0};
}

void image_file_free(ImageFile *file)
{
    FOR_EACH (image, &file->slices)
        image_free(image);
    ARRAY_FREE(&file->slices);
    free(file->lost_slice);
    file->lost_slice = NULL;
    file_close(&file->file);
}

bool image_imports(const Image *image, const char *name)
{
    FOR_EACH (import, &image->imports)
        if (text_equal(import->name, name))
            return true;
    return false;
}

/* Not CreateThread, which the Windows run-time uses to take its samples. */
static bool starts_threads(const char *name)
{
    static const char *const starters[] = {"pthread_create", "thrd_create",
                                           "GOMP_parallel",  "__kmpc_fork_call",
                                           "_beginthread",   "_ZNSt6thread15_M_start_thread"};
    for (size_t i = 0; i < LENGTH_OF(starters); i++)
        if (*name == *starters[i] && text_starts_with(name, starters[i]))
            return true;
    return false;
}

bool image_starts_threads(const Image *image)
{
    FOR_EACH (import, &image->imports)
        if (starts_threads(import->name))
            return true;
    /* A static program has the function itself. */
    if (!image_uses_libraries(image))
        FOR_EACH (symbol, &image->symbols)
            if (symbol->name && starts_threads(symbol->name))
                return true;
    return false;
}
