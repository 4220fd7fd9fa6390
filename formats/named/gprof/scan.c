/* gprof_tables_scan: finds the tables among whatever else a file holds.
 *
 * Nothing marks the end of a table, and any text may follow one. So a line that is not a row is
 * taken for the end, and becomes an error if the table then turns out to go on. */
#include "formats/named/gprof/tables.h"

#include "base/numbers.h"
#include "base/output.h"
#include "base/stream.h"
#include "base/text.h"

typedef enum { IN_PROSE, IN_FLAT, IN_GRAPH, IN_INDEX } Place;

typedef struct {
    uint32_t entry;
    uint64_t count;
} Parent;

typedef struct {
    GprofTables *tables;
    Error *error;
    Stream stream;
    TextLine line;
    Place place;
    size_t prefix_words;
    size_t stray_line; /* The first line since the table's last row that is not a row, or 0. */
    bool has_index;
    bool awaits_scales;
    double scales[3]; /* Of the table's columns, as parse_scales gives them. */
    Output scratch;

    /* The call graph's entry in progress. */
    bool is_in_entry, is_past_primary;
    uint32_t primary; /* NO_INDEX for a cycle as a whole, whose lines repeat its members'. */
    ARRAY(Parent) parents;
} Scanner;

/* The length of a terminal's control sequence, such as a colour; 0 if none starts here. */
static size_t control_sequence_length(const char *text)
{
    if (text[0] != '\033' || text[1] != '[')
        return 0;
    size_t end = 2 + strspn(text + 2, "0123456789:;<=>?");
    return (unsigned char)text[end] >= '@' ? end + 1 : 0;
}

/* Blanks become spaces; trailing ones and colour codes go. */
static const char *tidy_line(const TextLine *line)
{
    char *to = line->text;
    for (const char *at = line->text, *end = at + line->length; at < end; at++) {
        size_t control = control_sequence_length(at);
        if (control) {
            at += control - 1;
            continue;
        }
        bool is_no_break_space = at[0] == '\xc2' && at[1] == '\xa0';
        at += is_no_break_space;
        *to++ = (char)(is_no_break_space || *at == '\t' || *at == '\f' ? ' ' : *at ? *at : '?');
    }
    while (to > line->text && to[-1] == ' ')
        to--;
    *to = '\0';
    return line->text;
}

bool gprof_tables_present(Bytes text)
{
    CLEANUP(stream_close) Stream stream;
    stream_over_text(&stream, text);
    /* A log may hold any byte, but an archive or a program has a NUL in its first line. */
    for (TextLine next; stream_line(&stream, &next); stream.allows_nul = true) {
        const char *line = tidy_line(&next);
        Heading heading;
        if (parse_flat_heading(line, &heading) || parse_graph_heading(line, &heading))
            return true;
    }
    return false;
}

static uint32_t add_name(Scanner *scanner, Span span)
{
    scanner->scratch.length = 0;
    put_bytes(&scanner->scratch, span.start, span.length);
    return string_set_add(&scanner->tables->names, output_text(&scanner->scratch));
}

static const char *kept_text(Scanner *scanner, Span span)
{
    uint32_t name = add_name(scanner, span);
    return scanner->tables->names.strings.items[name];
}

static bool unreadable_row(Scanner *scanner, size_t line)
{
    return FAIL(scanner->error,
                "line %zu is inside the %s but is not a row of it; mend or remove the line, or "
                "save the report again",
                line, scanner->place == IN_FLAT ? "flat profile" : "call graph");
}

static bool contradiction(Scanner *scanner)
{
    return FAIL(scanner->error,
                "line %zu contradicts an earlier line of the call graph; save the report again",
                scanner->stream.line_number);
}

static void note_stray_line(Scanner *scanner)
{
    if (!scanner->stray_line)
        scanner->stray_line = scanner->stream.line_number;
}

static Decimal in_units(Decimal printed, double scale)
{
    return scale > 0 ? (Decimal){printed.value * scale, printed.rounding * scale} : printed;
}

