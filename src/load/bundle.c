#include "load/bundle.h"

#include "base/file.h"
#include "base/text.h"
#include "base/text_file.h"
#include "config.h"

/* Where a kind of bundle keeps its property list and its program. */
typedef struct {
    const char *plist, *programs;
} Layout;

static const Layout layouts[] = {
    {"Contents/Info.plist", "Contents/MacOS"},           /* macOS */
    {"Contents/Info.plist", "Contents/Resources/DWARF"}, /* A dSYM */
    {"Info.plist", NULL},                                /* iOS */
    {"Resources/Info.plist", NULL},                      /* A framework */
};

#ifdef HAVE_LIBPLIST

#include <plist/plist.h>

/* libplist recurses for each level of nesting, which a limit on size also bounds. */
enum { MAX_PLIST_SIZE = 1 << 20, MAX_UNPACKED_SIZE = 16 << 20, MAX_DEPTH = 64 };

/* A binary list refers to its objects by number, and libplist copies an object for each reference,
 * so that a few hundred bytes can stand for terabytes. This measures a list beforehand. */
typedef struct {
    Cursor file;
    uint64_t offsets_at, budget;
    unsigned offset_size, reference_size;
} BinaryList;

static bool object_fits(BinaryList *list, uint64_t number, unsigned depth)
{
    enum { DATA = 4, SEQUENCE = 10, DICTIONARY = 13, LONG_COUNT = 15, NODE_COST = 64 };
    Cursor cursor = list->file;
    cursor_seek(&cursor, list->offsets_at + number * list->offset_size);
    cursor_seek(&cursor, cursor_unsigned(&cursor, list->offset_size));
    unsigned marker = cursor_u8(&cursor), type = marker >> 4;
    uint64_t count = marker & 15;
    if (type >= DATA && count == LONG_COUNT)
        count = cursor_unsigned(&cursor, 1u << (cursor_u8(&cursor) & 3));
    if (cursor.failed || depth > MAX_DEPTH || count > MAX_PLIST_SIZE ||
        count + NODE_COST > list->budget)
        return false;
    list->budget -= count + NODE_COST;
    uint64_t references = type == DICTIONARY ? 2 * count : type >= SEQUENCE ? count : 0;
    for (uint64_t i = 0; i < references; i++)
        if (!object_fits(list, cursor_unsigned(&cursor, list->reference_size), depth + 1))
            return false;
    return true;
}

static bool binary_list_fits(Bytes bytes)
{
    enum { SIZES_FROM_END = 26 };
    BinaryList list = {cursor_over(bytes, true, 8), .budget = MAX_UNPACKED_SIZE};
    Cursor trailer = list.file;
    cursor_seek(&trailer, (uint64_t)bytes.size - SIZES_FROM_END);
    list.offset_size = cursor_u8(&trailer);
    list.reference_size = cursor_u8(&trailer);
    cursor_u64(&trailer); /* The number of objects. */
    uint64_t root = cursor_u64(&trailer);
    list.offsets_at = cursor_u64(&trailer);
    return list.offset_size - 1 < 8 && list.reference_size - 1 < 8 && object_fits(&list, root, 0);
}

/* Unlike plist_from_memory, the two parsers take the same arguments in every version. */
static plist_t parse_list(Bytes bytes, Arena *arena, Error *error)
{
    plist_t root = NULL;
    if (!bytes_start_with(bytes, "bplist", 6)) {
        const char *text = text_file_decode(arena, bytes, error);
        if (text && *text)
            plist_from_xml(text, (uint32_t)strlen(text), &root);
    } else if (binary_list_fits(bytes)) {
        plist_from_bin(arena_copy(arena, (const char *)bytes.data, bytes.size),
                       (uint32_t)bytes.size, &root);
    } else {
        error_set(error, "is damaged, or passes the limit of %d levels or of %d MiB unpacked",
                  MAX_DEPTH, MAX_UNPACKED_SIZE >> 20);
        return NULL;
    }
    if (!root)
        error_set(error, "is damaged");
    return root;
}

