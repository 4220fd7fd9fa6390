/* names_write. */
#include "arch/calls.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/packing.h"
#include "formats/kept/layout.h"
#include "formats/kept/names.h"
#include "model/extents.h"

/* Rows are collected apart, since their count comes first. */
typedef struct {
    Output rows;
    size_t count;
} Table;

typedef struct {
    const Image *module;
    const NamesFacts *facts;
    StringSet strings;
    PairMap position_numbers;
    Table positions, runs;
    uint64_t runs_end;
    Output body;
} Writer;

static void writer_free(Writer *writer)
{
    string_set_free(&writer->strings);
    pair_map_free(&writer->position_numbers);
    output_free(&writer->positions.rows);
    output_free(&writer->runs.rows);
    output_free(&writer->body);
}

static void add_row(Table *table, const uint64_t *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put_uleb128(&table->rows, fields[i]);
    table->count++;
}

static void put_table(Output *out, Table *table)
{
    put_uleb128(out, table->count);
    put_bytes(out, table->rows.buffer, table->rows.length);
    table->count = table->rows.length = 0;
}

static uint64_t string_number(Writer *writer, const char *text)
{
    return text ? string_set_add(&writer->strings, text) + 1 : 0;
}

static uint64_t flag_if(bool holds, unsigned flag)
{
    return holds ? flag : 0;
}

static uint64_t module_flags(const Image *module, const NamesFacts *facts)
{
    return flag_if(facts->has_all_symbols, NAMES_ALL_SYMBOLS) |
           flag_if(facts->is_contested, NAMES_CONTESTED) |
           flag_if(module->target.big_endian, NAMES_BIG_ENDIAN) |
           flag_if(module->kind == IMAGE_LIBRARY, NAMES_LIBRARY) |
           flag_if(module->is_relocatable, NAMES_RELOCATABLE) |
           flag_if(module->is_stripped, NAMES_STRIPPED) |
           flag_if(module->links_profiler, NAMES_LINKS_PROFILER) |
           flag_if(module->has_start_hook, NAMES_START_HOOK) |
           flag_if(module->calls_mcount, NAMES_CALLS_MCOUNT);
}

static void write_module(Writer *writer)
{
    static const Machine machines[] = {STORED_MACHINES};
    const Image *module = writer->module;
    Output *out = &writer->body;
    size_t machine = LENGTH_OF(machines) - 1;
    while (machine && machines[machine] != module->target.machine)
        machine--;
    put_uleb128(out, module_flags(module, writer->facts));
    put_uleb128(out, string_number(writer, module->format));
    put_uleb128(out, string_number(writer, module->arch));
    put_uleb128(out, machine);
    put_uleb128(out, module->target.word_size);
    put_uleb128(out, module->build_id.size);
    put_bytes(out, module->build_id.data, module->build_id.size);
    put_uleb128(out, writer->facts->checksum);
    put_uleb128(out, writer->facts->symbol_count);
}

static void write_layout(Writer *writer)
{
    Table table = {0};
    FOR_EACH (section, &writer->module->sections)
        if (section->is_code)
            add_row(
                &table,
                (uint64_t[]){string_number(writer, section->name), section->address, section->size},
                3);
    put_table(&writer->body, &table);
    FOR_EACH (segment, &writer->module->segments)
        add_row(
            &table,
            (uint64_t[]){segment->address, segment->size, segment->file_offset, segment->file_size},
            4);
    put_table(&writer->body, &table);
    uint64_t end = 0;
    FOR_EACH (range, &writer->facts->ranges) {
        add_row(&table, (uint64_t[]){range->low - end, range->high - range->low}, 2);
        end = range->high;
    }
    put_table(&writer->body, &table);
    output_free(&table.rows);
}

static bool is_global(const Symbol *symbol)
{
    return symbol->name && !symbol->is_local && !symbol->is_stub;
}

/* Chooses the symbols of the ranges; their neighbours, which bound code that has no symbol; and the
 * global function before each, to which -a gives the time of a static one. */
static void choose_symbols(const Writer *writer, bool *is_chosen)
{
    const Image *module = writer->module;
    const Extent *extents = module->extents.items;
    size_t searched = 0;
    FOR_EACH (range, &writer->facts->ranges) {
        size_t at = image_extent_from(module, range->low);
        if (at < module->extents.count)
            is_chosen[extents[at].symbol] = true;
        if (at)
            is_chosen[extents[at - 1].symbol] = true;
        size_t before = at;
        while (before > searched && !is_global(&module->symbols.items[extents[before - 1].symbol]))
            before--;
        if (before)
            is_chosen[extents[before - 1].symbol] = true;
        searched = at;
    }
}

/* Sets where each symbol that is written ends. With its size spelt out and all that is nested in
 * it, it cannot grow over code whose own symbol is left out. */
