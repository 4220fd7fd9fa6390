/* What Edit > Deep Copy makes of a call tree in Instruments: columns between tabs, and names that
 * are indented by one space a level. Each cell is rounded, and has its own unit. */
#include <ctype.h>
#include <math.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/named/apple/apple.h"
#include "formats/named/apple/frames.h"
#include "formats/named/apple/scan.h"

enum { MOST_COLUMNS = 16 };

typedef struct {
    const char *name;
    double size; /* In nanoseconds or cycles. */
    bool is_time;
} Unit;

static const Unit units[] = {
    {"ns", 1, true},      {"us", 1e3, true},   {"\xc2\xb5s", 1e3, true}, {"\xce\xbcs", 1e3, true},
    {"ms", 1e6, true},    {"s", 1e9, true},    {"min", 60e9, true},      {"h", 3600e9, true},
    {"cycles", 1, false}, {"cycle", 1, false}, {"Kc", 1e3, false},       {"Mc", 1e6, false},
    {"Gc", 1e9, false},   {"Tc", 1e12, false}};

typedef struct {
    double value;
    double precision; /* What one of its last digit is worth. */
} Amount;

/* A row whose callees may still follow. */
typedef struct {
    size_t indent, line_number;
    Amount unexplained; /* Its weight, less its self weight and its callees' weights so far. */
    uint32_t stack;     /* Of its callees. */
    Track track;
    bool is_frame; /* Not a process or a thread. */
} Level;

typedef struct {
    Reading *reading;
    size_t self_column, name_column;
    const Unit *bare_unit; /* For self weights without one; NULL if the heading gives none. */
    const Unit *first_unit;
    Binary binary;
    uint32_t unnamed_process;
    ARRAY(Level) levels;
    size_t first_short_line; /* Of a row whose callees are not all there; 0 if there is none. */
} Copy;

static size_t split_cells(char *line, char **cells)
{
    size_t count = 0;
    do {
        cells[count++] = line;
        line = strchr(line, '\t');
        if (line)
            *line++ = '\0';
    } while (line && count < MOST_COLUMNS);
    return count;
}

/* Instruments pads with the no-break and figure spaces of the user's region. */
static char *after_spaces(char *at)
{
    while (take_text(&at, " ") || take_text(&at, "\xc2\xa0") || take_text(&at, "\xe2\x80\xaf") ||
           take_text(&at, "\xe2\x80\x87"))
        ;
    return at;
}

static const Unit *take_unit(char **at)
{
    for (size_t i = 0; i < LENGTH_OF(units); i++) {
        char *end = *at;
        if (take_text(&end, units[i].name) && !isalpha((uint8_t)*end)) {
            *at = end;
            return &units[i];
        }
    }
    return NULL;
}

/* Either mark may start the decimals, of which Instruments prints at most two. So a mark before
 * three digits groups thousands. */
static bool take_number(char **at, Amount *amount)
{
    static const char digits[] = "0123456789";
    *amount = (Amount){0, 1};
    char *next = *at;
    for (bool is_fraction = false;; next++) {
        for (; isdigit((uint8_t)*next); next++) {
            amount->value = amount->value * 10 + (*next - '0');
            amount->precision /= is_fraction ? 10 : 1;
        }
        if (next == *at || is_fraction || (*next != '.' && *next != ','))
            break;
        is_fraction = strspn(next + 1, digits) != 3 || amount->value == 0;
    }
    amount->value *= amount->precision;
    bool has_digits = next > *at;
    *at = next;
    return has_digits;
}

static bool read_amount(Copy *copy, char *cell, const Unit *bare_unit, Amount *amount, Error *error)
{
    const double largest = 1e18;
    char *at = after_spaces(cell);
    *amount = (Amount){0};
    if (*at == '-' && !isdigit((uint8_t)at[1]))
        return true;
    bool is_number = take_number(&at, amount);
    at = after_spaces(at);
    const Unit *unit = *at ? take_unit(&at) : bare_unit;
    if (is_number && amount->value == 0) { /* Its unit is arbitrary. */
        amount->precision = 0;
        return true;
    }
    CLEANUP(arena_free) Arena scratch = {0};
    if (!is_number || !unit || !(amount->value * unit->size < largest))
        return FAIL(error, "\"%.40s\" is not a time or a number of cycles",
                    text_printable(&scratch, cell));
    copy->first_unit = copy->first_unit ? copy->first_unit : unit;
    amount->value *= unit->size;
    amount->precision *= unit->size;
    return unit->is_time == copy->first_unit->is_time ||
           FAIL(error, "times and cycles are mixed, so the copy is damaged");
}

