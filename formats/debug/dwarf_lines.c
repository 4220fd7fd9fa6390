/* A unit's line table, copied out of libdwarf into compact rows. */
#include "base/numbers.h"
#include "base/text.h"
#include "formats/debug/dwarf_unit.h"

/* What is needed of a line table's header. All but the version is only right for DWARF 5. */
typedef struct {
    unsigned version;
    FileRepair repair;
    Cursor tables; /* Of folders and files. */
} LineHeader;

static LineHeader read_header(const Unit *unit, uint64_t offset)
{
    Cursor cursor = dwarf_file_section(unit->file, DEBUG_LINE);
    cursor_seek(&cursor, offset);
    cursor.word_size = cursor_u32(&cursor) == UINT32_MAX ? 8 : 4;
    cursor_skip(&cursor, cursor.word_size == 8 ? 8 : 0);
    LineHeader header = {.version = cursor_u16(&cursor)};
    cursor_skip(&cursor, 2); /* The sizes of addresses and segments. */
    uint64_t length = cursor_word(&cursor);
    header.repair.program = cursor;
    cursor_skip(&header.repair.program, length);
    cursor_skip(&cursor, 5); /* From the minimum instruction length to the line range. */
    header.repair.operand_counts = cursor_bytes(&cursor, (uint8_t)(cursor_u8(&cursor) - 1));
    header.tables = cursor;
    return header;
}

/* Old releases of libdwarf allocate as many folders as a DWARF 5 table claims to have. */
static bool has_line_table(const Unit *unit, LineHeader *header)
{
    DieValue offset = die_value(unit->file, unit->header.die, DW_AT_stmt_list);
    if (!offset.kind)
        return false;
    *header = read_header(unit, offset.number);
    if (header->version >= 2 && header->version < 5)
        return true;
    Cursor tables = header->tables;
    for (unsigned fields = 2 * cursor_u8(&tables); fields; fields--)
        cursor_uleb128(&tables);
    uint64_t folders = cursor_uleb128(&tables);
    if (header->version == 5 && !tables.failed && folders <= cursor_left(&tables))
        return true;
    dwarf_file_damaged(unit->file, "a line table's header is malformed");
    return false;
}

typedef struct {
    Dwarf_Line handle;
    Dwarf_Addr address;
    Dwarf_Unsigned file, line;
    Dwarf_Bool ends_sequence;
} Row;

static bool read_row(DwarfFile *file, Dwarf_Line line, Row *row)
{
    row->handle = line;
    int result = dwarf_lineaddr(line, &row->address, &file->error);
    if (result == DW_DLV_OK)
        result = dwarf_lineno(line, &row->line, &file->error);
    if (result == DW_DLV_OK)
        result = dwarf_line_srcfileno(line, &row->file, &file->error);
    if (result == DW_DLV_OK)
        result = dwarf_lineendsequence(line, &row->ends_sequence, &file->error);
    return dwarf_file_ok(file, result);
}

static void drop_discarded_code(const Image *image, RangeMap *sequences)
{
    size_t kept = 0;
    FOR_EACH (range, sequences)
        if (code_was_kept(image, range->low, range->high))
            sequences->items[kept++] = *range;
    sequences->count = kept;
}

typedef void RowVisitor(Unit *unit, const Row *row, void *context);

static void visit_rows(Unit *unit, Dwarf_Line_Context table, FileRepair repair, RowVisitor *visit,
                       void *context)
{
    DwarfFile *file = unit->file;
    Dwarf_Line *lines;
    Dwarf_Signed count;
    if (!dwarf_file_ok(file, dwarf_srclines_from_linecontext(table, &lines, &count, &file->error)))
        return;
    Row row;
    for (Dwarf_Signed i = 0; i < count && read_row(file, lines[i], &row); i++) {
        if (next_row_is_in_first_file(&repair))
            row.file = 1;
        visit(unit, &row, context);
    }
}

/* DWARF 5 numbers files from 0 and lists the unit's folder; earlier versions do neither. */
static void read_files(Unit *unit, Dwarf_Line_Context context, bool is_dwarf5)
{
    DwarfFile *file = unit->file;
    Dwarf_Signed first, count, end;
    if (!dwarf_file_ok(file,
                       dwarf_srclines_files_indexes(context, &first, &count, &end, &file->error)))
        return;
    ARRAY_RESERVE(&unit->files, (size_t)count + 1);
    if (first)
        ARRAY_PUSH(&unit->files, (UnitFile){0});
    for (Dwarf_Signed index = first; index < first + count; index++) {
        UnitFile entry = {0};
        Dwarf_Unsigned folder;
        Dwarf_Form_Data16 *digest = NULL;
        if (!dwarf_file_ok(file, dwarf_srclines_files_data_b(context, index, &entry.name, &folder,
                                                             NULL, NULL, &digest, &file->error)))
            return;
        if (digest)
            memcpy(entry.digest.bytes, digest, sizeof entry.digest.bytes);
        if (folder || is_dwarf5)
            dwarf_file_ok(file, dwarf_srclines_include_dir_data(context, (Dwarf_Signed)folder,
                                                                &entry.folder, &file->error));
        entry.is_in_unit_folder = is_dwarf5 && !folder && entry.folder && *entry.folder;
        ARRAY_PUSH(&unit->files, entry);
    }
}

