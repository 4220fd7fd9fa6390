#include "model/inlining.h"

#include "base/text.h"

bool inlined_line_named(const char *name, InlinedLine *choice)
{
    static const char *const names[] = {
        [INLINED_INNERMOST] = "innermost",
        [INLINED_OWN] = "own",
        [INLINED_OUTERMOST] = "outermost",
    };
    for (size_t i = 0; i < LENGTH_OF(names); i++) {
        if (text_equal(name, names[i])) {
            *choice = (InlinedLine)i;
            return true;
        }
    }
    return false;
}

bool is_system_source(const char *path)
{
    /* Anywhere in the path, since toolchains and SDKs are installed under any prefix. */
    static const char *const folders[] = {"/usr/include/", "/include/c++/", "/lib/gcc/",
                                          "/lib/clang/",   "/lib64/gcc/",   "/lib64/clang/",
                                          "/rustc/"};
    for (size_t i = 0; path && i < LENGTH_OF(folders); i++)
        if (strstr(path, folders[i]))
            return true;
    return false;
}

static bool stops_at(const char *file, InlinedLine choice)
{
    return choice == INLINED_INNERMOST || (choice == INLINED_OWN && !is_system_source(file));
}

uint32_t choose_inlined_line(const Profile *profile, uint32_t source, InlinedLine choice)
{
    while (source != NO_INDEX) {
        const SourceLine *line = &profile->sources.items[source];
        if (line->caller == NO_INDEX || stops_at(line->file, choice))
            break;
        source = line->caller;
    }
    return source;
}

LineFrame choose_inlined_frame(const LineSpan *span, InlinedLine choice)
{
    for (size_t i = 0; i < span->depth; i++)
        if (i + 1 == span->depth || stops_at(span->frames[i].file, choice))
            return span->frames[i];
    return (LineFrame){0};
}
