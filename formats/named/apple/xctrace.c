/* The XML of `xctrace export`: tables of rows, in which a value is written once with an id, and
 * later uses refer to that. Each element becomes a value when it closes, and goes to its parent. */
#include <inttypes.h>

#include "base/numbers.h"
#include "base/output.h"
#include "base/text.h"
#include "formats/named/apple/apple.h"
#include "formats/named/apple/scan.h"
#include "formats/named/apple/xctrace_rows.h"
#include "formats/named/apple/xml.h"

#define EXPORT_ADVICE                                                                     \
    "export the samples with: xcrun xctrace export --input FILE.trace --output FILE.xml " \
    "--xpath '/trace-toc/run[@number=\"1\"]/data/table[@schema=\"time-profile\"]'"

/* A reference to a list of addresses repeats all of it, so that is bounded by the file's size. */
enum { REPEATED_FRAMES_PER_BYTE = 8, REPEATED_FRAMES_ALLOWANCE = 1 << 20 };

typedef enum {
    TAG_OTHER,
    TAG_NODE,
    TAG_SCHEMA,
    TAG_ROW,
    TAG_SOURCE,
    TAG_TOC,
    /* Those with a value that is kept; first the plain numbers. */
    TAG_TIME,
    TAG_WEIGHT,
    TAG_CYCLES,
    TAG_EVENTS,
    TAG_PID,
    TAG_TID,
    TAG_STATE,
    TAG_PROCESS,
    TAG_THREAD,
    TAG_BACKTRACE,
    TAG_FRAME,
    TAG_BINARY,
    TAG_PATH,
    TAG_ADDRESSES,
} Tag;

static const struct {
    const char *name;
    Tag tag;
} tags[] = {
    {"frame", TAG_FRAME},
    {"row", TAG_ROW},
    {"sample-time", TAG_TIME},
    {"thread", TAG_THREAD},
    {"process", TAG_PROCESS},
    {"thread-state", TAG_STATE},
    {"weight", TAG_WEIGHT},
    {"backtrace", TAG_BACKTRACE},
    {"tagged-backtrace", TAG_BACKTRACE},
    {"binary", TAG_BINARY},
    {"cycle-weight", TAG_CYCLES},
    {"pmc-event", TAG_EVENTS},
    {"source", TAG_SOURCE},
    {"path", TAG_PATH},
    {"text-addresses", TAG_ADDRESSES},
    {"pid", TAG_PID},
    {"tid", TAG_TID},
    {"node", TAG_NODE},
    {"schema", TAG_SCHEMA},
    {"trace-toc", TAG_TOC},
};

typedef union {
    uint64_t number;
    const char *text;
    /* An index. With it a thread has its process, a backtrace's location its stack, and the first
     * of some addresses their count. */
    struct {
        uint32_t first, second;
    };
} Value;

typedef struct {
    uint32_t id;
    Tag tag;
    Value value;
} Definition;

typedef struct {
    Tag tag;
    uint32_t id; /* NO_INDEX if it has none. */
    bool is_reference;
    Value value;
    uint64_t number; /* A pid or tid, from a child. */
    Output label;    /* What Instruments shows for it, or a frame's name. */
} Element;

typedef struct {
    TraceTables trace;
    Element open[XML_DEEPEST + 1]; /* The first stands for the document. */
    size_t depth;
    ARRAY(Definition) definitions;
    HashIndex definition_index;
    const char *table_name;
    bool has_profile_table, is_in_profile_table;

    /* The one of each that is being read. */
    TraceRow row;
    IndexArray stack;
    ARRAY(uint64_t) stack_addresses;
    NamedFrame frame;
    uint32_t frame_binary;

    ARRAY(uint64_t) addresses;
    uint64_t repeated_frames;
} Document;

static Tag tag_named(const char *name)
{
    for (size_t i = 0; i < LENGTH_OF(tags); i++)
        if (*tags[i].name == *name && text_equal(tags[i].name, name))
            return tags[i].tag;
    return TAG_OTHER;
}

static Definition *find_definition(const Document *document, uint32_t id)
{
    HashProbe probe = hash_probe(&document->definition_index, hash_pair(id, 0));
    for (uint32_t at; hash_next(&probe, &at);)
        if (document->definitions.items[at].id == id)
            return &document->definitions.items[at];
    return NULL;
}

