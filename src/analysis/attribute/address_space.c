#include "analysis/attribute/address_space.h"

#include "analysis/fit/evidence.h"
#include "base/numbers.h"
#include "base/search.h"
#include "base/sort.h"
#include "base/text.h"

static Binding *bind(Attribution *attribution, Image *image, Module module)
{
    Profile *profile = attribution->profile;
    uint32_t missing = image ? NO_INDEX : profile_module(profile, module);
    FOR_EACH (known, &attribution->bindings)
        if ((*known)->image == image && (image || (*known)->module == missing))
            return *known;
    Binding *binding = binding_create(profile, &attribution->options, image, module);
    ARRAY_PUSH(&attribution->bindings, binding);
    return binding;
}

static Binding *bind_image(Attribution *attribution, Image *image, bool is_program,
                           bool is_profiler)
{
    CLEANUP(arena_free) Arena scratch = {0};
    Bytes id = image->build_id;
    /* The C library has mcount too, so a library counts calls only once one is seen. */
    return bind(attribution, image,
                (Module){.path = image->path,
                         .format = image->format,
                         .arch = image->arch,
                         .build_id = id.size ? text_hex(&scratch, id.data, id.size) : NULL,
                         .is_program = is_program,
                         .is_profiler = is_profiler,
                         .counts_calls = is_program && image->calls_mcount});
}

typedef struct {
    const Recording *recording;
    const Mapping *mapping;
} Sought;

static bool is_sought(void *context, const Image *image, bool needs_proof, Error *error)
{
    const Sought *sought = context;
    FitSigns evidence = weigh_mapped_image(sought->recording, sought->mapping->path, image);
    if (!evidence.is_mismatch)
        return !needs_proof || mapped_fit_is_proof(sought->recording, &evidence, image);
    CLEANUP(output_free) Output why = {0};
    put_evidence(&evidence, &why);
    return FAIL(error, "%s is another build: %s", image->path, output_text(&why));
}

static Image *find_image(AddressSpace *space, const Mapping *mapping, Error *error)
{
    const Fit *fit = space->fit;
    if (fit->mapped_path && text_equal(mapping->path, fit->mapped_path))
        return fit->image;
    const ModuleFinder *finder = &space->attribution->finder;
    ModuleQuery query = {mapping, &space->recording->target, fit->image, is_sought,
                         &(Sought){space->recording, mapping}};
    return finder->find(finder->context, &query, error);
}

static Binding *bind_missing(AddressSpace *space, const Mapping *mapping, const Error *error)
{
    Diagnostics *diagnostics = space->attribution->diagnostics;
    /* The kernel's own mappings, such as [vdso], are in no file. */
    bool is_expected = *mapping->path == '[' || mapping->is_profiler || mapping->may_lack_file;
    if (!is_expected && mapping->is_program)
        diagnose(diagnostics, DIAG_MISSING_MODULE,
                 "the program %s is shown as one row (%s); name the build that ran", mapping->path,
                 error->message);
    else if (!is_expected)
        diagnose(diagnostics, DIAG_MISSING_MODULE,
                 "%s is shown as one row (%s); --sysroot or --library can say where it is now",
                 mapping->path, error->message);
    CLEANUP(arena_free) Arena scratch = {0};
    Bytes id = mapping->build_id;
    return bind(space->attribution, NULL,
                (Module){.path = mapping->path,
                         .build_id = id.size ? text_hex(&scratch, id.data, id.size) : NULL,
                         .is_program = mapping->is_program,
                         .is_profiler = mapping->is_profiler});
}

static void place_image(AddressSpace *space, size_t index, const Image *image)
{
    PlacedMapping *placed = &space->mappings[index];
    placed->offset = mapping_offset(&space->recording->mappings.items[index], image);
    if (!placed->end && image_code_bounds(image, &placed->start, &placed->end)) {
        placed->start = link_address(image, placed->start, -placed->offset);
        placed->end = link_address(image, placed->end, -placed->offset);
    }
}

/* A second mapping of the program's file, as V8 makes, is the program too. */
static bool maps_program(const AddressSpace *space, const Mapping *mapping)
{
    return mapping->is_program ||
           (space->program_mapping != NO_INDEX &&
            text_equal(mapping->path,
                       space->recording->mappings.items[space->program_mapping].path));
}

static Binding *bind_mapping(AddressSpace *space, size_t index)
{
    const Mapping *mapping = &space->recording->mappings.items[index];
    Error error;
    Image *image = find_image(space, mapping, &error);
    if (image)
        place_image(space, index, image);
    return image ? bind_image(space->attribution, image, maps_program(space, mapping),
                              mapping->is_profiler)
                 : bind_missing(space, mapping, &error);
}

/* Only a build id can match it with the same program in another snapshot. */
static void remember_program(Attribution *attribution, const Mapping *mapping)
{
    Bytes id = mapping->build_id;
    const char *known = attribution->idle_program.path;
    if (!id.size || (known && strcmp(known, mapping->path) <= 0))
        return;
    Profile *profile = attribution->profile;
    attribution->idle_program = (Module){.path = profile_text(profile, mapping->path),
                                         .build_id = text_hex(&profile->arena, id.data, id.size),
                                         .is_program = true};
}

static int compare_starts(uint32_t a, uint32_t b, const void *mappings)
{
    return COMPARE(((const PlacedMapping *)mappings)[a].start,
                   ((const PlacedMapping *)mappings)[b].start);
}