static bool read_heading(Copy *copy, char *line, Error *error)
{
    char *cells[MOST_COLUMNS];
    size_t count = split_cells(line, cells);
    if (strstr(cells[0], "Bytes"))
        return FAIL(error, "it is of Allocations, which has no times; copy the call tree of Time "
                           "Profiler or CPU Profiler");
    char *unit = NULL;
    copy->self_column = copy->name_column = 0; /* Copies that were pasted together may differ. */
    for (size_t i = count; i-- > 1;) {
        if (text_starts_with(after_blanks(cells[i]), "Self")) {
            copy->self_column = i;
            unit = strchr(cells[i], '(');
        }
        if (text_starts_with(after_blanks(cells[i]), "Symbol Name"))
            copy->name_column = i;
    }
    if (!copy->self_column || copy->name_column < copy->self_column)
        return FAIL(error, "no Self Weight column comes before Symbol Name; show that column in "
                           "Instruments, and copy again");
    copy->bare_unit = unit && take_text(&unit, "(") ? take_unit(&unit) : NULL;
    return true;
}

/* Takes "NAME (123)" apart. */
static bool names_process(char *name, uint32_t *id)
{
    char *open = last_occurrence(name, " ("), *at = open ? open + strlen(" (") : NULL;
    uint64_t number;
    if (!at || !take_integer(&at, &number) || !text_equal(at, ")") || number > UINT32_MAX)
        return false;
    *open = '\0';
    *id = (uint32_t)number;
    return true;
}

/* Takes "NAME  0x1f3" or "NAME (0x1f3)" apart. */
static bool names_thread(char *name, uint64_t *id)
{
    char *space = strrchr(name, ' '), *at = space ? space + 1 + (space[1] == '(') : NULL;
    uint64_t number;
    if (!at || !take_address(&at, &number) || !text_equal(at, space[1] == '(' ? ")" : ""))
        return false;
    *space = '\0';
    *id = number;
    return true;
}

/* Returns whether the row is a process or a thread, as the outermost rows may be. */
static bool enter_track(Copy *copy, char *name, Track *track)
{
    Profile *profile = copy->reading->profile;
    Process process = {0};
    if (!copy->levels.count && names_process(name, &process.id)) {
        process.command = profile_text(profile, name);
        *track = (Track){.process = profile_add_process(profile, process)};
        return true;
    }
    if (!copy->levels.count) {
        if (copy->unnamed_process == NO_INDEX)
            copy->unnamed_process = profile_add_process(profile, process);
        *track = (Track){.process = copy->unnamed_process};
    }
    if (track->is_thread || !names_thread(name, &track->id))
        return false;
    track->is_thread = true;
    track->name = profile_text(profile, trimmed(name));
    return true;
}

static bool explain(Level *level, Amount part, Error *error)
{
    level->unexplained.value -= part.value;
    level->unexplained.precision += part.precision;
    return level->unexplained.value >= -level->unexplained.precision ||
           FAIL(error,
                "the row on line %zu weighs less than itself and its callees, as in an inverted "
                "tree; turn off Invert Call Tree and Top Functions, and copy again",
                level->line_number);
}

static void close_levels(Copy *copy, size_t indent)
{
    for (; copy->levels.count && ARRAY_LAST(&copy->levels)->indent >= indent;
         copy->levels.count--) {
        const Level *level = ARRAY_LAST(&copy->levels);
        if (!copy->first_short_line && level->unexplained.value > level->unexplained.precision)
            copy->first_short_line = level->line_number;
    }
}

static uint32_t locate(Copy *copy, const Level *level, char *name)
{
    NamedFrame frame = {.name = real_name(name)};
    if (!level->is_frame)
        return invented_location(copy->reading, &copy->binary, "<no stack>");
    if (!frame.name)
        take_address(&name, &frame.address);
    return frame_location(copy->reading, &copy->binary, frame);
}

static uint32_t add_clock(const Copy *copy, uint32_t process)
{
    Clock time = {METRIC_CPU, UNIT_SECONDS, SAMPLED_SOMEHOW, 1e9, .tick = 1};
    Clock cycles = {"cycles", "cycles", SAMPLED_SOMEHOW, 1, .tick = 1};
    return profile_clock(copy->reading->profile, process,
                         copy->first_unit && copy->first_unit->is_time ? time : cycles);
}

