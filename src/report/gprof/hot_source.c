/* --source: the source of the hot functions, with time beside each line. */
#include "report/gprof/text.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"
#include "report/source/instructions.h"
#include "report/source/text.h"

enum { CONTEXT_LINES = 3, MOST_FUNCTIONS = 10, LEAST_PERCENT = 1, COLUMN = 9 };

typedef struct {
    const char *file; /* NULL for code with no line. */
    uint32_t line;
    double self;
    double inlined; /* In the user's own functions that this line calls, where they are inlined. */
    double called;  /* In the functions that it really calls, where stacks tell. */
} LineTime;

typedef struct {
    LineTime *items;
    size_t count;
} LineTimes;

typedef struct {
    const GprofText *text;
    Sources *sources;
    uint32_t index;
    const Function *function;
    double ticks;
    ARRAY(LineTime) lines;
    bool has_inlining, has_calls;
    Instructions code; /* Empty unless they are shown. */
} HotFunction;

static InlinedLine inlined_line_of(const ReportOptions *options)
{
    return options->has_inlined_line ? options->inlined_line : INLINED_OWN;
}

/* NULL for code with no line. */
static const SourceLine *shown_line(const Profile *profile, const Location *location,
                                    InlinedLine choice)
{
    uint32_t index = choose_inlined_line(profile, location->source, choice);
    const SourceLine *line = index == NO_INDEX ? NULL : &profile->sources.items[index];
    return line && line->file && line->line ? line : NULL;
}

static bool is_same_line(const LineTime *a, const char *file, uint32_t line)
{
    return a->line == line && !text_compare(a->file, file);
}

static void add_sample(HotFunction *hot, const Sample *sample, double ticks)
{
    const Profile *profile = hot->text->graph->profile;
    const Location *location = &profile->locations.items[sample->location];
    uint32_t shown =
        choose_inlined_line(profile, location->source, inlined_line_of(hot->text->options));
    const SourceLine *source = shown == NO_INDEX ? NULL : &profile->sources.items[shown];
    const Instruction *instruction = instructions_add(&hot->code, location->address, ticks);
    size_t first = hot->lines.count;
    LineTime own = {.self = ticks};
    if (instruction)
        own = (LineTime){instruction->file, instruction->line, .self = ticks};
    else if (source && source->line)
        own = (LineTime){source->file, source->line, .self = ticks};
    ARRAY_PUSH(&hot->lines, own);
    while (source && source->caller != NO_INDEX) {
        source = &profile->sources.items[source->caller];
        bool is_wanted = source->line && source->file && !is_system_source(source->file);
        /* A recursive function inlined into itself passes the same line again. */
        for (size_t i = first; i < hot->lines.count; i++)
            is_wanted &= !is_same_line(&hot->lines.items[i], source->file, source->line);
        if (is_wanted)
            ARRAY_PUSH(&hot->lines, (LineTime){source->file, source->line, .inlined = ticks});
        hot->has_inlining |= is_wanted;
    }
}

/* The function's own file comes first, and code with no line last. */
static int compare_lines(const void *left, const void *right, const void *own_file)
{
    const LineTime *a = left, *b = right;
    ORDER_BY(COMPARE(!a->file, !b->file));
    ORDER_BY(COMPARE(!text_compare(b->file, own_file), !text_compare(a->file, own_file)));
    ORDER_BY(text_compare(a->file, b->file));
    return COMPARE(a->line, b->line);
}

static void merge_lines(HotFunction *hot)
{
    const Function *function = hot->function;
    if (function->file && function->line)
        ARRAY_PUSH(&hot->lines, (LineTime){.file = function->file, .line = function->line});
    FOR_EACH (instruction, &hot->code)
        if (instructions_are_hot_near(&hot->code, instruction))
            ARRAY_PUSH(&hot->lines,
                       (LineTime){.file = instruction->file, .line = instruction->line});
    ARRAY_SORT(&hot->lines, compare_lines, function->file);
    size_t kept = 0;
    FOR_EACH (line, &hot->lines) {
        LineTime *last = kept ? &hot->lines.items[kept - 1] : NULL;
        if (last && is_same_line(last, line->file, line->line)) {
            last->self += line->self;
            last->inlined += line->inlined;
            last->called += line->called;
        } else {
            hot->lines.items[kept++] = *line;
        }
    }
    hot->lines.count = kept;
}

static void put_time(const Graph *graph, double ticks, Output *out)
{
    if (ticks > 0)
        put_fixed(out, graph_time(graph, ticks), COLUMN, graph->profile->metric.rate > 100 ? 3 : 2);
    else
        put_repeated(out, ' ', COLUMN);
}