void address_space_open(AddressSpace *space, Attribution *attribution, const Recording *recording,
                        const Fit *fit)
{
    size_t count = recording->mappings.count;
    *space = (AddressSpace){.attribution = attribution,
                            .recording = recording,
                            .fit = fit,
                            .mappings = allocate(count, sizeof(PlacedMapping)),
                            .program_mapping = NO_INDEX};
    if (fit->image && !fit->mapped_path)
        space->program = bind_image(attribution, fit->image, true, false);
    for (size_t i = 0; i < count; i++) {
        const Mapping *mapping = &recording->mappings.items[i];
        /* With --load-offset, that and not the recording says where the program was. */
        if (space->program && mapping->is_program)
            continue;
        space->mappings[i] = (PlacedMapping){.start = mapping->start,
                                             .end = mapping->end,
                                             .is_anonymous = mapping_is_anonymous(mapping)};
        Error ignored;
        Image *image = mapping->end ? NULL : find_image(space, mapping, &ignored);
        if (image)
            place_image(space, i, image);
        if (mapping->is_program)
            remember_program(attribution, mapping);
        if (mapping->is_program && space->program_mapping == NO_INDEX)
            space->program_mapping = (uint32_t)i;
    }
    space->by_address = sorted_order(count, compare_starts, space->mappings);
}

void address_space_close(AddressSpace *space)
{
    free(space->mappings);
    free(space->by_address);
    for (size_t i = 0; i < space->generated.functions.count; i++)
        if (space->generated_bindings[i])
            binding_destroy(space->generated_bindings[i]);
    free((void *)space->generated_bindings);
    generated_code_free(&space->generated);
}

static uint32_t mapping_at(const AddressSpace *space, uint64_t address)
{
    size_t begun = COUNT_LEADING(i, space->recording->mappings.count,
                                 space->mappings[space->by_address[i]].start <= address);
    uint32_t index = begun ? space->by_address[begun - 1] : NO_INDEX;
    return index != NO_INDEX && address < space->mappings[index].end ? index : NO_INDEX;
}

static Place place_in(AddressSpace *space, uint32_t index, uint64_t address)
{
    PlacedMapping *placed = &space->mappings[index];
    if (!placed->binding)
        placed->binding = bind_mapping(space, index);
    const Image *image = placed->binding->image;
    return (Place){placed->binding, image ? link_address(image, address, placed->offset) : 0,
                   false};
}

/* To get huge pages, a program replaces its code with a copy in anonymous memory. A library may
 * have been unloaded instead, so its place proves nothing. */
static bool find_moved_code(AddressSpace *space, uint64_t address, Place *place)
{
    const uint64_t largest_program = UINT64_C(4) << 30;
    if (space->program_mapping == NO_INDEX)
        return false;
    uint64_t start = space->mappings[space->program_mapping].start;
    if (LARGER(address, start) - SMALLER(address, start) > largest_program)
        return false;
    *place = place_in(space, space->program_mapping, address);
    return place->binding->image && image_code_section_at(place->binding->image, place->address);
}

/* Such a function is known by its name alone, so that it is one in all processes and all runs,
 * however often it was compiled. */
static Binding *bind_generated(Attribution *attribution, const char *name)
{
    Profile *profile = attribution->profile;
    Binding *binding =
        binding_create(profile, &attribution->options, NULL, (Module){.path = "[jit]"});
    binding->whole = profile_function(profile, (Function){.symbol = profile_text(profile, name),
                                                          .address = NO_ADDRESS,
                                                          .module = binding->module});
    return binding;
}

static bool find_generated(AddressSpace *space, uint64_t address, Place *place)
{
    const ModuleFinder *finder = &space->attribution->finder;
    GeneratedCode *code = &space->generated;
    if (!space->sought_generated) {
        space->sought_generated = true;
        space->has_generated = finder->find_generated(finder->context, space->recording, code);
        space->generated_bindings = allocate(code->functions.count, sizeof(Binding *));
    }
    uint32_t index = generated_code_at(code, address);
    if (index == NO_INDEX)
        return false;
    Binding **binding = &space->generated_bindings[index];
    if (!*binding)
        *binding = bind_generated(space->attribution, code->functions.items[index].name);
    *place = (Place){*binding, 0, false};
    return true;
}

Place address_space_find(AddressSpace *space, uint64_t address, uint32_t mapping)
{
    bool is_named = mapping != ANY_MAPPING && space->mappings[mapping - 1].end;
    uint32_t index = is_named ? mapping - 1 : mapping_at(space, address);
    if (index == NO_INDEX && space->program && address != OUTSIDE_CALLER)
        return (Place){space->program, link_address(space->fit->image, address, space->fit->offset),
                       false};
    if (index == NO_INDEX && !space->unknown)
        space->unknown = bind(space->attribution, NULL, (Module){.path = "<unknown>"});
    if (index == NO_INDEX)
        return (Place){space->unknown, 0, true};
    Place place = {0};
    bool is_anonymous = space->mappings[index].is_anonymous;
    if (is_anonymous &&
        (find_moved_code(space, address, &place) || find_generated(space, address, &place)))
        return place;
    place = place_in(space, index, address);
    place.is_in_no_file = space->recording->mappings.items[index].has_no_file &&
                          !(is_anonymous && space->has_generated);
    return place;
}