/* Whether the line has at least the percentage and the running total of a row. */
static bool starts_like_flat_row(const Scanner *scanner, const char *line)
{
    const GprofTables *tables = scanner->tables;
    Decimal percent, cumulative;
    double so_far = tables->rows.count ? ARRAY_LAST(&tables->rows)->figures.cumulative.value : 0;
    return take_decimal(&line, &percent) && take_decimal(&line, &cumulative) &&
           in_units(cumulative, scanner->scales[0]).value >= so_far;
}

/* A row opens with three figures, which a line of a log rarely comes close to. */
static bool is_damaged_flat_row(const char *line)
{
    int figures = 0;
    for (size_t word = 0; word < 3; word++) {
        const char *at = skip_words(line, word);
        figures += take_decimal(&at, &(Decimal){0});
    }
    return figures >= 2;
}

static bool scan_flat_line(Scanner *scanner, const char *line)
{
    GprofTables *tables = scanner->tables;
    ListedRow row = {.line_number = scanner->stream.line_number};
    if (scanner->stray_line)
        return !starts_like_flat_row(scanner, line) || unreadable_row(scanner, scanner->stray_line);
    if (scanner->line.is_unended && *line >= '0' && *line <= '9')
        tables->cut_line = scanner->stream.line_number;
    if (parse_flat_row(line, &row.figures)) {
        row.figures.cumulative = in_units(row.figures.cumulative, scanner->scales[0]);
        row.figures.self = in_units(row.figures.self, scanner->scales[1]);
        row.name = add_name(scanner, row.figures.label.name);
        ARRAY_PUSH(&tables->rows, row);
        return true;
    }
    note_stray_line(scanner);
    return scanner->line.is_unended || !is_damaged_flat_row(line) ||
           unreadable_row(scanner, scanner->stray_line);
}

/* Returns NO_INDEX if the number already stands for another name. */
static uint32_t entry_for(Scanner *scanner, const Label *label)
{
    GprofTables *tables = scanner->tables;
    uint32_t name = add_name(scanner, label->name);
    uint32_t *entry = pair_map_slot(&tables->entry_of_number, label->number, 0);
    if (*entry == NO_INDEX) {
        *entry = (uint32_t)tables->entries.count;
        ARRAY_PUSH(&tables->entries, (Entry){.name = name, .row = NO_INDEX});
    }
    return tables->entries.items[*entry].name == name ? *entry : NO_INDEX;
}

/* An arc is printed twice, unless one of its ends has no entry. */
static bool add_arc(Scanner *scanner, EntryArc arc)
{
    GprofTables *tables = scanner->tables;
    uint32_t *known = pair_map_slot(&tables->arc_of_ends, arc.caller, arc.callee);
    if (*known != NO_INDEX)
        return tables->arcs.items[*known].count == arc.count || contradiction(scanner);
    *known = (uint32_t)tables->arcs.count;
    ARRAY_PUSH(&tables->arcs, arc);
    Entry *callee = &tables->entries.items[arc.callee];
    if (arc.caller != arc.callee)
        callee->calls_in_arcs = saturating_add(callee->calls_in_arcs, arc.count);
    return true;
}

static bool add_primary(Scanner *scanner, const GraphRow *row, uint32_t index)
{
    Entry *entry = &scanner->tables->entries.items[index];
    if (entry->is_printed)
        return contradiction(scanner);
    entry->is_printed = true;
    entry->is_in_cycle = row->label.is_in_cycle;
    entry->self = in_units(row->self, scanner->scales[0]);
    entry->calls = row->count;
    scanner->primary = index;
    FOR_EACH (parent, &scanner->parents)
        if (!add_arc(scanner, (EntryArc){parent->entry, index, parent->count}))
            return false;
    /* BSD gprof does not repeat these calls as a parent and a child. */
    return !row->self_count || add_arc(scanner, (EntryArc){index, index, row->self_count});
}