static void put_figures(const HotFunction *hot, const LineTime *line, Output *out)
{
    const Graph *graph = hot->text->graph;
    put_time(graph, line ? line->self : 0, out);
    if (line && line->self > 0)
        put_format(out, " %5.1f%%", 100 * line->self / graph->total);
    else
        put_repeated(out, ' ', 7);
    if (hot->has_inlining)
        put_time(graph, line ? line->inlined : 0, out);
    if (hot->has_calls)
        put_time(graph, line ? line->called : 0, out);
}

static void put_instructions(const HotFunction *hot, const LineTime *line, Output *out)
{
    FOR_EACH (instruction, &hot->code) {
        if (!is_same_line(line, instruction->file, instruction->line) ||
            !instructions_are_hot_near(&hot->code, instruction))
            continue;
        put_figures(hot, &(LineTime){.self = instruction->ticks}, out);
        put_format(out, " %6s :     %" PRIx64 "  ", instruction->shares_bin ? "^" : "",
                   instruction->address);
        put_printable(out, instruction->text);
        put_char(out, '\n');
    }
}

static void put_line(const HotFunction *hot, const SourceText *source, uint32_t number,
                     const LineTime *line, Output *out)
{
    put_figures(hot, line, out);
    put_format(out, " %6" PRIu32 " |", number);
    if (number <= source->lines.count && source->lines.items[number - 1].size) {
        put_char(out, ' ');
        put_source_line(out, source->lines.items[number - 1]);
    }
    put_char(out, '\n');
    if (line)
        put_instructions(hot, line, out);
}

static void put_file(const HotFunction *hot, LineTimes lines, Output *out)
{
    const char *path = lines.items->file;
    CLEANUP(source_text_close) SourceText source;
    source_text_open(&source, hot->sources, path);
    put_format(out, "\n%*s %6s%s%s   line   ", COLUMN, "self", "share",
               hot->has_inlining ? "  inlined" : "", hot->has_calls ? "   called" : "");
    put_printable(out, gprof_file_name(hot->text->options, path));
    put_char(out, '\n');
    uint64_t next = 0;
    FOR_EACH (line, &lines) {
        uint64_t first = line->line > CONTEXT_LINES ? line->line - CONTEXT_LINES : 1;
        if (next && first > next + 1) {
            put_figures(hot, NULL, out);
            put_text(out, "    ...\n");
        } else if (next) {
            first = next;
        }
        uint64_t end = (uint64_t)line->line + CONTEXT_LINES + 1;
        if (line < ARRAY_LAST(&lines))
            end = SMALLER(end, line[1].line);
        for (next = first; next < end; next++)
            if (next == line->line || next <= source.lines.count)
                put_line(hot, &source, (uint32_t)next, next == line->line ? line : NULL, out);
    }
}

static void put_function(HotFunction *hot, Output *out)
{
    const Graph *graph = hot->text->graph;
    put_format(out, "\n%s\n  %.2f %s in its own code, %.1f%% of the total\n", hot->function->name,
               graph_time(graph, hot->ticks), graph->profile->metric.unit,
               graph->total > 0 ? 100 * hot->ticks / graph->total : 0);
    bool shares_bins = false;
    FOR_EACH (instruction, &hot->code)
        shares_bins |= instruction->shares_bin;
    if (shares_bins)
        put_format(out,
                   "  ^ marks an instruction whose time bins of %" PRIu32
                   " bytes cannot tell from that of the one before\n",
                   hot->code.address_step);
    merge_lines(hot);
    for (size_t start = 0, end = 0; start < hot->lines.count; start = end) {
        LineTime *first = &hot->lines.items[start];
        while (end < hot->lines.count && !text_compare(hot->lines.items[end].file, first->file))
            end++;
        if (first->file) {
            put_file(hot, (LineTimes){first, end - start}, out);
            continue;
        }
        for (LineTime *line = first; line < hot->lines.items + end; line++) {
            put_figures(hot, line, out);
            put_text(out, "          (code with no line information)\n");
            put_instructions(hot, line, out);
        }
    }
}

static int compare_hot(const void *a, const void *b, UNUSED const void *context)
{
    return COMPARE(((const HotFunction *)b)->ticks, ((const HotFunction *)a)->ticks);
}

typedef ARRAY(HotFunction) HotFunctions;

/* Those that the symspecs name, or else the hottest. */
static HotFunctions choose_functions(const GprofText *text)
{
    const Graph *graph = text->graph;
    CLEANUP(selection_free)
    Selection selection = selection_make(&text->options->symspecs.source, graph_subjects(graph),
                                         text->report->diagnostics);
    HotFunctions chosen = {0};
    for (uint32_t start = 0, end = 0; start < graph->first_cycle; start = end) {
        const Node *node = &graph->nodes.items[start];
        HotFunction hot = {
            .text = text, .index = node->function, .function = node_function(graph, node)};
        bool is_named = false;
        for (; end < graph->first_cycle && graph->nodes.items[end].function == hot.index; end++) {
            hot.ticks += graph->nodes.items[end].self;
            is_named |= selection_has(&selection, end);
        }
        if (selection.included ? is_named : hot.ticks > 0)
            ARRAY_PUSH(&chosen, hot);
    }
    ARRAY_SORT(&chosen, compare_hot, NULL);
    while (!selection.included && chosen.count > 1 &&
           (chosen.count > MOST_FUNCTIONS ||
            100 * ARRAY_LAST(&chosen)->ticks < LEAST_PERCENT * graph->total))
        chosen.count--;
    return chosen;
}

