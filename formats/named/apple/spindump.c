/* spindump's report, which is also the form of the .spin and .hang files that macOS writes. */
#include <ctype.h>

#include "base/text.h"
#include "formats/named/apple/apple.h"
#include "formats/named/apple/call_tree.h"
#include "formats/named/apple/scan.h"

/* Other sections, such as the heaviest stack and the I/O tables, repeat or add nothing. */
typedef enum { ELSEWHERE, IN_PROCESS, IN_THREADS, IN_IMAGES } Part;

typedef struct {
    CallTree tree;
    Part part;
    double interval, duration;
    size_t process_count;
    uint64_t target; /* The process that the header names; 0 in a report of the whole machine. */
    Diagnostics advice_on_first;
    bool is_idle_thread; /* The kernel's own, which is "runnable" while its processor sleeps. */
} Dump;

static ThreadState state_in(const Dump *dump, const char *remarks)
{
    if (dump->is_idle_thread)
        return STATE_WAITING;
    if (strstr(remarks, "(running") || strstr(remarks, ", running"))
        return STATE_RUNNING;
    return strstr(remarks, "(runnable") || strstr(remarks, ", runnable") ? STATE_RUNNABLE
                                                                         : STATE_WAITING;
}

/* Cuts " + NUMBER" off the end of the text. */
static bool cut_offset(char *text, uint64_t *offset)
{
    char *plus = last_occurrence(text, " + "), *at = plus ? plus + strlen(" + ") : NULL;
    if (!at || !take_integer(&at, offset) || *at)
        return false;
    *plus = '\0';
    return true;
}

/* The parenthesis that the text's last character closes, or NULL. */
static char *final_parenthesis(char *text)
{
    size_t length = strlen(text), depth = 0;
    if (!length || text[length - 1] != ')')
        return NULL;
    while (length--) {
        depth += text[length] == ')';
        if (text[length] == '(' && !--depth)
            return text + length;
    }
    return NULL;
}

/* "MODULE + OFFSET" or "FILE:LINE,COLUMN in MODULE + OFFSET", where the line is optional. */
static void read_place(char *text, TreeFrame *printed)
{
    uint64_t number;
    cut_offset(text, &number);
    char *in = strstr(text, " in ");
    printed->module = in ? in + strlen(" in ") : text;
    if (!in)
        return;
    *in = '\0';
    char *colon = strrchr(text, ':'), *at = colon ? colon + 1 : NULL;
    if (at && take_integer(&at, &number) && number <= UINT32_MAX) {
        *colon = '\0';
        printed->frame.file = text;
        printed->frame.line = (uint32_t)number;
    }
}

/* A timeline ends each line with its steps, as "7" or "7-12". */
static uint32_t first_step_in(char *text, uint64_t count)
{
    char *at = strrchr(text, ' ');
    uint64_t first, last;
    if (!at || !take_text(&at, " ") || !take_integer(&at, &first))
        return 0;
    if (!take_text(&at, "-") || !take_integer(&at, &last))
        last = first;
    return !*at && first <= last && last < UINT32_MAX && last - first + 1 == count ? (uint32_t)first
                                                                                   : 0;
}

/* "NAME + OFFSET (PLACE) [0xADDRESS] (STATE) STEPS", or a remark in angle brackets. */
static void read_frame(const Dump *dump, char *text, TreeFrame *printed)
{
    NamedFrame *frame = &printed->frame;
    printed->first_step = first_step_in(text, printed->count);
    char *open = last_occurrence(text, " [0x"), *at = open ? open + strlen(" [") : NULL;
    if (!at || !take_address(&at, &frame->address)) {
        char *close = strrchr(text, '>');
        printed->state = state_in(dump, text);
        printed->is_invented = true;
        frame->name = text;
        if (close)
            close[1] = '\0';
        return;
    }
    printed->state = state_in(dump, at);
    *open = '\0';
    char *place = final_parenthesis(text);
    if (place && place > text && place[-1] == ' ') {
        open[-1] = place[-1] = '\0';
        read_place(place + 1, printed);
    }
    uint64_t offset;
    if (cut_offset(text, &offset) && offset < frame->address)
        frame->entry = frame->address - offset;
    frame->name = real_name(text);
}

static bool read_tree_line(Dump *dump, char *line, Error *error)
{
    char *at = after_blanks(line);
    if (*at == '<') /* A change of priority or the like. */
        return true;
    TreeFrame printed = {.is_kernel = take_text(&at, "*")};
    size_t column = (size_t)(at - line);
    if (!take_integer(&at, &printed.count) || !take_text(&at, " "))
        return FAIL(error, "expected a count and a frame; if the report was pasted or edited, use "
                           "the file as it was saved");
    read_frame(dump, trimmed(at), &printed);
    return call_tree_add(&dump->tree, column, printed, error);
}

/* A copy of the quoted text after `key`, or NULL. Moves `rest` past it, if that is further on. */
static char *quoted_after(char *text, const char *key, Arena *arena, char **rest)
{
    char *start = strstr(text, key);
    if (!start)
        return NULL;
    start += strlen(key);
    char *end = start;
    while (*end && !(*end == '"' && (!end[1] || end[1] == '(' || end[1] == ' ')))
        end++;
    *rest = end > *rest ? end : *rest;
    return arena_copy(arena, start, (size_t)(end - start));
}

