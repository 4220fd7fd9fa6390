#include "formats/debug/dwarf.h"

#include "formats/debug/dwarf_unit.h"

typedef struct {
    LineSource interface;
    DwarfFile *file;
    ARRAY(Unit) units;
    RangeMap units_by_address;
} DwarfSource;

static void add_unit(DwarfSource *source, const UnitHeader *header)
{
    DwarfFile *file = source->file;
    Unit unit = {.file = file, .header = *header};
    uint32_t index = (uint32_t)source->units.count;
    unit.addresses_offset =
        die_either_value(file, header->die, DW_AT_addr_base, DW_AT_GNU_addr_base).number;
    unit.base_address = unit_address(&unit, die_value(file, header->die, DW_AT_low_pc));
    if (!unit_add_ranges(&unit, file, header->die, &source->units_by_address, index)) {
        /* DWARF 2 cannot say that a unit's code is in several pieces. */
        unit_read_lines(&unit);
        FOR_EACH (range, &unit.lines.by_address)
            range_map_add(&source->units_by_address, range->low, range->high, index);
    }
    ARRAY_PUSH(&source->units, unit);
}

static void index_units(DwarfSource *source)
{
    for (UnitHeader header; dwarf_file_next_unit(source->file, &header);) {
        Dwarf_Half tag = die_tag(source->file, header.die);
        if (tag == DW_TAG_compile_unit || tag == DW_TAG_skeleton_unit)
            add_unit(source, &header);
        else
            die_free(&header.die);
    }
    range_map_finish(&source->units_by_address, FIRST_ADDED_WINS);
}

/* Names the innermost frame, and adds one for each call that it was inlined through. */
static void add_callers(Unit *unit, uint64_t address, LineSpan *span)
{
    unit_read_scopes(unit);
    uint32_t index = range_map_find(&unit->innermost_scopes, address, &span->end);
    if (index == NO_INDEX)
        return;
    for (const Scope *scope = &unit->scopes.items[index]; scope->caller != NO_INDEX;
         scope = &unit->scopes.items[scope->caller]) {
        if (!span->depth)
            span->frames[span->depth++] = (LineFrame){0};
        if (span->depth < DEEPEST_INLINING) /* Past that, the outermost frame is kept right. */
            span->frames[span->depth++ - 1].inlined = unit_scope_name(unit, scope);
        span->frames[span->depth - 1] =
            (LineFrame){.file = unit_file_path(unit, scope->call_file), .line = scope->call_line};
    }
}

static void find(LineSource *interface, uint64_t address, LineQuery query, LineSpan *span)
{
    DwarfSource *source = (DwarfSource *)interface;
    line_span_clear(span);
    uint32_t index = range_map_find(&source->units_by_address, address, &span->end);
    if (index == NO_INDEX)
        return;
    Unit *unit = &source->units.items[index];
    const char *only_file = query == FIND_FILE ? unit_only_file(unit) : NULL;
    if (only_file) {
        span->frames[span->depth++] = (LineFrame){.file = only_file};
        return;
    }
    unit_read_lines(unit);
    const LineRow *row = line_table_find(&unit->lines, address, &span->end);
    if (row)
        span->frames[span->depth++] =
            (LineFrame){.file = unit_file_path(unit, row->file), .line = row->line};
    if (query == FIND_INLINING)
        add_callers(unit, address, span);
}

static void survey(LineSource *interface, SourceFacts *facts)
{
    FOR_EACH (unit, &((DwarfSource *)interface)->units)
        if (unit->has_read_lines)
            unit_survey(unit, facts);
}

static void close_source(LineSource *interface)
{
    DwarfSource *source = (DwarfSource *)interface;
    FOR_EACH (unit, &source->units) {
        die_free(&unit->header.die);
        dwarf_file_close(unit->split);
        ARRAY_FREE(&unit->files);
        line_table_free(&unit->lines);
        ARRAY_FREE(&unit->scopes);
        ARRAY_FREE(&unit->innermost_scopes);
    }
    ARRAY_FREE(&source->units);
    ARRAY_FREE(&source->units_by_address);
    dwarf_file_close(source->file);
    free(source);
}

bool dwarf_is_in(const Image *image)
{
    const Section *entries = image_section_named(image, ".debug_info");
    return entries && entries->bytes.size;
}

LineSource *dwarf_source_open(const Image *image, const DebugContext *context)
{
    DwarfFile *file = dwarf_file_open(image, false, context);
    if (!file)
        return NULL;
    dwarf_open_supplement(file);
    DwarfSource *source = allocate(1, sizeof *source);
    *source = (DwarfSource){.interface = {find, close_source, survey}, .file = file};
    index_units(source);
    return &source->interface;
}