/* Whether a frame further out is at the same line of the same function, and so has its time. */
static bool is_repeated(const Profile *profile, const Stack *frame, InlinedLine choice)
{
    const Location *own = &profile->locations.items[frame->location];
    const SourceLine *line = shown_line(profile, own, choice);
    while (frame->caller != NO_INDEX) {
        frame = &profile->stacks.items[frame->caller];
        const Location *outer = &profile->locations.items[frame->location];
        const SourceLine *other =
            outer->function == own->function ? shown_line(profile, outer, choice) : NULL;
        if (other && other->file == line->file && other->line == line->line)
            return true;
    }
    return false;
}

static void add_calls(const GprofText *text, HotFunctions *chosen, const uint32_t *place_of)
{
    const Profile *profile = text->graph->profile;
    InlinedLine choice = inlined_line_of(text->options);
    AUTO_FREE double *ticks = allocate(profile->stacks.count, sizeof *ticks);
    FOR_EACH (sample, &profile->samples)
        if (sample->stack != NO_INDEX)
            ticks[sample->stack] += graph_sample_ticks(text->graph, sample);
    for (size_t i = profile->stacks.count; i-- > 0;) {
        const Stack *frame = &profile->stacks.items[i];
        const Location *site = &profile->locations.items[frame->location];
        if (frame->caller != NO_INDEX)
            ticks[frame->caller] += ticks[i];
        const SourceLine *line = shown_line(profile, site, choice);
        if (place_of[site->function] >= chosen->count || ticks[i] == 0 || !line ||
            is_repeated(profile, frame, choice))
            continue;
        HotFunction *hot = &chosen->items[place_of[site->function]];
        ARRAY_PUSH(&hot->lines, (LineTime){line->file, line->line, .called = ticks[i]});
        hot->has_calls = true;
    }
}

/* One warning for each reason, however many functions it holds for. */
static void read_instructions(const GprofText *text, HotFunctions *chosen)
{
    typedef struct {
        const char *first;
        size_t others;
    } Unread;
    AUTO_FREE Unread *unread = allocate(chosen->count, sizeof *unread);
    CLEANUP(string_set_free) StringSet reasons = {0};
    FOR_EACH (hot, chosen) {
        Error reason;
        if (instructions_read(&hot->code, text->report, hot->function,
                              inlined_line_of(text->options), &reason))
            continue;
        Unread *known = &unread[string_set_add(&reasons, reason.message)];
        *known = known->first ? (Unread){known->first, known->others + 1}
                              : (Unread){hot->function->name, 0};
    }
    for (size_t i = 0; i < reasons.strings.count; i++) {
        AUTO_FREE char *others =
            format_string(" and %zu other function%s", unread[i].others, plural(unread[i].others));
        diagnose(text->report->diagnostics, DIAG_NO_INSTRUCTIONS,
                 "the instructions of %s%s are not shown: %s", unread[i].first,
                 unread[i].others ? others : "", reasons.strings.items[i]);
    }
}

void write_hot_source(const GprofText *text, Output *out)
{
    const Graph *graph = text->graph;
    const Profile *profile = graph->profile;
    AUTO_ARRAY HotFunctions chosen = choose_functions(text);
    AUTO_FREE uint32_t *place_of = allocate_indexes(profile->functions.count);
    for (uint32_t i = 0; i < chosen.count; i++)
        place_of[chosen.items[i].index] = i;
    if (text->options->disassembles)
        read_instructions(text, &chosen);
    FOR_EACH (sample, &profile->samples) {
        uint32_t place = place_of[profile->locations.items[sample->location].function];
        if (place < chosen.count)
            add_sample(&chosen.items[place], sample, graph_sample_ticks(graph, sample));
    }
    if (profile_has_stacks(profile))
        add_calls(text, &chosen, place_of);
    put_format(out, "Source of %zu function%s, with %s beside each line:\n", chosen.count,
               plural(chosen.count), profile->metric.unit);
    CLEANUP(sources_close) Sources sources;
    sources_open(&sources, text->report);
    FOR_EACH (hot, &chosen)
        FOR_EACH (instruction, &hot->code)
            sources_expect(&sources, instruction->file);
    FOR_EACH (hot, &chosen) {
        hot->sources = &sources;
        put_function(hot, out);
        ARRAY_FREE(&hot->lines);
        instructions_free(&hot->code);
    }
}