static void add_row(Copy *copy, const Level *caller, Level level, char *name, double self)
{
    Profile *profile = copy->reading->profile;
    Level outer = caller ? *caller : (Level){.stack = NO_INDEX};
    level.track = outer.track;
    level.is_frame = outer.is_frame || !enter_track(copy, name, &level.track);
    uint32_t location = level.is_frame || self > 0 ? locate(copy, &level, name) : NO_INDEX;
    level.stack =
        level.is_frame ? profile_stack(profile, (Stack){location, outer.stack}) : NO_INDEX;
    if (self > 0)
        profile_add_sample(profile, (Sample){.location = location,
                                             .stack = outer.stack,
                                             .track = profile_track(profile, level.track),
                                             .clock = add_clock(copy, level.track.process),
                                             .time = NO_TIME,
                                             .weight = (uint64_t)llround(self)});
    ARRAY_PUSH(&copy->levels, level);
}

static bool read_row(Copy *copy, char *line, Error *error)
{
    char *cells[MOST_COLUMNS];
    if (split_cells(line, cells) <= copy->name_column || !*after_blanks(cells[copy->name_column]))
        return FAIL(error, "the row has no name; the copy is cut short, or its tabs were lost");
    char *name = cells[copy->name_column];
    Level level = {.indent = strspn(name, " "), .line_number = copy->reading->stream->line_number};
    Amount self;
    if (!read_amount(copy, cells[0], NULL, &level.unexplained, error) ||
        !read_amount(copy, cells[copy->self_column], copy->bare_unit, &self, error))
        return false;
    close_levels(copy, level.indent);
    Level *caller = copy->levels.count ? ARRAY_LAST(&copy->levels) : NULL;
    if (copy->levels.count >= DEEPEST_STACK)
        return FAIL(error, "a stack is deeper than the limit of %d frames", DEEPEST_STACK);
    if (caller && level.indent != caller->indent + 1)
        return FAIL(error, "the indentation fits no caller above it, so the copy was edited");
    if ((caller && !explain(caller, level.unexplained, error)) || !explain(&level, self, error))
        return false;
    add_row(copy, caller, level, trimmed(name), self.value);
    return true;
}

static bool finish_copy(Copy *copy, Error *error)
{
    Reading *reading = copy->reading;
    close_levels(copy, 0);
    if (!reading->profile->samples.count)
        return FAIL(error, "no row has a self weight; select the outermost row in Instruments, and "
                           "use Edit > Deep Copy rather than Copy");
    if (copy->first_short_line)
        diagnose(reading->diagnostics, DIAG_INCOMPLETE_REPORT,
                 "%s: the row on line %zu weighs more than itself and its callees, so the copy was "
                 "cut short or filtered, and times are too low",
                 reading->path, copy->first_short_line);
    diagnose(reading->diagnostics, DIAG_TEXT_REPORT,
             "the figures are sums of the rounded self weights in a copy from Instruments");
    reading->profile->has_stacks = true;
    return true;
}

static void copy_free(Copy *copy)
{
    ARRAY_FREE(&copy->levels);
}

static bool is_heading(const char *line, size_t length)
{
    static const char name[] = "\tSymbol Name";
    return memmem(line, length, name, strlen(name)) != NULL;
}

static bool read_copy(Reading *reading, Error *error)
{
    CLEANUP(copy_free)
    Copy copy = {.reading = reading,
                 .binary = {.path = UNKNOWN_PROGRAM, .is_program = true},
                 .unnamed_process = NO_INDEX};
    for (TextLine line; stream_line(reading->stream, &line);) {
        bool is_read = true;
        if (is_heading(line.text, line.length))
            is_read = read_heading(&copy, line.text, error);
        else if (copy.name_column && *after_blanks(line.text))
            is_read = read_row(&copy, line.text, error);
        if (!is_read)
            return FAIL_WITHIN(error, "line %zu", reading->stream->line_number);
    }
    return finish_copy(&copy, error);
}

static bool recognise(Bytes head)
{
    enum { LATEST_HEADING = 512 };
    size_t length = strnlen((const char *)head.data, SMALLER(head.size, (size_t)LATEST_HEADING));
    return is_heading((const char *)head.data, length);
}

const StreamFormat deep_copy_format = {"a deep copy from Instruments", STANDING_OTHER, false,
                                       recognise, read_copy};
