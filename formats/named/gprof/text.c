#include "formats/named/gprof/text.h"

#include <ctype.h>
#include <math.h>

#include "base/numbers.h"
#include "base/text.h"
#include "base/text_file.h"
#include "formats/named/by_name.h"
#include "formats/named/gprof/tables.h"
#include "names/clones.h"

typedef struct {
    const GprofTables *tables;
    Profile *profile;
    char symbol_prefix;
    PairMap namesakes;   /* From a symbol and file to the number of the latest such function. */
    uint32_t *locations; /* Of each entry. */
} Builder;

static const char *name_of(const GprofTables *tables, const Entry *entry)
{
    return tables->names.strings.items[entry->name];
}

/* Mach-O and a.out put an underscore before every symbol, and AIX and 64-bit PowerPC a dot.
 * Returns the one that the report prints, or else NUL. */
static char symbol_prefix(const GprofTables *tables)
{
    if (string_set_find(&tables->names, "main") != NO_INDEX)
        return '\0';
    if (string_set_find(&tables->names, ".main") != NO_INDEX)
        return '.';
    if (string_set_find(&tables->names, "_main") != NO_INDEX)
        return '_';
    size_t with = 0, without = 0;
    FOR_EACH (entry, &tables->entries) {
        const char *name = name_of(tables, entry);
        if (text_starts_with(name, "_Z") ||
            (isalpha((unsigned char)*name) && !text_equal(name, "mcount")))
            without++;
        else
            with += *name == '_';
    }
    return tables->is_traditional && with > 4 * without ? '_' : '\0';
}

static const char *kept_span(Profile *profile, Span span)
{
    return profile_text(profile, arena_copy(&profile->arena, span.start, span.length));
}

/* Lines of one name and file make one function. Other entries are each a function of their own. */
static uint32_t add_entry(Builder *builder, const Entry *entry)
{
    Profile *profile = builder->profile;
    const char *name = name_of(builder->tables, entry);
    Position position =
        parse_position(name + (name[0] && name[0] == builder->symbol_prefix && name[1]));
    bool is_line = position.address != NO_ADDRESS;
    Function function = {
        .symbol = kept_span(profile, position.name),
        .file = position.file.length ? kept_span(profile, position.file)
                                     : profile_text(profile, entry->file),
        .line = position.line,
        .address = NO_ADDRESS,
        .is_local = entry->file != NULL,
    };
    function.is_invented =
        text_starts_with(function.symbol, "<unknown") || text_ends_with(function.symbol, "@plt");
    Location location = {
        .address = position.address, .source = NO_INDEX, .line_start = position.address};
    if (is_line) {
        location.source = profile_source(
            profile,
            (SourceLine){.file = function.file, .line = position.line, .caller = NO_INDEX});
    } else {
        uint32_t *latest = pair_map_slot(&builder->namesakes, (uintptr_t)function.symbol,
                                         (uintptr_t)function.file);
        function.namesake = *latest = *latest == NO_INDEX ? 0 : *latest + 1;
    }
    location.function = profile_function(profile, function);
    return profile_location(profile, location);
}

static uint32_t function_of(const Builder *builder, size_t entry)
{
    return builder->profile->locations.items[builder->locations[entry]].function;
}

static uint32_t unknown_caller(Profile *profile)
{
    Function caller = {.symbol = UNKNOWN_CALLER, .address = NO_ADDRESS, .is_invented = true};
    return profile_location(
        profile, (Location){NO_ADDRESS, profile_function(profile, caller), NO_INDEX, NO_ADDRESS});
}

/* A report has one process, track and clock, so each has the index 0. */
static void add_call(Profile *profile, uint32_t site, uint32_t callee, uint64_t count)
{
    profile_count_call(profile,
                       (TrackCall){profile_add_call(profile, (Call){site, callee, 0}), 0, count});
}

static void add_calls(const Builder *builder)
{
    const GprofTables *tables = builder->tables;
    Profile *profile = builder->profile;
    FOR_EACH (arc, &tables->arcs)
        add_call(profile, builder->locations[arc->caller], function_of(builder, arc->callee),
                 arc->count);
    for (size_t i = 0; i < tables->entries.count; i++) {
        const Entry *entry = &tables->entries.items[i];
        if (entry->calls > entry->calls_in_arcs)
            add_call(profile, unknown_caller(profile), function_of(builder, i),
                     entry->calls - entry->calls_in_arcs);
    }
    FOR_EACH (call, &profile->calls)
        profile->counts_calls |= call->count > 0;
    profile->modules.items[0].counts_calls = profile->counts_calls;
}

static void add_samples(const Builder *builder)
{
    Profile *profile = builder->profile;
    AUTO_FREE double *samples = gprof_tables_samples(builder->tables, profile->clocks.items->rate);
    for (size_t i = 0; i < builder->tables->entries.count; i++) {
        double ticks = round(samples[i] * TICK);
        if (ticks > 0)
            profile_add_sample(profile, (Sample){builder->locations[i], NO_INDEX, 0, 0, NO_TIME, 0,
                                                 ticks < 0x1p64 ? (uint64_t)ticks : UINT64_MAX});
    }
    profile->lacks_stacks = profile->samples.count > 0;
}

