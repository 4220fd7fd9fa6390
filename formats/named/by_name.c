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

static uint32_t unknown_location(Profile *profile)
{
    uint32_t module = named_module(profile, "<unknown>");
    return named_location(profile, named_function(profile, module, NULL, NULL, 0), NULL, 0);
}

/* Samples that follow each other mostly have the same outer frames. */
static uint32_t stack_of_callers(Profile *profile, NamedFrames *frames)
{
    const IndexArray *locations = &frames->locations;
    IndexArray *path = &frames->path;
    size_t shared = 0;
    while (shared < path->count && shared + 1 < locations->count &&
           profile->stacks.items[path->items[shared]].location ==
               locations->items[locations->count - 1 - shared])
        shared++;
    path->count = shared;
    uint32_t stack = shared ? *ARRAY_LAST(path) : NO_INDEX;
    for (size_t i = locations->count - shared; i-- > 1;) {
        stack = profile_stack(profile, (Stack){locations->items[i], stack});
        ARRAY_PUSH(path, stack);
    }
    return stack;
}

bool place_named_sample(Profile *profile, NamedFrames *frames, Sample *sample, Error *error)
{
    if (frames->locations.count > DEEPEST_STACK)
        return FAIL(error, "a stack has more frames than the limit of %d", DEEPEST_STACK);
    sample->stack = stack_of_callers(profile, frames);
    sample->location =
        frames->locations.count ? frames->locations.items[0] : unknown_location(profile);
    return true;
}

bool add_named_sample(Profile *profile, NamedFrames *frames, Sample sample, Error *error)
{
    if (!place_named_sample(profile, frames, &sample, error))
        return false;
    if (sample.weight)
        profile_add_sample(profile, sample);
    return true;
}

void named_frames_free(NamedFrames *frames)
{
    ARRAY_FREE(&frames->locations);
    ARRAY_FREE(&frames->path);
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
