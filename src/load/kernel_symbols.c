#include "load/kernel_symbols.h"

#include "base/text.h"
#include "formats/object/symbol_list.h"
#include "model/extents.h"

static bool is_running_kernel(Bytes build_id)
{
    CLEANUP(file_close) File notes = {0};
    return file_open(&notes, "/sys/kernel/notes", &(Error){0}) &&
           memmem(notes.bytes.data, notes.bytes.size, build_id.data, build_id.size);
}

/* A list has the addresses of one boot, and the mapping says where _text was in another. */
static bool read_list(Image *image, const char *path)
{
    CLEANUP(file_close) File list = {0};
    if (!file_open(&list, path, &(Error){0}) || !symbol_list_read(list.bytes, image, &(Error){0}))
        return false;
    uint64_t start = 0;
    FOR_EACH (symbol, &image->symbols)
        if (text_equal(symbol->name, "_text") || (!start && text_equal(symbol->name, "_stext")))
            start = symbol->address;
    ARRAY_PUSH(&image->segments, (Segment){.address = start, .size = -start});
    ARRAY_PUSH(&image->sections,
               (Section){.name = ".text", .address = start, .size = -start - 1, .is_code = true});
    image_find_extents(image);
    return true;
}

Image *kernel_symbols(KernelSymbols *kernel, const Mapping *mapping, const Target *target,
                      const StringArray *lists)
{
    Image *image = &kernel->image;
    Bytes id = mapping->build_id;
    if (!kernel->was_sought && id.size) {
        kernel->was_sought = true;
        *image =
            (Image){.format = "elf", .arch = "kernel", .target = *target, .kind = IMAGE_LIBRARY};
        image->path = arena_string(&image->arena, mapping->path);
        image->build_id = (Bytes){
            (const uint8_t *)arena_copy(&image->arena, (const char *)id.data, id.size), id.size};
        bool is_read = false;
        FOR_EACH (list, lists)
            is_read = is_read || (path_is_file(*list) && read_list(image, *list));
        if (!is_read && is_running_kernel(id))
            read_list(image, "/proc/kallsyms");
    }
    return image->extents.count && bytes_equal(image->build_id, id) ? image : NULL;
}

void kernel_symbols_free(KernelSymbols *kernel)
{
    image_free(&kernel->image);
}
