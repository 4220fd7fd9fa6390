#include "formats/named/by_name.h"

#include "base/text.h"
#include "formats/profile/perf/naming.h"

uint32_t named_module(Profile *profile, const char *path)
{
    return profile_module(profile, (Module){.path = path ? path : UNKNOWN_PROGRAM,
                                            .is_program = !path || perf_path_is_program(path)});
}

uint32_t named_function(Profile *profile, uint32_t module, const char *name, const char *file,
                        uint32_t line)
{
    CLEANUP(arena_free) Arena scratch = {0};
    const char *path = profile->modules.items[module].path;
    const char *symbol = name           ? name
                         : *path == '<' ? "<unknown>"
                                        : arena_format(&scratch, "<%s>", path_base(path));
    return profile_function(profile, (Function){.symbol = profile_text(profile, symbol),
                                                .file = file,
                                                .line = line,
                                                .address = NO_ADDRESS,
                                                .module = module,
                                                .is_invented = !name});
}

uint32_t named_location(Profile *profile, uint32_t function, const char *file, uint32_t line)
{
    uint32_t source =
        file ? profile_source(profile, (SourceLine){.file = file, .line = line, .caller = NO_INDEX})
             : NO_INDEX;
    return profile_location(profile, (Location){NO_ADDRESS, function, source, NO_ADDRESS});
}

bool add_named_sample(Profile *profile, const IndexArray *locations, Sample sample, Error *error)
{
    if (locations->count > DEEPEST_STACK)
        return FAIL(error, "a stack has more frames than the limit of %d", DEEPEST_STACK);
    sample.stack = NO_INDEX;
    for (size_t i = locations->count; i-- > 1;)
        sample.stack = profile_stack(profile, (Stack){locations->items[i], sample.stack});
    sample.location =
        locations->count
            ? locations->items[0]
            : named_location(
                  profile,
                  named_function(profile, named_module(profile, "<unknown>"), NULL, NULL, 0), NULL,
                  0);
    if (sample.weight)
        profile_add_sample(profile, sample);
    return true;
}

void notice_mismatch_mark(Reading *reading, const char *text)
{
    if (strstr(text, MISMATCH_MARK) || strstr(text, "The figures may belong to other functions"))
        diagnose(reading->diagnostics, DIAG_EXECUTABLE_MISMATCH,
                 "%s was made with --allow-mismatch, so its figures may belong to other functions",
                 reading->path);
}

void warn_of_cut(Reading *reading)
{
    diagnose(
        reading->diagnostics, DIAG_TRUNCATED,
        "%s: cut short at line %zu; what came before was read, so the report may be incomplete",
        reading->path, reading->stream->line_number);
}