/* Reads what follows "Thread ": 0xID  DispatchQueue "LABEL"(1)  Thread name "NAME"  9 samples */
static bool begin_thread(Dump *dump, char *text, size_t column, Error *error)
{
    CLEANUP(arena_free) Arena scratch = {0};
    TreeThread thread = {0};
    take_address(&text, &thread.id);
    char *rest = text;
    thread.name = quoted_after(text, "Thread name \"", &scratch, &rest);
    thread.queue = quoted_after(text, "DispatchQueue \"", &scratch, &rest);
    if (strstr(rest, "DispatchQueue 1 "))
        thread.queue = "com.apple.main-thread";
    char *count = strstr(rest, " sample");
    while (count && count > rest && isdigit((uint8_t)count[-1]))
        count--;
    if (!count || !take_integer(&count, &thread.count))
        return FAIL(error, "the thread's heading has no number of samples");
    dump->is_idle_thread = strstr(count, "idle time") != NULL;
    call_tree_begin(&dump->tree, thread, column);
    dump->part = IN_THREADS;
    return true;
}

/* The user has the dSYM of the target, or of the only process, and not of every daemon. */
static Diagnostics *place_for_advice(Dump *dump)
{
    if (dump->target && dump->tree.process.id == dump->target)
        return dump->tree.reading->diagnostics;
    return dump->process_count == 1 ? &dump->advice_on_first : NULL;
}

static void finish_process(Dump *dump)
{
    if (dump->tree.threads.count)
        call_tree_finish(&dump->tree, (TreeWeighing){.rate = 1 / dump->interval,
                                                     .tells_runnable = true,
                                                     .advice = place_for_advice(dump)});
    call_tree_free(&dump->tree);
    dump->part = ELSEWHERE;
}

static bool begin_process(Dump *dump, char *name, Error *error)
{
    if (dump->interval == 0)
        return FAIL(error, "no line such as \"Steps: 1000 (10ms sampling interval)\" comes before "
                           "the first process");
    finish_process(dump);
    call_tree_name_process(&dump->tree, name);
    dump->tree.process.elapsed = (uint64_t)(dump->duration * 1e9 + 0.5);
    dump->process_count++;
    dump->part = IN_PROCESS;
    return true;
}

static bool read_header_line(Dump *dump, char *line, Error *error)
{
    char *source = field_value(line, "Data Source"), *steps = field_value(line, "Steps");
    char *duration = field_value(line, "Duration Sampled"), *target = field_value(line, "PID");
    duration = duration ? duration : field_value(line, "Duration");
    if (source && text_starts_with(source, "Microstackshots"))
        return FAIL(error, "it holds microstackshots, which are too sparse to give times; run "
                           "spindump or sample on the program itself");
    if (target)
        take_integer(&target, &dump->target);
    if (duration)
        take_duration(&duration, &dump->duration);
    steps = steps ? strchr(steps, '(') : NULL;
    if (steps && take_text(&steps, "("))
        take_duration(&steps, &dump->interval);
    return true;
}

static bool read_line(Dump *dump, TextLine line, Error *error)
{
    char *text = after_blanks(line.text), *name = field_value(text, "Process");
    size_t column = (size_t)(text - line.text);
    if (!*text)
        return true;
    if (name)
        return begin_process(dump, name, error);
    if (dump->part == ELSEWHERE)
        return dump->process_count || read_header_line(dump, text, error);
    if (text_starts_with(text, "Binary Images:"))
        dump->part = IN_IMAGES;
    else if (dump->part == IN_IMAGES) {
        if (!call_tree_add_image(&dump->tree, text) && !column)
            finish_process(dump);
    } else if (line.is_unended)
        return true;
    else if (column && take_text(&text, "Thread "))
        return begin_thread(dump, text, column, error);
    else if (dump->part == IN_THREADS)
        return read_tree_line(dump, line.text, error);
    else
        call_tree_read_field(&dump->tree, text);
    return true;
}

static bool finish_dump(Dump *dump, bool is_unended, Error *error)
{
    Reading *reading = dump->tree.reading;
    if (dump->part == IN_THREADS)
        return FAIL(error, "the report is cut short in a call tree, which would give time to the "
                           "wrong functions; save or copy all of it");
    if (dump->part == IN_PROCESS && is_unended)
        diagnose(reading->diagnostics, DIAG_TRUNCATED,
                 "%s is cut short, so its later processes are missing", reading->path);
    finish_process(dump);
    if (dump->process_count == 1)
        diagnostics_append(reading->diagnostics, &dump->advice_on_first, NULL);
    return reading->profile->processes.count ||
           FAIL(error, "it has no thread's samples; it was cut short, or has only spindump's "
                       "binary form, which \"spindump -i FILE\" turns into text");
}

static void dump_free(Dump *dump)
{
    call_tree_free(&dump->tree);
    diagnostics_free(&dump->advice_on_first);
}

static bool read_dump(Reading *reading, Error *error)
{
    CLEANUP(dump_free) Dump dump = {.tree.reading = reading};
    bool is_unended = false;
    for (TextLine line; stream_line(reading->stream, &line); is_unended = line.is_unended)
        if (!read_line(&dump, line, error))
            return FAIL_WITHIN(error, "line %zu", reading->stream->line_number);
    return finish_dump(&dump, is_unended, error) ||
           FAIL_WITHIN(error, "line %zu", reading->stream->line_number);
}

static bool recognise(Bytes head)
{
    return head_has_line(head, "Report Version:") &&
           (head_has_line(head, "Steps:") || head_has_line(head, "Data Source:"));
}

const StreamFormat spindump_format = {"a report by spindump", STANDING_OTHER, false, recognise,
                                      read_dump};
