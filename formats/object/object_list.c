#include "formats/object/object_list.h"

#include "base/stream.h"

/* Splits "object:address type name" in place. The object's own name may hold colons and spaces. */
static bool split_line(char *line, const char **symbol)
{
    for (char *colon = line; (colon = strchr(colon, ':')); colon++) {
        char *address = colon + 1 + strspn(colon + 1, " ");
        char *type = address + strspn(address, "0123456789abcdefABCDEF");
        bool is_undefined = type == address && *type && strchr("Uwv", *type);
        type += !is_undefined && *type == ' ';
        if ((type > address + 1 || is_undefined) && type[0] && type[1] == ' ' && type[2]) {
            *colon = '\0';
            *symbol = is_undefined ? NULL : type + 2;
            return true;
        }
    }
    return false;
}

bool object_list_read(Bytes text, ObjectMap *map, Error *error)
{
    CLEANUP(stream_close) Stream stream;
    stream_over(&stream, text);
    for (TextLine next; stream_line(&stream, &next);) {
        char *line = text_line_trimmed(&next);
        const char *symbol;
        if (split_line(line, &symbol)) {
            if (symbol)
                object_map_add(map, line, symbol);
        } else if (*line && line[strlen(line) - 1] != ':') {
            return FAIL(error,
                        "line %zu is not \"object:address type name\"; make the map with nm "
                        "--extern-only --defined-only --print-file-name",
                        stream.line_number);
        }
    }
    return stream_check(&stream, error);
}
