/* Callgrind's and Cachegrind's files: exact costs by line, and calls with their inclusive costs. */
#include "formats/named/imports.h"

#include "base/numbers.h"
#include "base/text.h"
#include "formats/named/by_name.h"
#include "formats/named/id_table.h"

enum { MOST_EVENTS = 256, MOST_POSITIONS = 3 };

typedef enum { NAMES_OF_OBJECTS, NAMES_OF_FILES, NAMES_OF_FUNCTIONS, KINDS_OF_NAMES } NameKind;

/* Texts are the profile's, and NULL where unknown. */
typedef struct {
    const char *names[KINDS_OF_NAMES];
    uint32_t entries[KINDS_OF_NAMES]; /* 1 + the index of each Name; 0 if it has no number. */
} Code;

/* A numbered name. A function's remembers what it last stood for, and an object's its module. */
typedef struct {
    const char *text, *object, *file;
    uint32_t item;
} Name;

typedef struct {
    Reading *reading;
    Profile *profile;
    IdTable numbered[KINDS_OF_NAMES]; /* Into `names`. */
    ARRAY(Name) names;

    /* From the heading of the part in hand. */
    const char *command, *event_title, *unit;
    uint64_t process_id, thread_id, part;
    bool is_by_valgrind, is_ours, is_estimate, invents_counts, lacks_totals;
    ARRAY(Clock) events;
    size_t position_count, line_position;

    uint32_t track; /* NO_INDEX until the part's first cost. */
    PairMap processes;
    uint64_t positions[MOST_POSITIONS], sum;
    Code code, callee;
    uint32_t function;
    struct {
        uint32_t function, line, location;
        const char *file;
    } latest;            /* Several cost lines in a row are mostly of one place. */
    SampleArray pending; /* Their sum so far, for each event. */
    enum { NEXT_IS_OWN, NEXT_IS_CALL, NEXT_IS_JUMP } next;
    uint64_t call_count;
} Callgrind;

