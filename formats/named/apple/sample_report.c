/* The report of /usr/bin/sample, which is also what Activity Monitor's Sample Process saves. */
#include "base/numbers.h"
#include "base/text.h"
#include "formats/named/apple/apple.h"
#include "formats/named/apple/call_tree.h"
#include "formats/named/apple/scan.h"

static const char OPENING[] = "Analysis of sampling ";

typedef enum { BEFORE_REPORT, IN_HEADER, IN_TREE, IN_SUMMARIES, IN_IMAGES } Part;

typedef struct {
    CallTree tree;
    Part part;
    double interval;
    double measured; /* How long the sampling took, if `anyprof record` says; else 0. */
} Report;

/* System calls in which a thread usually sleeps, without underscores in front. */
static const char *const waiting_calls[] = {"accept",
                                            "aio_suspend",
                                            "clock_sleep_trap",
                                            "connect",
                                            "flock",
                                            "fsync",
                                            "kevent",
                                            "kevent64",
                                            "kevent_id",
                                            "kevent_qos",
                                            "mach_msg2_trap",
                                            "mach_msg_overwrite_trap",
                                            "mach_msg_trap",
                                            "mach_wait_until",
                                            "msgrcv",
                                            "poll",
                                            "pselect",
                                            "psynch_cvwait",
                                            "psynch_mutexwait",
                                            "psynch_rw_rdlock",
                                            "psynch_rw_wrlock",
                                            "read",
                                            "readv",
                                            "recvfrom",
                                            "recvmsg",
                                            "select",
                                            "sem_wait",
                                            "semaphore_timedwait_signal_trap",
                                            "semaphore_timedwait_trap",
                                            "semaphore_wait_signal_trap",
                                            "semaphore_wait_trap",
                                            "semop",
                                            "semwait_signal",
                                            "sigsuspend",
                                            "sigwait",
                                            "swtch_pri",
                                            "syscall_thread_switch",
                                            "thread_switch",
                                            "ulock_wait",
                                            "ulock_wait2",
                                            "wait4",
                                            "waitid",
                                            "workq_kernreturn",
                                            NULL};

static bool is_waiting_call(const char *name)
{
    char bare[sizeof "semaphore_timedwait_signal_trap_nocancel"];
    name += strspn(name, "_");
    size_t length = strcspn(name, "$"); /* As in select$DARWIN_EXTSN. */
    if (length >= sizeof bare)
        return false;
    memcpy(bare, name, length);
    bare[length] = '\0';
    if (text_ends_with(bare, "_nocancel"))
        *strrchr(bare, '_') = '\0';
    return text_is_one_of(bare, waiting_calls);
}

/* The report has no thread states, so the innermost frame is all there is to go by. */
static ThreadState infer_state(const TreeFrame *printed)
{
    const NamedFrame *frame = &printed->frame;
    const char *module = printed->module;
    bool is_system = !module || text_starts_with(module, "libsystem_") ||
                     text_starts_with(module, "libSystem.") || text_equal(module, "dyld");
    if (!frame->name || !is_system)
        return STATE_RUNNING;
    /* The kernel parks a spare worker before its first instruction. */
    bool is_parked = text_equal(frame->name, "start_wqthread") && frame->address == frame->entry;
    return is_parked || is_waiting_call(frame->name) ? STATE_WAITING : STATE_RUNNING;
}

static void read_source(char *text, NamedFrame *frame)
{
    char *colon = strrchr(text, ':'), *digits = colon ? colon + 1 : NULL;
    uint64_t line;
    if (!colon || !take_integer(&digits, &line) || line > UINT32_MAX)
        return;
    *colon = '\0';
    frame->file = trimmed(text);
    frame->line = (uint32_t)line;
}

/* Cuts "  [0xADDRESS,...]  FILE:LINE" off the text. */
static void read_addresses(char *text, TreeFrame *printed)
{
    char *open = last_occurrence(text, "  [0x"), *close = open ? strchr(open, ']') : NULL;
    char *at = close ? open + strlen("  [") : NULL;
    if (!at || !take_address(&at, &printed->frame.address))
        return;
    *open = '\0';
    read_source(close + 1, &printed->frame);
    printed->is_many_lines = *at == ',' && !printed->frame.line;
}

/* Reads what follows "(in ": "MODULE) + OFFSET" or "MODULE)  load address ...". */
static void read_module(char *text, TreeFrame *printed)
{
    char *close = strrchr(text, ')');
    if (!close)
        return;
    char *at = close + 1;
    uint64_t offset;
    if (take_text(&at, " + ") && take_integer(&at, &offset) && offset < printed->frame.address)
        printed->frame.entry = printed->frame.address - offset;
    *close = '\0';
    printed->module = text_equal(text, "<unknown binary>") ? NULL : text;
}

/* Mac OS X 10.6 has only a name or an address. */
static TreeFrame read_frame(char *text, uint64_t count)
{
    TreeFrame printed = {.count = count};
    read_addresses(text, &printed);
    char *in = strstr(text, "  (in ");
    if (in) {
        *in = '\0';
        read_module(in + strlen("  (in "), &printed);
    }
    printed.frame.name = real_name(text);
    if (!printed.frame.name && !printed.frame.address)
        take_address(&text, &printed.frame.address);
    printed.state = infer_state(&printed);
    return printed;
}

