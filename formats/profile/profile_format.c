#include "formats/profile/profile_format.h"

#include "base/numbers.h"
#include "base/text.h"
#include "formats/profile/reader.h"

/* The first to recognise a file reads it, so those without a magic number come last. */
static const ProfileFormat *const formats[] = {
    &ld_profile_format, /* Before GNU's, whose magic number it shares. */
    &recorder_format,           &gnu_format,   &darwin_format,     &solaris_format,
    &solaris_ld_profile_format, &bsd44_format, &gperftools_format, &bsd_old_format,
};

const ProfileFormat *profile_format_of(Bytes bytes)
{
    for (size_t i = 0; i < LENGTH_OF(formats); i++)
        if (formats[i]->recognise(bytes))
            return formats[i];
    return NULL;
}

const ProfileFormat *profile_format_named(const char *name)
{
    for (size_t i = 0; i < LENGTH_OF(formats); i++)
        if (text_equal(formats[i]->name, name))
            return formats[i];
    return NULL;
}

/* Whether the file has line feeds, each after a carriage return, or has had bytes replaced by
 * U+FFFD. A sound file may do either by chance, so this only explains damage found otherwise. */
static bool was_converted_as_text(Bytes bytes)
{
    static const char replaced[] = "\xef\xbf\xbd";
    bool has_line_feed = false;
    const uint8_t *end = bytes.data + bytes.size;
    if (memmem(bytes.data, SMALLER(bytes.size, (size_t)64), replaced, sizeof replaced - 1))
        return true;
    for (const uint8_t *at = bytes.data; (at = memchr(at, '\n', (size_t)(end - at))); at++) {
        if (at == bytes.data || at[-1] != '\r')
            return false;
        has_line_feed = true;
    }
    return has_line_feed;
}

/* Writers that do not let a 16-bit bin wrap stop at its top. A sum goes on in another histogram. */
static void mark_full_bins(Recording *recording)
{
    CLEANUP(pair_map_free) PairMap ranges = {0};
    FOR_EACH (histogram, &recording->histograms) {
        if ((*pair_map_slot(&ranges, histogram->low, histogram->high))++ != NO_INDEX)
            return;
        FOR_EACH (bin, &histogram->bins)
            if (bin->count > UINT16_MAX)
                return;
    }
    FOR_EACH (histogram, &recording->histograms)
        FOR_EACH (bin, &histogram->bins)
            bin->is_lower_bound = bin->count == UINT16_MAX;
}

bool recording_read(const ProfileFormat *format, Bytes bytes, const Target *hint,
                    Recording *recording, Error *error)
{
    if (!format->recognise(bytes)) {
        const ProfileFormat *actual = profile_format_of(bytes);
        if (actual)
            return FAIL(error, "it is %s, not %s; leave out --file-format", actual->description,
                        format->description);
        return FAIL(error, "it is not %s", format->description);
    }
    recording->format = format->name;
    recording->unit_letter = 's';
    recording->site_rounding = 1;
    bool is_read = format->read(bytes, hint, recording, error);
    if ((!is_read || diagnostics_find(&recording->diagnostics, DIAG_TRUNCATED)) &&
        was_converted_as_text(bytes))
        is_read = FAIL(error, "damaged by being copied as text; copy it again in binary mode, "
                              "or mark it \"binary\" in .gitattributes");
    if (!recording->has_exact_counts)
        mark_full_bins(recording);
    return is_read || FAIL_WITHIN(error, "%s", format->description);
}
