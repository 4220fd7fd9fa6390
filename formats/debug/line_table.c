#include "formats/debug/line_table.h"

#include <ctype.h>

#include "base/numbers.h"
#include "base/search.h"
#include "base/text.h"

static uint64_t last_address(const LineTable *table)
{
    return ARRAY_LAST(&table->sequences)->address + ARRAY_LAST(&table->rows)->offset;
}

static bool continues_sequence(const LineTable *table, uint64_t address)
{
    return address >= last_address(table) &&
           address - ARRAY_LAST(&table->sequences)->address <= UINT32_MAX;
}

void line_table_add(LineTable *table, uint64_t address, uint32_t file, uint32_t line)
{
    if (table->is_open && !continues_sequence(table, address))
        line_table_end_sequence(table, last_address(table));
    if (!table->is_open) {
        ARRAY_PUSH(&table->sequences, (LineSequence){address, table->rows.count, 0});
        table->is_open = true;
    } else if (address == last_address(table)) {
        table->rows.count--;
    }
    const LineSequence *sequence = ARRAY_LAST(&table->sequences);
    if (table->rows.count > sequence->first_row && ARRAY_LAST(&table->rows)->file == file &&
        ARRAY_LAST(&table->rows)->line == line)
        return;
    ARRAY_PUSH(&table->rows, (LineRow){(uint32_t)(address - sequence->address), file, line});
}

void line_table_end_sequence(LineTable *table, uint64_t address)
{
    if (!table->is_open)
        return;
    LineSequence *sequence = ARRAY_LAST(&table->sequences);
    sequence->row_count = table->rows.count - sequence->first_row;
    range_map_add(&table->by_address, sequence->address, address,
                  (uint32_t)(table->sequences.count - 1));
    table->is_open = false;
}

void line_table_finish(LineTable *table)
{
    range_map_finish(&table->by_address, FIRST_ADDED_WINS);
    if (!table->rows.count)
        return;
    table->rows.capacity = table->rows.count;
    table->rows.items = reallocate(table->rows.items, table->rows.count, sizeof(LineRow));
}

const LineRow *line_table_find(const LineTable *table, uint64_t address, uint64_t *end)
{
    uint32_t index = range_map_find(&table->by_address, address, end);
    if (index == NO_INDEX)
        return NULL;
    const LineSequence *sequence = &table->sequences.items[index];
    const LineRow *rows = &table->rows.items[sequence->first_row];
    uint64_t offset = address - sequence->address;
    size_t next = 1 + COUNT_LEADING(i, sequence->row_count - 1, rows[i + 1].offset <= offset);
    if (next < sequence->row_count)
        *end = SMALLER(*end, sequence->address + rows[next].offset);
    return &rows[next - 1];
}

void line_table_free(LineTable *table)
{
    ARRAY_FREE(&table->rows);
    ARRAY_FREE(&table->sequences);
    ARRAY_FREE(&table->by_address);
}

bool recorded_path_is_absolute(const char *path)
{
    if (isalpha((unsigned char)path[0]) && path[1] == ':')
        return path[2] == '/' || path[2] == '\\';
    return path[0] == '/' || text_starts_with(path, "\\\\");
}

const char *recorded_path_join(Arena *arena, const char *folder, const char *name)
{
    if (!folder || !*folder || recorded_path_is_absolute(name))
        return name;
    return path_join(arena, folder, name);
}