/* A later table may use an id again. */
static void define(Document *document, Definition definition)
{
    Definition *known = find_definition(document, definition.id);
    if (known) {
        *known = definition;
        return;
    }
    hash_insert(&document->definition_index, hash_pair(definition.id, 0),
                document->definitions.count);
    ARRAY_PUSH(&document->definitions, definition);
}

/* An attribute that is absent leaves `value` as it is. */
static bool read_attribute(const char **attributes, const char *name, uint64_t largest,
                           uint64_t *value, Error *error)
{
    const char *text = xml_attribute(attributes, name);
    return !text ||
           (parse_unsigned(text, text_starts_with(text, "0x") ? 16 : 10, value) &&
            *value <= largest) ||
           FAIL(error, "the attribute \"%s\" is not a usable number, so the file is damaged", name);
}

static bool follow_reference(Document *document, Element *element, const char *name,
                             const char **attributes, Error *error)
{
    uint64_t id = NO_INDEX;
    if (!read_attribute(attributes, "ref", NO_INDEX - 1, &id, error))
        return false;
    const Definition *known = find_definition(document, (uint32_t)id);
    if (!known || known->tag != element->tag)
        return FAIL(error,
                    "<%s ref=\"%" PRIu64 "\"> refers to no earlier <%s>; rows cannot be taken out "
                    "of an export, since later ones use their values",
                    name, id, name);
    element->value = known->value;
    return true;
}

static bool open_binary(Document *document, Element *element, const char **attributes, Error *error)
{
    const char *path = xml_attribute(attributes, "path"), *name = xml_attribute(attributes, "name");
    const char *uuid = xml_attribute(attributes, "UUID");
    Binary binary = {.path = path && *path ? path
                             : name        ? name
                                           : "<unknown>",
                     .arch = xml_attribute(attributes, "arch")};
    binary_set_uuid(&binary, uuid ? uuid : "");
    if (!read_attribute(attributes, "load-addr", UINT64_MAX, &binary.start, error))
        return false;
    element->value.first = trace_binary(&document->trace, binary, document->row.process);
    return true;
}

static void keep_label(Element *element, const char *text)
{
    element->label.length = 0;
    put_text(&element->label, text ? text : "");
    output_text(&element->label);
}

static bool open_source(Document *document, const char **attributes, Error *error)
{
    uint64_t line = 0;
    bool is_read = read_attribute(attributes, "line", UINT32_MAX, &line, error);
    document->frame.line = (uint32_t)line;
    return is_read;
}

static bool open_value(Document *document, Element *element, const char **attributes, Error *error)
{
    switch (element->tag) {
    case TAG_ROW:
        document->row = empty_row();
        return true;
    case TAG_BACKTRACE:
        document->stack.count = document->stack_addresses.count = 0;
        /* fall through */
    case TAG_PROCESS:
    case TAG_THREAD:
        keep_label(element, xml_attribute(attributes, "fmt"));
        return true;
    case TAG_FRAME:
        document->frame = (NamedFrame){0};
        document->frame_binary = NO_INDEX;
        keep_label(element, xml_attribute(attributes, "name"));
        return read_attribute(attributes, "addr", UINT64_MAX, &document->frame.address, error);
    case TAG_BINARY:
        return open_binary(document, element, attributes, error);
    case TAG_SOURCE:
        return open_source(document, attributes, error);
    default:
        return true;
    }
}

/* A table with no schema of its own is like the one before it. */
static void open_table(Document *document, const char **attributes)
{
    const char *xpath = xml_attribute(attributes, "xpath");
    const char *run = xpath ? strstr(xpath, "/run[") : NULL;
    document->trace.run = run ? (uint32_t)strtoul(run + strlen("/run["), NULL, 10) : 0;
    document->trace.table++;
}

static void open_schema(Document *document, const char **attributes)
{
    static const char *const profiles[] = {"time-profile", "cpu-profile", "counters-profile", NULL};
    const char *name = xml_attribute(attributes, "name");
    document->table_name = profile_text(document->trace.reading->profile, name ? name : "");
    document->is_in_profile_table = text_is_one_of(document->table_name, profiles);
    document->has_profile_table |= document->is_in_profile_table;
}