static bool add_graph_row(Scanner *scanner, const GraphRow *row)
{
    bool is_child = scanner->is_past_primary;
    if (row->is_primary && is_child)
        return contradiction(scanner);
    scanner->is_past_primary |= row->is_primary;
    if (row->label.is_whole_cycle || (is_child && scanner->primary == NO_INDEX))
        return true;
    uint32_t entry = entry_for(scanner, &row->label);
    if (entry == NO_INDEX)
        return contradiction(scanner);
    if (row->is_primary)
        return add_primary(scanner, row, entry);
    scanner->tables->lacks_counts |= !row->has_count;
    if (!is_child) {
        ARRAY_PUSH(&scanner->parents, (Parent){entry, row->count});
        return true;
    }
    scanner->tables->entries.items[entry].is_promised |= row->label.is_shown && row->count;
    return add_arc(scanner, (EntryArc){scanner->primary, entry, row->count});
}

static void reset_entry(Scanner *scanner)
{
    scanner->is_in_entry = scanner->is_past_primary = false;
    scanner->primary = NO_INDEX;
    scanner->parents.count = 0;
}

static bool end_entry(Scanner *scanner)
{
    if (scanner->is_in_entry && (scanner->stray_line || !scanner->is_past_primary))
        return unreadable_row(scanner, scanner->stray_line ? scanner->stray_line
                                                           : scanner->stream.line_number);
    reset_entry(scanner);
    return true;
}

static bool scan_graph_line(Scanner *scanner, const char *line)
{
    if (text_starts_with(line, "-----") && !line[strspn(line, "-")])
        return end_entry(scanner);
    if (text_starts_with(line, "called/total"))
        return true;
    GraphRow row;
    bool is_spontaneous = text_equal(line, "<spontaneous>");
    if (!is_spontaneous && !parse_graph_row(line, &row)) {
        note_stray_line(scanner);
        return true;
    }
    if (scanner->stray_line)
        return unreadable_row(scanner, scanner->stray_line);
    scanner->is_in_entry = true;
    return is_spontaneous || add_graph_row(scanner, &row);
}

/* Takes the file from each cell of the form "[3] helper (program.c)". */
static void scan_index_line(Scanner *scanner, const char *line)
{
    GprofTables *tables = scanner->tables;
    for (const char *at = line; *at;) {
        Label label;
        if (!take_entry_number(&at, &label)) {
            at = skip_words(at, 1);
            continue;
        }
        uint32_t index = pair_map_get(&tables->entry_of_number, label.number, 0);
        if (index == NO_INDEX)
            continue;
        Entry *entry = &tables->entries.items[index];
        const char *name = tables->names.strings.items[entry->name];
        size_t length = strlen(name);
        at = skip_spaces(at);
        if (strncmp(at, name, length) != 0)
            continue;
        const char *rest = at += length;
        if (!text_starts_with(at, " (") || take_entry_number(&rest, &label))
            continue;
        const char *end = strstr(at, ") ");
        end = end ? end : at + strlen(at) - 1;
        if (*end == ')')
            entry->file = kept_text(scanner, (Span){at + 2, (size_t)(end - at - 2)});
        at = end;
    }
}

/* "0.01 seconds." */
static void scan_period(Scanner *scanner, const char *text)
{
    char number[32] = "";
    size_t length = strcspn(text, " ");
    const char *unit = skip_words(text, 1);
    memcpy(number, text, SMALLER(length, sizeof number - 1));
    char *comma = strchr(number, ',');
    if (comma)
        *comma = '.';
    if (!parse_real(number, &scanner->tables->period))
        scanner->tables->period = 0;
    if (strcspn(unit, "."))
        scanner->tables->unit = kept_text(scanner, (Span){unit, strcspn(unit, ".")});
}

/* "4 byte(s) for 0.09% of 11.26 seconds". Of two such lines, the call graph's is kept. */
static void scan_granularity(GprofTables *tables, const char *text)
{
    Granularity *granularity = &tables->granularity;
    uint64_t width;
    if (tables->graph_line || !take_count(&text, &width))
        return;
    *granularity = (Granularity){.bin_width = (double)width};
    text = skip_words(text, 2);
    if (take_decimal(&text, &granularity->percent_per_sample)) {
        text = skip_words(text, 1);
        take_decimal(&text, &granularity->total);
    }
}

static const char *text_after(const char *line, const char *phrase)
{
    const char *found = strstr(line, phrase);
    return found ? found + strlen(phrase) : NULL;
}