/* Sets `declared` to any value of CFBundleExecutable. The error follows the file's name. */
static bool read_declaration(const char *path, Arena *arena, const char **declared, Error *error)
{
    CLEANUP(file_close) File file = {0};
    if (!file_open_regular(&file, path, error))
        return FAIL(error, "cannot be read");
    if (file.bytes.size > MAX_PLIST_SIZE)
        return FAIL(error, "is larger than the limit of %d MiB", MAX_PLIST_SIZE >> 20);
    plist_t root = parse_list(file.bytes, arena, error);
    if (!root)
        return false;
    plist_t item = plist_dict_get_item(root, "CFBundleExecutable");
    /* plist_get_string_val would abort on a string that holds a NUL. */
    uint64_t length = 0;
    const char *name = item ? plist_get_string_ptr(item, &length) : NULL;
    bool is_whole = !name || strlen(name) == length;
    *declared = name && *name ? arena_string(arena, name) : NULL;
    plist_free(root);
    return is_whole || FAIL(error, "is damaged");
}

#else

static bool read_declaration(UNUSED const char *path, UNUSED Arena *arena, const char **declared,
                             UNUSED Error *error)
{
    *declared = NULL;
    return true;
}

#endif

static const Layout *layout_of(const char *bundle, Arena *arena)
{
    for (size_t i = 0; i < LENGTH_OF(layouts); i++)
        if (layouts[i].programs && path_is_folder(path_join(arena, bundle, layouts[i].programs)))
            return &layouts[i];
    for (size_t i = 0; i < LENGTH_OF(layouts); i++)
        if (path_is_file(path_join(arena, bundle, layouts[i].plist)))
            return &layouts[i];
    return NULL;
}

bool path_is_bundle(const char *path)
{
    CLEANUP(arena_free) Arena arena = {0};
    return layout_of(path, &arena);
}

/* The file with the bundle's name less its extension, or NULL. */
static const char *namesake_in(const char *folder, const char *bundle, Arena *arena)
{
    AUTO_FREE char *real = realpath(bundle, NULL);
    char *name = arena_string(arena, path_base(real ? real : bundle)), *dot = strrchr(name, '.');
    if (dot)
        *dot = '\0';
    const char *path = path_join(arena, folder, name);
    return path_is_file(path) ? path : NULL;
}

static const char *only_file_in(const char *folder, Arena *arena)
{
    AUTO_ARRAY StringArray entries = {0};
    Error ignored;
    bool is_alone = folder_list(folder, arena, &entries, &ignored) && entries.count == 1 &&
                    path_is_file(entries.items[0]);
    return is_alone ? entries.items[0] : NULL;
}

bool bundle_find_executable(const char *bundle, Arena *arena, const char **executable, Error *error)
{
    const Layout *layout = layout_of(bundle, arena);
    if (!layout)
        return FAIL(error, "%s: not a bundle: it has no Info.plist or Contents/MacOS", bundle);
    const char *folder = layout->programs ? path_join(arena, bundle, layout->programs) : bundle;
    const char *plist = path_join(arena, bundle, layout->plist), *name = NULL;
    *executable = layout->programs ? only_file_in(folder, arena) : NULL;
    Error fault;
    if (path_is_file(plist) && !read_declaration(plist, arena, &name, &fault))
        return *executable || FAIL(error, "%s: %s %s; name the executable itself", bundle,
                                   layout->plist, fault.message);
    if (name && (strchr(name, '/') || text_equal(name, "..")))
        return FAIL(error,
                    "%s: CFBundleExecutable in %s is the path \"%s\", not a file's name; name the "
                    "executable itself",
                    bundle, layout->plist, text_printable(arena, name));
    /* Xcode replaces $(EXECUTABLE_NAME) as it builds; other tools copy it as it is. */
    if (name && *name != '$') {
        *executable = path_join(arena, folder, name);
        return path_is_file(*executable) ||
               FAIL(error, "%s: %s names the executable \"%s\", which is not in %s", bundle,
                    layout->plist, text_printable(arena, name), folder);
    }
    if (!*executable)
        *executable = namesake_in(folder, bundle, arena);
    return *executable ||
           FAIL(error, "%s: cannot tell which file in %s is the bundle's executable; name it",
                bundle, folder);
}