static bool open_element(void *context, const char *name, const char **attributes, Error *error)
{
    Document *document = context;
    Element *element = &document->open[++document->depth];
    *element = (Element){.tag = tag_named(name),
                         .id = NO_INDEX,
                         .value = {.first = NO_INDEX, .second = NO_INDEX},
                         .label = element->label};
    if (element->tag == TAG_TOC)
        return FAIL(error, "this is a trace's table of contents, which has no samples; %s",
                    EXPORT_ADVICE);
    if (element->tag == TAG_NODE)
        open_table(document, attributes);
    if (element->tag == TAG_SCHEMA)
        open_schema(document, attributes);
    if (element->tag < TAG_TIME)
        return open_value(document, element, attributes, error);
    element->is_reference = xml_attribute(attributes, "ref") != NULL;
    if (element->is_reference)
        return follow_reference(document, element, name, attributes, error);
    uint64_t id = NO_INDEX;
    bool is_read = read_attribute(attributes, "id", NO_INDEX - 1, &id, error);
    element->id = (uint32_t)id;
    return is_read && open_value(document, element, attributes, error);
}

static char *without_spaces(char *text)
{
    static const char spaces[] = " \t\r\n";
    text += strspn(text, spaces);
    size_t length = strlen(text);
    while (length && strchr(spaces, text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

static bool close_addresses(Document *document, Element *element, char *text, Error *error)
{
    element->value.first = (uint32_t)document->addresses.count;
    for (uint64_t address; take_integer(&text, &address); text += strspn(text, " \t\r\n"))
        if (address) /* A 0 ends the stack. */
            ARRAY_PUSH(&document->addresses, address);
    element->value.second = (uint32_t)document->addresses.count - element->value.first;
    return !*text ||
           FAIL(error, "a list of addresses has other text in it, so the file is damaged");
}

/* Before Xcode 14.3 only the leaf has a name, in a label such as "main ← (2 other frames)". */
static void name_addresses(Document *document, char *label)
{
    char *arrow = last_occurrence(label, " \xe2\x86\x90 (");
    if (arrow)
        *arrow = '\0';
    FOR_EACH (address, &document->stack_addresses) {
        NamedFrame frame = {.name = document->stack.count ? NULL : real_name(label),
                            .address = *address};
        ARRAY_PUSH(&document->stack, trace_frame(&document->trace, NO_INDEX, frame));
    }
    document->trace.has_unnamed_callers |=
        document->is_in_profile_table && document->stack_addresses.count > 1;
}

/* In Xcode 26 a tagged backtrace holds a plain one, which has given it its value. */
static void close_backtrace(Document *document, Element *element)
{
    size_t frame_count = document->trace.frames.count;
    name_addresses(document, element->label.buffer);
    if (document->stack.count) {
        TraceRow ends;
        trace_stack(&document->trace, &document->stack, &ends);
        element->value = (Value){.first = ends.location, .second = ends.stack};
    }
    document->trace.frames.count = frame_count; /* Nothing can refer to bare addresses' frames. */
    document->stack.count = document->stack_addresses.count = 0;
}

static bool close_value(Document *document, Element *element, char *text, Error *error)
{
    TraceTables *trace = &document->trace;
    Value *value = &element->value;
    char *label = element->label.buffer;
    switch (element->tag) {
    case TAG_STATE:
        value->text = metric_of_state(text);
        return true;
    case TAG_PATH:
        value->text = profile_text(trace->reading->profile, text);
        return true;
    case TAG_PROCESS:
        value->first = trace_process(trace, label, (uint32_t)element->number);
        return true;
    case TAG_THREAD:
        value->first = trace_thread(trace, label, element->number);
        return true;
    case TAG_FRAME:
        document->frame.name = real_name(label);
        value->first = trace_frame(trace, document->frame_binary, document->frame);
        return true;
    case TAG_BACKTRACE:
        close_backtrace(document, element);
        return true;
    case TAG_ADDRESSES:
        return close_addresses(document, element, text, error);
    case TAG_BINARY:
        return true;
    default:
        return (take_integer(&text, &value->number) && !*text) || !document->is_in_profile_table ||
               FAIL(error, "a time, weight or id is not a whole number, so the file is damaged");
    }
}

static void give_to_row(TraceRow *row, Tag tag, Value value)
{
    if (tag == TAG_TIME) {
        row->time = value.number;
    } else if (tag == TAG_WEIGHT || tag == TAG_CYCLES || tag == TAG_EVENTS) {
        row->weight = value.number;
        row->kind = (WeightKind)(WEIGHT_TIME + (tag - TAG_WEIGHT));
    } else if (tag == TAG_STATE) {
        row->time_metric = value.text;
    } else if (tag == TAG_THREAD) {
        row->thread = value.first;
        row->process = row->process == NO_INDEX ? value.second : row->process;
    } else if (tag == TAG_PROCESS) {
        row->process = value.first;
    } else if (tag == TAG_BACKTRACE) {
        row->location = value.first;
        row->stack = value.second;
    }
}

static bool give_to_backtrace(Document *document, Element *backtrace, Tag tag, Value value,
                              Error *error)
{
    if (tag == TAG_BACKTRACE)
        backtrace->value = value;
    size_t added = tag == TAG_ADDRESSES ? value.second : tag == TAG_FRAME;
    if (document->stack.count + document->stack_addresses.count + added > DEEPEST_STACK)
        return FAIL(error, "a stack is deeper than the limit of %d frames", DEEPEST_STACK);
    if (tag == TAG_FRAME)
        ARRAY_PUSH(&document->stack, value.first);
    if (tag != TAG_ADDRESSES)
        return true;
    for (size_t i = 0; i < added; i++)
        ARRAY_PUSH(&document->stack_addresses, document->addresses.items[value.first + i]);
    document->repeated_frames += added;
    return document->repeated_frames <=
               REPEATED_FRAMES_ALLOWANCE +
                   REPEATED_FRAMES_PER_BYTE * document->trace.reading->stream->offset ||
           FAIL(error, "its references stand for more than the limit of %d frames a byte",
                REPEATED_FRAMES_PER_BYTE);
}

static bool give_to_parent(Document *document, Element *parent, Tag tag, Value value, Error *error)
{
    if (parent->is_reference)
        return FAIL(error, "a reference has content of its own, so the file is damaged");
    if (parent->tag == TAG_BACKTRACE)
        return give_to_backtrace(document, parent, tag, value, error);
    if (parent->tag == TAG_ROW)
        give_to_row(&document->row, tag, value);
    else if (tag == TAG_PID || tag == TAG_TID)
        parent->number = value.number;
    else if (tag == TAG_PROCESS && parent->tag == TAG_THREAD)
        parent->value.second = value.first;
    else if (tag == TAG_BINARY)
        document->frame_binary = value.first;
    else if (tag == TAG_PATH)
        document->frame.file = value.text;
    return true;
}

static bool close_element(void *context, char *text, Error *error)
{
    Document *document = context;
    Element *element = &document->open[document->depth--];
    if (element->tag == TAG_ROW && document->is_in_profile_table &&
        document->row.kind != WEIGHT_NONE)
        trace_add_row(&document->trace, document->row);
    if (element->tag < TAG_TIME)
        return true;
    if (!element->is_reference && !close_value(document, element, without_spaces(text), error))
        return false;
    if (element->id != NO_INDEX)
        define(document, (Definition){element->id, element->tag, element->value});
    return give_to_parent(document, element - 1, element->tag, element->value, error);
}

static bool check_for_samples(const Document *document, Error *error)
{
    if (!document->table_name)
        return FAIL(error, "the export has no table, as when the trace has none of the schema that "
                           "--xpath names; \"xcrun xctrace export --toc\" lists them, and "
                           "time-profile, cpu-profile and counters-profile can be read");
    if (!document->has_profile_table)
        return FAIL(error, "the table \"%s\" is not a profile of named, weighted stacks; %s",
                    document->table_name, EXPORT_ADVICE);
    return document->trace.reading->profile->processes.count ||
           FAIL(error, "the table has no samples; the program may have ended before the first one");
}

static void document_free(Document *document)
{
    trace_free(&document->trace);
    for (size_t i = 0; i < LENGTH_OF(document->open); i++)
        output_free(&document->open[i].label);
    ARRAY_FREE(&document->definitions);
    hash_free(&document->definition_index);
    ARRAY_FREE(&document->stack);
    ARRAY_FREE(&document->stack_addresses);
    ARRAY_FREE(&document->addresses);
}

static bool read_export(Reading *reading, Error *error)
{
    CLEANUP(document_free)
    Document document = {.trace.reading = reading, .row = empty_row(), .frame_binary = NO_INDEX};
    if (!xml_read(reading->stream, (XmlHandlers){open_element, close_element, &document}, error) ||
        !check_for_samples(&document, error))
        return false;
    trace_finish(&document.trace);
    return true;
}

static bool recognise(Bytes head)
{
    size_t start = 0;
    while (start < head.size && head.data[start] && strchr(" \t\r\n", head.data[start]))
        start++;
    return start < head.size && head.data[start] == '<' &&
           (bytes_contain(head, "<trace-query-result") || bytes_contain(head, "<trace-toc"));
}

const StreamFormat xctrace_format = {"an export by xctrace", STANDING_RECORDING, false, recognise,
                                     read_export};
