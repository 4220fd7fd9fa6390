#include "formats/object/reader.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "base/search.h"
#include "base/sort.h"
#include "base/text.h"

enum { NAME_BYTES_PER_FILE_BYTE = 16, NAME_BYTES_ALWAYS_ALLOWED = 16 << 20 };

bool reader_check_count(uint64_t count, uint64_t limit, const char *what, Error *error)
{
    return count <= limit ||
           FAIL(error, "it has %" PRIu64 " %s, and the limit is %" PRIu64, count, what, limit);
}

bool reader_slice(const Image *image, uint64_t offset, uint64_t size, const char *what, Bytes *part,
                  Error *error)
{
    return bytes_slice(image->bytes, offset, size, part) ||
           FAIL(error, "cut short at offset %zu, in %s (%" PRIu64 " bytes at offset %" PRIu64 ")",
                image->bytes.size, what, size, offset);
}

NameBudget name_budget_for(const Image *image)
{
    return (NameBudget){(uint64_t)image->bytes.size * NAME_BYTES_PER_FILE_BYTE +
                        NAME_BYTES_ALWAYS_ALLOWED};
}

bool name_budget_spend(NameBudget *budget, size_t length, Error *error)
{
    if (length > budget->left)
        return FAIL(error, "its names add up to over %d times the size of the file",
                    NAME_BYTES_PER_FILE_BYTE);
    budget->left -= length;
    return true;
}

bool reader_name(const Image *image, NameBudget *budget, Bytes table, uint64_t offset,
                 const char **name, size_t *length, Error *error)
{
    size_t origin = table.data ? (size_t)(table.data - image->bytes.data) : 0;
    *name = bytes_string_at(table, offset);
    if (!*name)
        return FAIL(error, "a name lies outside the string table at offset %zu", origin);
    *length = strlen(*name);
    return name_budget_spend(budget, *length, error);
}

void reader_describe_zdebug(Image *image, Section *section)
{
    enum { LONGEST_NAME = 64 };
    if (!text_starts_with(section->name, ".zdebug"))
        return;
    section->name = arena_format(&image->arena, ".%.*s", LONGEST_NAME, section->name + 2);
    Cursor cursor = cursor_over(section->bytes, true, 8);
    if (!bytes_start_with(cursor_bytes(&cursor, 4), "ZLIB", 4))
        return;
    section->size = cursor_u64(&cursor);
    section->bytes = cursor_bytes(&cursor, cursor_left(&cursor));
    section->compression = COMPRESSION_ZLIB;
}

bool reader_lacks_code_bytes(const Image *image)
{
    bool has_code = false;
    FOR_EACH (section, &image->sections) {
        if (section->is_code && section->bytes.size)
            return false;
        has_code |= section->is_code;
    }
    return has_code;
}

/* $a, $t, $d and $x, with an optional ".suffix"; RISC-V appends the instruction set to $x. */
static bool is_mapping_symbol(const char *name)
{
    return name[1] && strchr("atdx", name[1]) &&
           (!name[2] || name[2] == '.' || text_starts_with(name, "$xrv"));
}

bool name_is_marker(const char *name)
{
    if (*name == '$')
        return is_mapping_symbol(name) || name[1] == 'L';
    if (*name == '.')
        return name[1] == 'L' || text_starts_with(name, ".annobin");
    const char *bare = name + strspn(name, "_");
    if (*bare == 'e') /* The bounds of the histogram. */
        return text_equal(bare, "etext") || text_equal(bare, "eprol");
    if (*bare == 'g')
        return text_equal(bare, "gcc2_compiled.") || text_equal(bare, "gcc_compiled.") ||
               text_starts_with(bare, "gnu_compiled");
    return !*name;
}

Symbol reader_stub(Image *image, const char *target, uint64_t address, uint64_t size)
{
    const char *name = target ? arena_format(&image->arena, "%s@plt", target) : "<plt>";
    return (Symbol){
        .name = name, .address = address, .size = size, .is_function = true, .is_stub = true};
}

void reader_add_stub(Image *image, const char *target, uint64_t address, uint64_t size)
{
    ARRAY_PUSH(&image->symbols, reader_stub(image, target, address, size));
}

/* The index of the first of the sorted `starts` at or above `address`. Symbols tend to come in
 * order, so the answer for the one before is tried first. */
static size_t first_start_from(const SymbolArray *starts, uint64_t address, size_t hint)
{
    if (hint < starts->count && starts->items[hint].address == address)
        return hint;
    return COUNT_LEADING(i, starts->count, starts->items[i].address < address);
}

static void drop_repeats(SymbolArray *starts)
{
    size_t kept = 1;
    for (size_t i = 1; i < starts->count; i++)
        if (starts->items[i].address != starts->items[kept - 1].address)
            starts->items[kept++] = starts->items[i];
    starts->count = kept;
}

void reader_add_function_starts(Image *image, SymbolArray *starts)
{
    if (!starts->count)
        return;
    ARRAY_SORT_BY(starts, address);
    drop_repeats(starts);
    /* For each start, the furthest end of the symbols that begin after the start before it. */
    AUTO_FREE uint64_t *reach = allocate(starts->count + 1, sizeof *reach);
    size_t at = 0;
    FOR_EACH (symbol, &image->symbols) {
        at = first_start_from(starts, symbol->address, at + 1);
        uint64_t end = saturating_add(symbol->address, LARGER(symbol->size, 1));
        reach[at] = LARGER(reach[at], end);
    }
    uint64_t covered = 0;
    for (size_t i = 0; i < starts->count; i++) {
        Symbol start = starts->items[i];
        covered = LARGER(covered, reach[i]);
        if (start.address < covered || !image_code_section_at(image, start.address))
            continue;
        start.is_function = true;
        ARRAY_PUSH(&image->symbols, start);
    }
}