/* Lists the unit's files too, the first time. */
static void visit_table(Unit *unit, RowVisitor *visit, void *context)
{
    DwarfFile *file = unit->file;
    Dwarf_Unsigned version;
    Dwarf_Small table_count;
    Dwarf_Line_Context table;
    LineHeader header;
    if (!has_line_table(unit, &header) ||
        !dwarf_file_ok(
            file, dwarf_srclines_b(unit->header.die, &version, &table_count, &table, &file->error)))
        return;
    if (!unit->files.count)
        read_files(unit, table, version == 5);
    visit_rows(unit, table, version == 5 ? header.repair : (FileRepair){0}, visit, context);
    dwarf_srclines_dealloc_b(table);
}

static void keep_row(Unit *unit, const Row *row, UNUSED void *context)
{
    if (row->ends_sequence)
        line_table_end_sequence(&unit->lines, row->address);
    else
        line_table_add(&unit->lines, row->address, (uint32_t)SMALLER(row->file, NO_INDEX),
                       (uint32_t)row->line);
}

void unit_read_lines(Unit *unit)
{
    if (unit->has_read_lines)
        return;
    unit->has_read_lines = true;
    unit->folder = die_string(unit->file, unit->header.die, DW_AT_comp_dir);
    visit_table(unit, keep_row, NULL);
    drop_discarded_code(unit->file->image, &unit->lines.by_address);
    line_table_finish(&unit->lines);
}

static void survey_row(Unit *unit, const Row *row, void *context)
{
    Dwarf_Unsigned column;
    FileFacts *facts = unit_file_facts(unit, row->file);
    if (facts && !row->ends_sequence &&
        dwarf_file_ok(unit->file, dwarf_lineoff_b(row->handle, &column, &unit->file->error)))
        source_facts_mark(context, facts,
                          (Landmark){.kind = LANDMARK_CODE,
                                     .line = (uint32_t)row->line,
                                     .column = (uint32_t)column});
}

void unit_survey_rows(Unit *unit, SourceFacts *facts)
{
    visit_table(unit, survey_row, facts);
}

const char *unit_file_path(Unit *unit, uint32_t index)
{
    if (index >= unit->files.count || !unit->files.items[index].name)
        return NULL;
    UnitFile *entry = &unit->files.items[index];
    if (!entry->path) {
        CLEANUP(arena_free) Arena scratch = {0};
        const char *path = recorded_path_join(&scratch, entry->folder, entry->name);
        if (!entry->is_in_unit_folder)
            path = recorded_path_join(&scratch, unit->folder, path);
        entry->path = string_set_intern(&unit->file->strings, path);
    }
    return entry->path;
}

/* Takes one value of a DWARF 5 table of folders or files, and returns it if it is a string. A
 * form that such tables seldom have fails the cursor. */
static const char *take_table_value(DwarfFile *file, Cursor *tables, uint64_t form)
{
    if (form == DW_FORM_string)
        return cursor_string(tables);
    if (form == DW_FORM_line_strp)
        return bytes_string_at(dwarf_file_section(file, DEBUG_LINE_STR).bytes, cursor_word(tables));
    if (form == DW_FORM_udata)
        cursor_uleb128(tables);
    else
        cursor_skip(tables, form == DW_FORM_data16 ? 16 : UINT64_MAX);
    return NULL;
}

/* Takes such a table, and returns the base name that all its entries have, or NULL. */
static const char *take_table(DwarfFile *file, Cursor *tables)
{
    unsigned field_count = cursor_u8(tables);
    Cursor first_field = *tables;
    for (unsigned i = 0; i < 2 * field_count; i++)
        cursor_uleb128(tables);
    const char *shared = NULL;
    bool all_agree = true;
    for (uint64_t left = cursor_uleb128(tables); left && field_count && !tables->failed; left--) {
        Cursor fields = first_field;
        for (unsigned i = 0; i < field_count; i++) {
            bool is_path = cursor_uleb128(&fields) == DW_LNCT_path;
            const char *text = take_table_value(file, tables, cursor_uleb128(&fields));
            if (is_path && all_agree) {
                all_agree = text && (!shared || text_equal(shared, path_base(text)));
                shared = all_agree ? path_base(text) : NULL;
            }
        }
    }
    return tables->failed ? NULL : shared;
}

/* Not through dwarf_srcfiles, which in old releases follows a damaged folder number anywhere. */
const char *unit_only_file(Unit *unit)
{
    LineHeader header;
    if (!unit->has_sought_only_file && has_line_table(unit, &header) && header.version == 5) {
        take_table(unit->file, &header.tables);
        unit->only_file = take_table(unit->file, &header.tables);
    }
    unit->has_sought_only_file = true;
    return unit->only_file;
}
