#include "formats/named/apple/xml.h"

#include <ctype.h>
#include <expat.h>

#include "base/output.h"
#include "base/text.h"

enum { BLOCK_SIZE = 64 << 10 };

typedef struct {
    XML_Parser parser;
    XmlHandlers handlers;
    Error *error;
    bool has_failed;
    unsigned depth;
    size_t since_tag; /* Bytes in the blocks since the latest with a whole tag. */
    Output text;
} XmlReader;

static void stop(XmlReader *reader)
{
    reader->has_failed = true;
    XML_StopParser(reader->parser, XML_FALSE);
}

static void XMLCALL on_open(void *context, const char *name, const char **attributes)
{
    XmlReader *reader = context;
    reader->since_tag = reader->text.length = 0;
    if (++reader->depth > XML_DEEPEST) {
        error_set(reader->error, "elements are nested deeper than the limit of %d", XML_DEEPEST);
        stop(reader);
    } else if (!reader->handlers.open(reader->handlers.context, name, attributes, reader->error)) {
        stop(reader);
    }
}

static void XMLCALL on_close(void *context, UNUSED const char *name)
{
    XmlReader *reader = context;
    if (reader->has_failed) /* An empty element still closes after a stop. */
        return;
    reader->depth--;
    output_text(&reader->text);
    if (!reader->handlers.close(reader->handlers.context, reader->text.buffer, reader->error))
        stop(reader);
    reader->since_tag = reader->text.length = 0;
}

static void XMLCALL on_text(void *context, const char *text, int length)
{
    put_bytes(&((XmlReader *)context)->text, text, (size_t)length);
}

static void XMLCALL on_document_type(void *context, UNUSED const char *name,
                                     UNUSED const char *system, UNUSED const char *public_id,
                                     UNUSED int has_subset)
{
    XmlReader *reader = context;
    error_set(reader->error, "it declares a document type, which xctrace never does; entities are "
                             "not expanded");
    stop(reader);
}

static bool parse_block(XmlReader *reader, Bytes block)
{
    reader->since_tag += block.size;
    if (reader->since_tag > XML_LONGEST_ITEM)
        return FAIL(reader->error, "a tag or text is longer than the limit of %d MiB",
                    XML_LONGEST_ITEM >> 20);
    if (XML_Parse(reader->parser, (const char *)block.data, (int)block.size, !block.size) ==
        XML_STATUS_OK)
        return true;
    if (reader->has_failed)
        return false;
    enum XML_Error code = XML_GetErrorCode(reader->parser);
    if (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
        code == XML_ERROR_PARTIAL_CHAR)
        return FAIL(reader->error, "the XML is cut short; export or copy it again");
    return FAIL(reader->error, "the XML is damaged: %s", XML_ErrorString(code));
}

/* XML allows nothing before its declaration, but a pasted file may have blank lines there. */
static size_t skip_blank_lines(Stream *stream)
{
    size_t lines = 0;
    for (Bytes next; (next = stream_peek(stream, 1)).size && isspace(*next.data);)
        lines += *stream_take(stream, 1).data == '\n';
    return lines;
}

static void reader_free(XmlReader *reader)
{
    XML_ParserFree(reader->parser);
    output_free(&reader->text);
}

bool xml_read(Stream *stream, XmlHandlers handlers, Error *error)
{
    stream_begin_text(stream);
    size_t skipped = skip_blank_lines(stream);
    CLEANUP(reader_free)
    XmlReader reader = {.parser = XML_ParserCreate("UTF-8"), .handlers = handlers, .error = error};
    if (!reader.parser)
        return FAIL(error, "out of memory");
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, on_open, on_close);
    XML_SetCharacterDataHandler(reader.parser, on_text);
    XML_SetStartDoctypeDeclHandler(reader.parser, on_document_type);
    Bytes block;
    do {
        block = stream_take(stream, BLOCK_SIZE);
        if (!parse_block(&reader, block))
            return FAIL_WITHIN(error, "line %zu",
                               skipped + (size_t)XML_GetCurrentLineNumber(reader.parser));
    } while (block.size);
    return true;
}

const char *xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (text_equal(attributes[0], name))
            return attributes[1];
    return NULL;
}