static void callgrind_free(Callgrind *file)
{
    for (size_t kind = 0; kind < KINDS_OF_NAMES; kind++)
        id_table_free(&file->numbered[kind]);
    ARRAY_FREE(&file->names);
    ARRAY_FREE(&file->events);
    pair_map_free(&file->processes);
    ARRAY_FREE(&file->pending);
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static char *skip_blanks(char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

static char *after_key(char *text)
{
    while (*text >= 'a' && *text <= 'z')
        text++;
    return text;
}

/* Short decimal numbers are most of a file, and strtoull takes several times as long. */
static inline bool take_number(char **text, uint64_t *number)
{
    enum { SAFE_DIGITS = 19 };
    char *start = skip_blanks(*text), *end = start;
    uint64_t value = 0;
    for (; is_digit(*end); end++)
        value = 10 * value + (uint64_t)(*end - '0');
    if (end - start > SAFE_DIGITS || (*end == 'x' && end == start + 1 && *start == '0'))
        value = strtoull(start, &end, *end == 'x' && end == start + 1 ? 16 : 10);
    *number = value;
    *text = end;
    return end > start && (!*end || *end == ' ' || *end == '\t' || *end == ')');
}

/* "(7) name" defines a number, and "(7)" uses it. */
static bool take_name(Callgrind *file, NameKind kind, char *text, Code *code)
{
    char *rest = text + 1;
    uint64_t number = 0;
    bool is_numbered = *text == '(' && take_number(&rest, &number) && *rest == ')';
    text = is_numbered ? skip_blanks(rest + 1) : text;
    if (is_numbered && !*text) { /* Old versions do not define an object that has no name. */
        uint32_t index = id_table_get(&file->numbered[kind], number);
        code->names[kind] = index < file->names.count ? file->names.items[index].text : NULL;
        code->entries[kind] = index + 1;
        return index != NO_INDEX || kind == NAMES_OF_OBJECTS;
    }
    code->names[kind] =
        *text && !text_equal(text, "???") ? profile_text(file->profile, text) : NULL;
    if (is_numbered) {
        id_table_set(&file->numbered[kind], number, (uint32_t)file->names.count);
        ARRAY_PUSH(&file->names, (Name){.text = code->names[kind], .item = NO_INDEX});
    }
    code->entries[kind] = is_numbered ? (uint32_t)file->names.count : 0;
    return true;
}

static Name *name_in(Callgrind *file, const Code *code, NameKind kind, Name *otherwise)
{
    return code->entries[kind] ? &file->names.items[code->entries[kind] - 1] : otherwise;
}

static uint32_t function_of(Callgrind *file, const Code *code)
{
    Profile *profile = file->profile;
    const char *path = code->names[NAMES_OF_OBJECTS], *source = code->names[NAMES_OF_FILES];
    Name *object = name_in(file, code, NAMES_OF_OBJECTS, &(Name){.item = NO_INDEX});
    Name *function = name_in(file, code, NAMES_OF_FUNCTIONS, &(Name){.item = NO_INDEX});
    if (object->item == NO_INDEX)
        object->item = named_module(profile, path);
    profile->modules.items[object->item].counts_calls |= profile->counts_calls;
    if (function->item == NO_INDEX || function->object != path || function->file != source)
        *function = (Name){
            function->text, path, source,
            named_function(profile, object->item, code->names[NAMES_OF_FUNCTIONS], source, 0)};
    return function->item;
}

/* Other writers of the format measure time, which has noise. */
static Clock clock_of(const Callgrind *file, const char *name)
{
    const char *title = file->is_ours ? file->event_title : NULL;
    if (file->is_ours && text_equal(name, "Microseconds"))
        return (Clock){title ? title : METRIC_CPU, UNIT_SECONDS, SAMPLED_SOMEHOW, 1e6, 1, 0, 0};
    name = title ? title : profile_text(file->profile, name);
    bool is_by_simulator = file->is_by_valgrind || text_equal(name, "Ir") ||
                           (file->events.count && file->events.items->sampling == COUNTED_EXACTLY);
    bool is_exact = is_by_simulator && !strstr(name, "Time");
    Clock clock = event_clock(name, is_exact ? COUNTED_EXACTLY : SAMPLED_SOMEHOW);
    clock.unit = file->unit ? file->unit : name;
    return clock;
}

static bool take_events(Callgrind *file, char *text)
{
    file->events.count = 0;
    for (char *state, *name = strtok_r(text, " \t", &state); name;
         name = strtok_r(NULL, " \t", &state)) {
        Clock clock = clock_of(file, name);
        ARRAY_PUSH(&file->events, clock);
    }
    file->track = NO_INDEX;
    file->sum = 0;
    return file->events.count && file->events.count <= MOST_EVENTS;
}

static bool take_positions(Callgrind *file, char *text)
{
    file->position_count = 0;
    file->line_position = MOST_POSITIONS;
    for (char *state, *name = strtok_r(text, " \t", &state); name;
         name = strtok_r(NULL, " \t", &state), file->position_count++)
        file->line_position = text_equal(name, "line") ? file->position_count : file->line_position;
    return file->position_count && file->position_count <= MOST_POSITIONS;
}

static void take_description(Callgrind *file, const char *text)
{
    file->is_estimate |= text_starts_with(text, "Inclusive cost: estimated");
    file->invents_counts |= text_starts_with(text, "Calls: those that were seen");
    file->lacks_totals |=
        text_starts_with(text, "I1 cache") && !file->is_by_valgrind; /* Cachegrind. */
    if (file->is_ours && text_starts_with(text, "Unit: "))
        file->unit = profile_text(file->profile, text + strlen("Unit: "));
    notice_mismatch_mark(file->reading, text);
}

/* Cachegrind ends with "summary". Callgrind starts with one, which may be more, and ends with
 * "totals". */
static bool take_totals(Callgrind *file, const char *key, char *text, Error *error)
{
    uint64_t total;
    bool is_final = text_equal(key, "totals");
    file->lacks_totals &= !is_final && (file->is_by_valgrind || file->track == NO_INDEX);
    return !is_final || !take_number(&text, &total) || total == file->sum ||
           FAIL(error,
                "its costs do not add up to the totals in line %zu, as if lines were lost or "
                "changed",
                file->reading->stream->line_number);
}

static bool take_heading(Callgrind *file, const char *key, char *text)
{
    if (text_equal(key, "events")) {
        file->lacks_totals |= file->is_by_valgrind;
        return take_events(file, text);
    }
    if (text_equal(key, "positions"))
        return take_positions(file, text);
    if (text_equal(key, "pid") || text_equal(key, "thread"))
        return take_number(&text, *key == 'p' ? &file->process_id : &file->thread_id);
    if (text_equal(key, "part"))
        return take_number(&text, &file->part);
    if (text_equal(key, "creator")) {
        file->is_by_valgrind = text_starts_with(text, "callgrind-");
        file->is_ours = text_starts_with(text, "anyprof");
    } else if (text_equal(key, "cmd")) {
        text[strcspn(text, " ")] = '\0';
        file->command = profile_text(file->profile, path_base(text));
    } else if (text_equal(key, "desc")) {
        take_description(file, text);
    } else if (text_equal(key, "event") && strstr(text, " : ") &&
               !strstr(text, "Time in microseconds")) {
        file->event_title = profile_text(file->profile, strstr(text, " : ") + 3);
    }
    return true;
}

static bool take_assignment(Callgrind *file, const char *key, char *text)
{
    static const struct {
        const char *key;
        NameKind kind;
        bool is_of_callee;
    } keys[] = {{"fn", NAMES_OF_FUNCTIONS, false}, {"fl", NAMES_OF_FILES, false},
                {"fi", NAMES_OF_FILES, false},     {"fe", NAMES_OF_FILES, false},
                {"ob", NAMES_OF_OBJECTS, false},   {"cfn", NAMES_OF_FUNCTIONS, true},
                {"cfi", NAMES_OF_FILES, true},     {"cfl", NAMES_OF_FILES, true},
                {"cob", NAMES_OF_OBJECTS, true}};
    for (size_t i = 0; i < LENGTH_OF(keys); i++) {
        if (*key != *keys[i].key || key[1] != keys[i].key[1] || !text_equal(key, keys[i].key))
            continue;
        NameKind kind = keys[i].kind;
        if (!take_name(file, kind, text, &file->callee))
            return false;
        if (!keys[i].is_of_callee) {
            file->code.names[kind] = file->callee.names[kind];
            file->code.entries[kind] = file->callee.entries[kind];
        }
        if (i == 0)
            file->function = function_of(file, &file->code);
        return true;
    }
    if (text_equal(key, "calls")) {
        file->next = NEXT_IS_CALL;
        return take_number(&text, &file->call_count);
    }
    if (text_equal(key, "jfi") || text_equal(key, "jfn"))
        return take_name(file, key[2] == 'i' ? NAMES_OF_FILES : NAMES_OF_FUNCTIONS, text,
                         &(Code){0});
    file->next = text_equal(key, "jump") || text_equal(key, "jcnd") ? NEXT_IS_JUMP : file->next;
    return true;
}

static void add_pending(Callgrind *file)
{
    FOR_EACH (sample, &file->pending) {
        if (sample->weight)
            profile_add_sample(file->profile, *sample);
        sample->weight = 0;
    }
}

static void start_part(Callgrind *file)
{
    Profile *profile = file->profile;
    add_pending(file);
    uint32_t *process = pair_map_slot(&file->processes, file->process_id, 0);
    if (*process == NO_INDEX)
        *process =
            profile_add_process(profile, (Process){.command = file->command,
                                                   .id = (uint32_t)file->process_id,
                                                   .piece = file->part << 24 | file->thread_id});
    file->track = profile_track(
        profile, (Track){.process = *process, .is_thread = file->thread_id, .id = file->thread_id});
    file->pending.count = 0;
    FOR_EACH (event, &file->events)
        ARRAY_PUSH(&file->pending,
                   (Sample){NO_INDEX, NO_INDEX, file->track,
                            profile_clock(profile, *process, *event), NO_TIME, 0, 0});
}

static bool take_position(char **text, uint64_t *position)
{
    char *at = skip_blanks(*text), sign = *at;
    uint64_t number = 0;
    *text = at + (sign == '*' || sign == '+' || sign == '-');
    if (sign != '*' && !take_number(text, &number))
        return false;
    *position = sign == '-' ? *position - number : is_digit(sign) ? number : *position + number;
    return true;
}

static uint32_t add_call(Callgrind *file, uint32_t site)
{
    Profile *profile = file->profile;
    uint64_t count = file->invents_counts && file->call_count == 1 ? 0 : file->call_count;
    profile->counts_calls |= count > 0;
    uint32_t call = profile_add_call(profile, (Call){site, function_of(file, &file->callee), 0});
    profile_count_call(profile, (TrackCall){call, file->track, count});
    file->callee = file->code;
    return call;
}

static uint32_t location_at(Callgrind *file, uint32_t line)
{
    const char *source = file->code.names[NAMES_OF_FILES];
    if (file->latest.function == file->function && file->latest.file == source &&
        file->latest.line == line)
        return file->latest.location;
    Function *function = &file->profile->functions.items[file->function];
    function->line = function->line || source != function->file ? function->line : line;
    file->latest.function = file->function;
    file->latest.file = source;
    file->latest.line = line;
    return file->latest.location =
               named_location(file->profile, file->function, line ? source : NULL, line);
}

static bool take_costs(Callgrind *file, char *text)
{
    Profile *profile = file->profile;
    for (size_t i = 0; i < file->position_count; i++)
        if (!take_position(&text, &file->positions[i]))
            return false;
    if (!file->events.count || file->function == NO_INDEX)
        return false;
    if (file->track == NO_INDEX)
        start_part(file);
    if (profile->clocks.count > MOST_EVENTS)
        return false;
    uint32_t line =
        file->line_position < MOST_POSITIONS ? (uint32_t)file->positions[file->line_position] : 0;
    uint32_t location = location_at(file, line);
    if (location != file->pending.items->location) {
        add_pending(file);
        FOR_EACH (sample, &file->pending)
            sample->location = location;
    }
    uint32_t call = file->next == NEXT_IS_CALL ? add_call(file, location) : NO_INDEX;
    uint64_t cost;
    for (size_t i = 0; *skip_blanks(text); i++) {
        /* strtoull gives the largest number for any that is larger. */
        if (i == file->pending.count || !take_number(&text, &cost) || cost == UINT64_MAX)
            return false;
        Sample *sum = &file->pending.items[i];
        if (call == NO_INDEX)
            sum->weight = saturating_add(sum->weight, cost);
        else if (cost && !file->is_estimate)
            profile_add_call_cost(profile, (CallCost){call, file->track, sum->clock, cost});
        file->sum += i == 0 && call == NO_INDEX ? cost : 0;
    }
    file->next = NEXT_IS_OWN;
    return true;
}

static bool read_line(Callgrind *file, char *text, Error *error)
{
    size_t length = (size_t)(after_key(text) - text);
    char separator = text[length], *value = skip_blanks(text + length + (separator != 0));
    bool is_sound = false;
    if (!length) {
        is_sound = take_costs(file, text);
    } else if (separator == ':' || separator == '=') {
        text[length] = '\0';
        if (separator == ':' && (text_equal(text, "totals") || text_equal(text, "summary")))
            return take_totals(file, text, value, error);
        is_sound =
            separator == ':' ? take_heading(file, text, value) : take_assignment(file, text, value);
    }
    return is_sound || FAIL(error, "line %zu is damaged, or has more than %d events",
                            file->reading->stream->line_number, MOST_EVENTS);
}

static bool read_callgrind(Reading *reading, Error *error)
{
    Profile *profile = reading->profile;
    CLEANUP(callgrind_free)
    Callgrind file = {.reading = reading,
                      .profile = profile,
                      .position_count = 1,
                      .track = NO_INDEX,
                      .function = NO_INDEX,
                      .latest.function = NO_INDEX};
    bool is_cut = false;
    reading->stream->allows_cut = true;
    for (TextLine line; stream_line(reading->stream, &line);) {
        char *text = text_line_trimmed(&line);
        if (*text && *text != '#' && !read_line(&file, text, error) && !(is_cut = line.is_unended))
            return false;
    }
    add_pending(&file);
    if (!file.events.count)
        return FAIL(error, "it has no \"events:\" line");
    if (!profile->processes.count)
        start_part(&file);
    if (is_cut || stream_is_cut(reading->stream) || file.lacks_totals || file.next == NEXT_IS_CALL)
        warn_of_cut(reading);
    profile->lacks_stacks = true;
    profile->has_call_costs = profile->call_costs.count;
    return true;
}

static bool recognise(Bytes head)
{
    CLEANUP(stream_close) Stream stream;
    stream_over_text(&stream, head);
    for (TextLine line; stream_line(&stream, &line);) {
        char *text = text_line_trimmed(&line);
        size_t length = (size_t)(after_key(text) - text);
        if (text_equal(text, "# callgrind format"))
            return true;
        if (text_starts_with(text, "events:"))
            return memmem(head.data, head.size, "fn=", 3) ||
                   memmem(head.data, head.size, "summary:", 8);
        if (*text && *text != '#' && (!length || text[length] != ':'))
            return false;
    }
    return false;
}

const StreamFormat callgrind_format = {.description = "a Callgrind file",
                                       .standing = STANDING_OTHER,
                                       .recognise = recognise,
                                       .read = read_callgrind};
