#include "formats/named/apple/frames.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

void binary_set_uuid(Binary *binary, const char *text)
{
    uint8_t any_bits = 0;
    for (size_t i = 0; i < UUID_SIZE; i++, text += 2) {
        text += *text == '-';
        if (!isxdigit((uint8_t)text[0]) || !isxdigit((uint8_t)text[1]))
            return;
        binary->uuid[i] = (uint8_t)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
        any_bits |= binary->uuid[i];
    }
    binary->has_uuid = any_bits != 0;
}

void binary_bind(Binary *binary, Reading *reading)
{
    if (binary->is_bound)
        return;
    binary->is_bound = true;
    Mapping mapping = {.path = binary->path,
                       .build_id = {binary->uuid, UUID_SIZE},
                       .start = binary->start,
                       .end = binary->end,
                       .placement = PLACED_BY_BASE,
                       .anchor = binary->start,
                       .is_program = binary->is_program};
    binary->opened = binary->has_uuid && binary->start
                         ? code_open(&reading->code, &mapping, &binary->module)
                         : NO_INDEX;
    if (binary->opened != NO_INDEX)
        return;
    CLEANUP(arena_free) Arena scratch = {0};
    binary->module = profile_module(
        reading->profile,
        (Module){.path = binary->path,
                 .format = *binary->path == '<' ? NULL : "macho",
                 .arch = binary->arch,
                 .build_id = binary->has_uuid ? text_hex(&scratch, binary->uuid, UUID_SIZE) : NULL,
                 .is_program = binary->is_program});
}

Binary unknown_binary(void)
{
    return (Binary){.path = "<unknown>"};
}

/* An address that is the same in every run. The linker starts a 64-bit program at 4 GiB and a
 * library at 0, so it is also the link address of nearly all of them. The kernel is the program of
 * one process and a library of the rest, and must have the same addresses in all. */
static uint64_t lasting_address(const Binary *binary, uint64_t address)
{
    const uint64_t program_base = UINT64_C(1) << 32, kernel_base = UINT64_C(1) << 63;
    if (!binary->start || address < binary->start)
        return NO_ADDRESS;
    bool is_wide_program =
        binary->is_program && binary->start >= program_base && binary->start < kernel_base;
    return address - binary->start + (is_wide_program ? program_base : 0);
}

static uint32_t addressless_location(Profile *profile, uint32_t function, uint32_t source)
{
    return profile_location(profile, (Location){NO_ADDRESS, function, source, NO_ADDRESS});
}

uint32_t location_without_line(Profile *profile, uint32_t location)
{
    return addressless_location(profile, function_at(profile, location), NO_INDEX);
}

uint32_t invented_location(Reading *reading, Binary *binary, const char *name)
{
    binary_bind(binary, reading);
    Profile *profile = reading->profile;
    Function function = {.symbol = profile_text(profile, name),
                         .address = NO_ADDRESS,
                         .module = binary->module,
                         .is_invented = true};
    return addressless_location(profile, profile_function(profile, function), NO_INDEX);
}

/* Nothing says where such code starts or ends, so each address is a row. */
static uint32_t unnamed_location(Reading *reading, Binary *binary, uint64_t address)
{
    binary->has_unnamed_frames = true;
    uint64_t lasting = lasting_address(binary, address);
    char name[sizeof "<unknown 0x0123456789abcdef>"];
    snprintf(name, sizeof name, "<unknown 0x%" PRIx64 ">",
             lasting == NO_ADDRESS ? address : lasting);
    return invented_location(reading, binary, address ? name : "<unknown>");
}

static uint32_t source_of(Profile *profile, NamedFrame frame)
{
    if (!frame.file || !frame.line)
        return NO_INDEX;
    return profile_source(profile,
                          (SourceLine){.file = frame.file, .line = frame.line, .caller = NO_INDEX});
}

/* An app without its dSYM has no lines, though the tool may have had them. */
static uint32_t with_reported_line(Profile *profile, uint32_t location, NamedFrame frame)
{
    Location found = profile->locations.items[location];
    if (found.source != NO_INDEX || !frame.file || !frame.line)
        return location;
    return addressless_location(profile, found.function, source_of(profile, frame));
}

uint32_t frame_location(Reading *reading, Binary *binary, NamedFrame frame)
{
    Profile *profile = reading->profile;
    binary_bind(binary, reading);
    uint32_t located = frame.address
                           ? code_locate(&reading->code, binary->opened, frame.address, frame.name)
                           : NO_INDEX;
    if (located != NO_INDEX) {
        binary->has_unnamed_frames |=
            !frame.name &&
            text_starts_with(profile->functions.items[function_at(profile, located)].symbol, "<");
        return with_reported_line(profile, located, frame);
    }
    if (!frame.name)
        return unnamed_location(reading, binary, frame.address);
    Function function = {.symbol = profile_text(profile, frame.name),
                         .address = lasting_address(binary, frame.entry),
                         .module = binary->module};
    return addressless_location(profile, profile_function(profile, function),
                                source_of(profile, frame));
}

const char *real_name(const char *name)
{
    if (!name || !*name || text_equal(name, "???"))
        return NULL;
    bool is_address =
        text_starts_with(name, "0x") && !name[2 + strspn(name + 2, "0123456789abcdefABCDEF")];
    return is_address ? NULL : name;
}

void advise_on_unnamed_frames(const Reading *reading, const Binary *binary, Diagnostics *advice)
{
    if (!binary->is_program || !binary->has_unnamed_frames)
        return;
    CLEANUP(arena_free) Arena scratch = {0};
    diagnose(advice, DIAG_UNNAMED_FRAMES,
             "%s: some frames of %s have no name; give the dSYM or the unstripped program of that "
             "build as well",
             reading->path, text_printable(&scratch, path_base(binary->path)));
}
