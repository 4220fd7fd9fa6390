#include "formats/kept/names.h"

#include <ctype.h>
#include <inttypes.h>
#include <zlib.h>

#include "base/numbers.h"
#include "base/search.h"
#include "base/text.h"

enum { LONGEST_BASE = 100, LONGEST_ID = 32 };

const char *names_file_name(Arena *arena, const char *module_path, Bytes build_id)
{
    const char *slash = strrchr(module_path, '/'), *whole = slash ? slash + 1 : module_path;
    char *base = arena_copy(arena, whole, SMALLER(strlen(whole), LONGEST_BASE));
    /* It must survive any file system and archiver, and not be hidden. */
    for (char *at = base; *at; at++)
        if (!isalnum((uint8_t)*at) && !strchr(at == base ? "_+" : "_+-.", *at))
            *at = '_';
    if (build_id.size)
        return arena_format(arena, "%s-%s" NAMES_SUFFIX, base,
                            text_hex(arena, build_id.data, SMALLER(build_id.size, LONGEST_ID)));
    uint32_t sum = (uint32_t)crc32_z(0, (const uint8_t *)module_path, strlen(module_path));
    return arena_format(arena, "%s-at-%08" PRIx32 NAMES_SUFFIX, base, sum);
}

void names_describe(const Image *module, NamesFacts *facts)
{
    facts->symbol_count = module->symbols.count;
    facts->checksum =
        module->build_id.size ? 0 : (uint32_t)crc32_z(0, module->bytes.data, module->bytes.size);
}

bool names_cover(const NamesFacts *facts, uint64_t address)
{
    size_t at = COUNT_LEADING(i, facts->ranges.count, facts->ranges.items[i].high <= address);
    return at < facts->ranges.count && facts->ranges.items[at].low <= address;
}

void names_free(Names *names)
{
    ARRAY_FREE(&names->facts.ranges);
    image_free(&names->image);
    file_close(&names->file);
    *names = (Names){0};
}