static void move_to(Scanner *scanner, Place place)
{
    if (scanner->is_in_entry)
        scanner->tables->cut_line =
            scanner->stray_line ? scanner->stray_line : scanner->stream.line_number;
    reset_entry(scanner);
    scanner->place = place;
    scanner->stray_line = 0;
}

static bool begin_table(Scanner *scanner, Place place, const Heading *heading)
{
    GprofTables *tables = scanner->tables;
    size_t *line = place == IN_FLAT ? &tables->flat_line : &tables->graph_line;
    if (*line)
        return FAIL(scanner->error,
                    "it holds more than one report, with %s at lines %zu and %zu; "
                    "put each in a file of its own",
                    place == IN_FLAT ? "flat profiles" : "call graphs", *line,
                    scanner->stream.line_number);
    *line = scanner->stream.line_number;
    move_to(scanner, place);
    scanner->prefix_words = heading->prefix_words;
    tables->is_traditional |= heading->is_traditional;
    scanner->awaits_scales = heading->is_in_cycles;
    memset(scanner->scales, 0, sizeof scanner->scales);
    if (heading->is_in_cycles) {
        tables->unit = "cycles";
        tables->unit_letter = 'c';
        tables->period = 1;
    } else if (place == IN_FLAT) {
        tables->unit = tables->unit ? tables->unit : kept_text(scanner, heading->unit);
        tables->unit_letter = heading->unit_letter;
        tables->per_call_scale = heading->per_call_scale;
    }
    return true;
}

static bool scan_scales(Scanner *scanner, const char *line)
{
    bool is_awaited = scanner->awaits_scales;
    scanner->awaits_scales = false;
    if (!is_awaited || !parse_scales(line, scanner->scales))
        return false;
    if (scanner->place == IN_FLAT)
        scanner->tables->per_call_scale = scanner->scales[2];
    return true;
}

static bool scan_line(Scanner *scanner, const char *line)
{
    Heading heading;
    const char *text;
    if (parse_flat_heading(line, &heading))
        return begin_table(scanner, IN_FLAT, &heading);
    if (parse_graph_heading(line, &heading))
        return begin_table(scanner, IN_GRAPH, &heading);
    if ((text = text_after(line, "Each sample counts as "))) {
        move_to(scanner, IN_PROSE);
        scan_period(scanner, text);
    } else if ((text = text_after(line, "granularity: each sample hit covers "))) {
        move_to(scanner, IN_PROSE);
        scan_granularity(scanner->tables, text);
    } else if (text_ends_with(line, "Index by function name")) {
        move_to(scanner, IN_INDEX);
        scanner->has_index = true;
    } else if (*(text = skip_words(line, scanner->prefix_words))) {
        if (scan_scales(scanner, text))
            return true;
        if (scanner->place == IN_FLAT)
            return scan_flat_line(scanner, text);
        if (scanner->place == IN_GRAPH)
            return scan_graph_line(scanner, text);
        if (scanner->place == IN_INDEX)
            scan_index_line(scanner, text);
    }
    return true;
}

static void scanner_free(Scanner *scanner)
{
    stream_close(&scanner->stream);
    output_free(&scanner->scratch);
    ARRAY_FREE(&scanner->parents);
}

bool gprof_tables_scan(GprofTables *tables, Bytes text, Error *error)
{
    CLEANUP(scanner_free) Scanner scanner = {.tables = tables, .error = error};
    stream_over_text(&scanner.stream, text);
    scanner.stream.allows_nul = true;
    while (stream_line(&scanner.stream, &scanner.line))
        if (!scan_line(&scanner, tidy_line(&scanner.line)))
            return false;
    if (!stream_check(&scanner.stream, error))
        return false;
    move_to(&scanner, IN_PROSE);
    if (tables->graph_line && tables->rows.count && !tables->entries.count && !scanner.has_index)
        tables->cut_line = tables->graph_line + 1;
    return true;
}

void gprof_tables_free(GprofTables *tables)
{
    ARRAY_FREE(&tables->rows);
    ARRAY_FREE(&tables->entries);
    ARRAY_FREE(&tables->arcs);
    string_set_free(&tables->names);
    pair_map_free(&tables->entry_of_number);
    pair_map_free(&tables->arc_of_ends);
}
