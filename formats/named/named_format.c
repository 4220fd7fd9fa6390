#include "formats/named/named_format.h"

#include "formats/named/gprof/text.h"
#include "formats/snapshot/snapshot.h"

static const SavedFormat *const formats[] = {&snapshot_format, &gprof_text_format};

const SavedFormat *saved_format_of(Bytes bytes)
{
    for (size_t i = 0; i < LENGTH_OF(formats); i++)
        if (formats[i]->recognise(bytes))
            return formats[i];
    return NULL;
}