static void measure_symbols(const Writer *writer, uint64_t *ends)
{
    const Image *module = writer->module;
    AUTO_FREE bool *is_chosen = allocate(module->symbols.count, sizeof *is_chosen);
    choose_symbols(writer, is_chosen);
    FOR_EACH (extent, &module->extents)
        ends[extent->symbol] = extent->high;
    uint64_t enclosing_end = 0;
    for (size_t i = 0; i < module->symbols.count; i++) {
        if (is_chosen[i] || writer->facts->has_all_symbols)
            enclosing_end = LARGER(enclosing_end, ends[i]);
        else if (module->symbols.items[i].address >= enclosing_end)
            ends[i] = 0;
    }
}

static bool ran_without_mcount(const Writer *writer, uint64_t address)
{
    if (!names_cover(writer->facts, address))
        return false;
    Extent region = image_region_at(writer->module, address);
    return region.symbol != NO_INDEX && symbol_lacks_mcount(writer->module, region);
}

static void write_symbols(Writer *writer)
{
    const Symbol *symbols = writer->module->symbols.items;
    size_t count = writer->module->symbols.count;
    AUTO_FREE uint64_t *ends = allocate(count, sizeof *ends);
    measure_symbols(writer, ends);
    Table table = {0};
    uint64_t previous = 0;
    for (size_t first = 0, next; first < count; first = next) {
        uint64_t address = symbols[first].address, end = 0;
        for (next = first; next < count && symbols[next].address == address; next++)
            end = LARGER(end, ends[next]);
        for (const Symbol *alias = symbols + first; end && alias < symbols + next; alias++) {
            uint64_t flags = flag_if(alias->is_local, SYMBOL_LOCAL) |
                             flag_if(alias->is_function, SYMBOL_FUNCTION) |
                             flag_if(alias->is_stub, SYMBOL_STUB) |
                             flag_if(ran_without_mcount(writer, address), SYMBOL_NO_MCOUNT);
            add_row(&table,
                    (uint64_t[]){address - previous, end - address,
                                 string_number(writer, alias->name), flags},
                    4);
            previous = address;
        }
    }
    put_table(&writer->body, &table);
    output_free(&table.rows);
}

static uint64_t position_number(Writer *writer, const LineSpan *span)
{
    uint64_t caller = 0;
    for (size_t i = span->depth; i-- > 0;) {
        const LineFrame *frame = &span->frames[i];
        uint64_t inlined = string_number(writer, frame->inlined);
        uint64_t file = string_number(writer, frame->file);
        uint32_t *known = pair_map_slot(&writer->position_numbers, inlined << 32 | file,
                                        caller << 32 | frame->line);
        if (*known == NO_INDEX) {
            add_row(&writer->positions, (uint64_t[]){inlined, file, frame->line, caller}, 4);
            *known = (uint32_t)writer->positions.count;
        }
        caller = *known;
    }
    return caller;
}

static void add_lines(Writer *writer, CodeRange range)
{
    LineSource *lines = writer->module->lines;
    LineSpan span;
    for (uint64_t at = range.low, end; at < range.high; at = end) {
        lines->find(lines, at, FIND_INLINING, &span);
        end = SMALLER(LARGER(span.end, at + 1), range.high);
        if (!span.depth)
            continue;
        add_row(&writer->runs,
                (uint64_t[]){at - writer->runs_end, end - at, position_number(writer, &span)}, 3);
        writer->runs_end = end;
    }
}

static void write_lines(Writer *writer)
{
    FOR_EACH (range, &writer->facts->ranges)
        if (writer->module->lines && image_code_section_at(writer->module, range->low))
            add_lines(writer, *range);
    put_table(&writer->body, &writer->positions);
    put_table(&writer->body, &writer->runs);
}

bool names_write(const Image *module, const NamesFacts *facts, const char *path, Error *error)
{
    CLEANUP(writer_free) Writer writer = {.module = module, .facts = facts};
    write_module(&writer);
    write_layout(&writer);
    write_symbols(&writer);
    write_lines(&writer);
    CLEANUP(output_free) Output plain = {0}, out = {0};
    put_text(&plain, NAMES_MAGIC);
    put_uleb128(&plain, NAMES_VERSION);
    put_uleb128(&plain, writer.strings.strings.count);
    FOR_EACH (text, &writer.strings.strings)
        put_bytes(&plain, *text, strlen(*text) + 1);
    put_bytes(&plain, writer.body.buffer, writer.body.length);
    if (plain.length > LARGEST_UNMAPPED)
        return FAIL(error, "cannot write %s: it would be over 1 GB", path);
    return output_to_file(&out, path, error) && put_gzip(&out, &plain, error) &&
           output_finish(&out, error);
}
