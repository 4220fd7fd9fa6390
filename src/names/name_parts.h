/* Finds the parts of a demangled name that a short name may leave out. */
#pragma once

#include "base/array.h"
#include "base/output.h"

typedef enum {
    NAME_RETURN_TYPE,
    NAME_SCOPES,
    NAME_TEMPLATE,
    NAME_ARGUMENT, /* One of a long list of template arguments. */
    NAME_PARAMETERS,
    NAME_TAG, /* An ABI tag, a clone's suffix, a requires clause or a Rust hash. */
} NamePartKind;

typedef struct {
    uint32_t start, end;
    NamePartKind kind;
    bool is_shown;
} NamePart;

typedef ARRAY(NamePart) NameParts;

/* Replaces `parts`, in order of start; those within a part follow it. A name that cannot be parsed
 * has none. */
void name_find_parts(const char *name, NameParts *parts);

/* Writes the name with all its scopes, but no return type, arguments, parameters or tags. */
void put_bare_name(Output *out, const char *name);