/* Reads what follows "Thread_": "ID: NAME   DispatchQueue_1: LABEL  (serial)". */
static TreeThread read_thread(char *text, uint64_t count)
{
    TreeThread thread = {.count = count};
    char *queue = last_occurrence(text, "   DispatchQueue_");
    if (queue) {
        *queue = '\0';
        char *label = strstr(queue + 1, ": "), *kind = label ? last_occurrence(label, "  (") : NULL;
        if (kind)
            *kind = '\0';
        thread.queue = label ? trimmed(label + 1) : NULL;
    }
    take_integer(&text, &thread.id);
    char *name = strstr(text, ": ");
    thread.name = name ? trimmed(name + 1) : NULL;
    return thread;
}

static bool read_tree_line(CallTree *tree, char *line, Error *error)
{
    size_t column = strspn(line, " +!:|");
    char *at = line + column;
    uint64_t count;
    if (!take_integer(&at, &count) || !take_text(&at, " "))
        return FAIL(error, "expected a count and a frame in the call graph; if the report was "
                           "pasted or edited, use the file as it was saved");
    at = trimmed(at);
    bool is_outermost = !tree->open_nodes.count || column < tree->heading_column;
    if (!is_outermost || !take_text(&at, "Thread_"))
        return call_tree_add(tree, column, read_frame(at, count), error);
    call_tree_begin(tree, read_thread(at, count), column + 2);
    return true;
}

/* "NAME (pid 123) every 1 millisecond" */
static bool begin_report(Report *report, char *text, Error *error)
{
    char *open = last_occurrence(text, " (pid "), *at = open ? open + strlen(" (pid ") : NULL;
    uint64_t id;
    if (!at || !take_integer(&at, &id) || id > UINT32_MAX || !take_text(&at, ") every ") ||
        !take_duration(&at, &report->interval))
        return FAIL(error, "expected \"%sNAME (pid N) every N milliseconds\"", OPENING);
    *open = '\0';
    report->tree.process.command = profile_text(report->tree.reading->profile, text);
    report->tree.process.id = (uint32_t)id;
    report->measured = 0;
    report->part = IN_HEADER;
    return true;
}

static void explain_figures(const Report *report)
{
    Reading *reading = report->tree.reading;
    diagnose(reading->diagnostics, DIAG_INFERRED_WAIT,
             "sample records wall-clock time and no thread states, so cpu and wait are inferred "
             "from the innermost frame; --metric=wall gives the report's own total");
    if (report->measured == 0)
        diagnose(reading->diagnostics, DIAG_NOMINAL_INTERVAL,
                 "sample does not say how long it ran, so seconds are counts times its interval, "
                 "and leave out its own pauses; shares are not affected");
}

static bool finish_report(Report *report, Error *error)
{
    if (report->part == BEFORE_REPORT)
        return true;
    if (report->part == IN_HEADER)
        return FAIL(error, "the report ends before its \"Call graph:\"; it was cut short, or "
                           "sample failed");
    if (report->part == IN_TREE)
        return FAIL(error, "the report is cut short in its call graph, which would give time to "
                           "the wrong functions; save or copy all of it");
    double rate = 1 / report->interval;
    double longest = (double)call_tree_longest_thread(&report->tree);
    if (report->measured > 0 && longest > 0)
        rate = SMALLER(rate, longest / report->measured);
    report->tree.process.elapsed = (uint64_t)(report->measured * 1e9 + 0.5);
    explain_figures(report);
    call_tree_finish(&report->tree,
                     (TreeWeighing){.rate = rate, .advice = report->tree.reading->diagnostics});
    return true;
}

static void read_header_line(Report *report, char *text)
{
    if (text_starts_with(text, "Call graph:"))
        report->part = IN_TREE;
    else
        call_tree_read_field(&report->tree, text);
}

static bool starts_summary(const char *text)
{
    return text_starts_with(text, "Total number in stack") ||
           text_starts_with(text, "Sort by top of stack") ||
           text_starts_with(text, "Binary images description");
}

static void read_image_line(Report *report, char *text, bool is_unended)
{
    Reading *reading = report->tree.reading;
    if (!call_tree_add_image(&report->tree, text) && is_unended && *text == '0')
        diagnose(reading->diagnostics, DIAG_CUT_IMAGES,
                 "%s is cut short in its list of binary images; its figures are whole",
                 reading->path);
}

static bool read_line(Report *report, TextLine line, Error *error)
{
    char *text = after_blanks(line.text);
    if (take_text(&text, OPENING))
        return finish_report(report, error) && begin_report(report, text, error);
    if (!*text || report->part == BEFORE_REPORT)
        return true;
    char *measured = field_value(text, "Sampled for");
    if (measured)
        take_duration(&measured, &report->measured);
    else if (report->part == IN_HEADER)
        read_header_line(report, text);
    else if (text_starts_with(text, "Binary Images:"))
        report->part = IN_IMAGES;
    else if (starts_summary(text))
        report->part = IN_SUMMARIES;
    else if (report->part == IN_IMAGES)
        read_image_line(report, text, line.is_unended);
    else if (report->part == IN_TREE && !line.is_unended)
        return read_tree_line(&report->tree, line.text, error);
    return true;
}

static void report_free(Report *report)
{
    call_tree_free(&report->tree);
}

static bool read_report(Reading *reading, Error *error)
{
    CLEANUP(report_free) Report report = {.tree.reading = reading};
    for (TextLine line; stream_line(reading->stream, &line);)
        if (!read_line(&report, line, error))
            return FAIL_WITHIN(error, "line %zu", reading->stream->line_number);
    return finish_report(&report, error) ||
           FAIL_WITHIN(error, "line %zu", reading->stream->line_number);
}

static bool recognise(Bytes head)
{
    return head_has_line(head, OPENING);
}

const StreamFormat sample_report_format = {"a report by sample", STANDING_RECORDING, false,
                                           recognise, read_report};