static void build_profile(Profile *profile, const GprofTables *tables, const char *name)
{
    Clock clock = cpu_clock(gprof_tables_rate(tables), TICK);
    if (tables->unit && !text_equal(tables->unit, UNIT_SECONDS))
        clock.metric = clock.unit = tables->unit;
    clock.letter = (char)(tables->unit_letter ? tables->unit_letter : 's');
    profile_clock(profile, profile_add_process(profile, (Process){.file = name}), clock);
    profile_track(profile, (Track){0});
    profile->bin_width = tables->granularity.bin_width;
    profile_module(profile, (Module){.path = UNKNOWN_PROGRAM, .is_program = true});

    AUTO_FREE uint32_t *locations = allocate_indexes(tables->entries.count);
    Builder builder = {.tables = tables,
                       .profile = profile,
                       .symbol_prefix = symbol_prefix(tables),
                       .locations = locations};
    for (size_t i = 0; i < tables->entries.count; i++)
        locations[i] = add_entry(&builder, &tables->entries.items[i]);
    pair_map_free(&builder.namesakes);
    add_samples(&builder);
    add_calls(&builder);
}

/* Each running total must follow from the one before, unless a row was lost or changed. */
static bool check_running_totals(const GprofTables *tables, Error *error)
{
    Decimal before = {0};
    FOR_EACH (row, &tables->rows) {
        Decimal total = row->figures.cumulative, self = row->figures.self;
        double slack =
            1.01 * (before.rounding + total.rounding + self.rounding) + 1e-12 * total.value;
        if (fabs(total.value - before.value - self.value) > slack)
            return FAIL(error,
                        "the running total at line %zu does not follow from the rows above it, so "
                        "rows were removed, sorted or changed; save the report again",
                        row->line_number);
        before = total;
    }
    return true;
}

/* Old versions leave the calls within a cycle out of its members' counts. */
static bool check_counts(const GprofTables *tables, Error *error)
{
    FOR_EACH (entry, &tables->entries)
        if (entry->is_printed && !entry->is_in_cycle && entry->calls_in_arcs > entry->calls)
            return FAIL(error,
                        "the callers of %s add up to more than its calls; save the report again",
                        name_of(tables, entry));
    return true;
}

/* At most what percentage of the time the rows, or else the entries, account for. */
static double percent_listed(const GprofTables *tables)
{
    double percent = 0, time = 0;
    FOR_EACH (row, &tables->rows)
        if (row->figures.percent.value > 0 || row->figures.self.value > 0)
            percent += row->figures.percent.value + row->figures.percent.rounding;
    if (percent > 0)
        return percent;
    FOR_EACH (entry, &tables->entries)
        time += entry->self.value + entry->self.rounding;
    Decimal total = tables->granularity.total;
    return total.value > 0 ? 100 * time / (total.value - total.rounding) : 100;
}

static void diagnose_gaps(const GprofTables *tables, const char *name, Diagnostics *diagnostics)
{
    const Entry *absent = NULL;
    FOR_EACH (entry, &tables->entries)
        if (!absent && entry->is_promised && !entry->is_printed)
            absent = entry;
    double percent = percent_listed(tables);
    if (percent < 99)
        diagnose(diagnostics, DIAG_INCOMPLETE_REPORT,
                 "%s: its functions make up only %.0f%% of the time, as if it was cut short or "
                 "filtered; the rest is missing here too",
                 name, percent);
    else if (tables->cut_line)
        diagnose(diagnostics, DIAG_INCOMPLETE_REPORT,
                 "%s: a table breaks off at line %zu, so functions or calls may be missing", name,
                 tables->cut_line);
    else if (absent)
        diagnose(diagnostics, DIAG_INCOMPLETE_REPORT,
                 "%s: the call graph lacks the entry for %s, as if it was cut short; calls may be "
                 "missing",
                 name, name_of(tables, absent));
    else if (!tables->entries.count)
        diagnose(diagnostics, DIAG_INCOMPLETE_REPORT, "%s: its tables are empty", name);
}

static void note_limits(const GprofTables *tables, const char *name, Diagnostics *diagnostics)
{
    if (tables->lacks_counts)
        diagnose(diagnostics, DIAG_STACKS_LOST,
                 "%s: its inclusive times came from stacks, which text does not keep, so only self "
                 "times and calls are right here; save a snapshot with --format=json instead",
                 name);
    diagnose(diagnostics, DIAG_TEXT_REPORT,
             "a text report has rounded times, and no addresses, stacks or figures per process");
    if (!tables->graph_line)
        diagnose(diagnostics, DIAG_NO_CALL_GRAPH,
                 "a flat profile does not name callers, so inclusive times are unknown");
}

static bool read_tables(GprofTables *tables, Bytes text, Error *error)
{
    return gprof_tables_scan(tables, text, error) && check_running_totals(tables, error) &&
           check_counts(tables, error) && gprof_tables_join(tables, error);
}

/* GNU gprof adds each to the function before it. */
static bool has_clones(const Profile *profile)
{
    FOR_EACH (function, &profile->functions)
        if (name_has_clone_suffix(function->symbol, CLONE_HIDDEN_BY_GNU))
            return true;
    return false;
}

static bool read_report(Reading *reading, Error *error)
{
    CLEANUP(gprof_tables_free) GprofTables tables = {0};
    CLEANUP(file_close) File file = {0};
    CLEANUP(text_file_close) TextFile text = {0};
    if (!stream_load(reading->stream, &file, error) || !text_file_open(&text, file.bytes, error) ||
        !read_tables(&tables, text.bytes, error))
        return false;
    build_profile(reading->profile, &tables, reading->path);
    if (bytes_contain(text.bytes, MISMATCH_MARK))
        notice_mismatch_mark(reading, MISMATCH_MARK);
    reading->profile->may_hide_clones = !has_clones(reading->profile);
    note_limits(&tables, reading->path, reading->diagnostics);
    diagnose_gaps(&tables, reading->path, reading->diagnostics);
    return true;
}

const StreamFormat gprof_text_format = {
    .description = "a gprof report",
    .standing = STANDING_OTHER,
    .may_start_late = true,
    .recognise = gprof_tables_present,
    .read = read_report,
};
