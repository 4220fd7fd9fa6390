/* Streams XML through expat, as elements that open and close. A document type is refused, so there
 * are no entities to expand or fetch. */
#pragma once

#include "base/stream.h"

enum { XML_DEEPEST = 32, XML_LONGEST_ITEM = 4 << 20 };

typedef struct {
    /* `attributes` holds names and values in turn, and then NULL. */
    bool (*open)(void *context, const char *name, const char **attributes, Error *error);
    /* `text` is what came since the latest tag, and may be changed. */
    bool (*close)(void *context, char *text, Error *error);
    void *context;
} XmlHandlers;

/* The error gives the line. */
bool xml_read(Stream *stream, XmlHandlers handlers, Error *error);
/* NULL if there is none of that name. */
const char *xml_attribute(const char **attributes, const char *name);
