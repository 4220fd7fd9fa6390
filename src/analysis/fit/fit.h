/* Decides which slice of an executable a recording belongs to, at what load offset, and whether
 * it belongs to it at all. */
#pragma once

#include "base/output.h"
#include "model/module_finder.h"

typedef enum { SIGNAL_DISAGREES = -1, SIGNAL_SILENT, SIGNAL_AGREES } Signal;

/* How well a recording fits an image at one offset. The counts are of the addresses probed. */
typedef struct {
    Signal build_id, bounds;
    uint64_t recorded_end, expected_end;
    uint32_t after_call; /* Callees just after a call to mcount; return addresses after a call. */
    uint32_t at_entry;   /* Callees at a function's first byte, as in GNU's gmon.sum. */
    uint32_t misplaced;  /* Those that are neither. */
    uint32_t after_other_call; /* Those of the misplaced that follow some call. */
    uint32_t before_clone;     /* Those at an entry whose next function GNU gprof does not see. */
    uint32_t unexplained;      /* Those of the misplaced that no signal frame accounts for. */
    uint32_t misdirected;      /* Arcs whose call instruction leads to another function. */
    uint32_t in_code, outside_code; /* Samples and call sites. */
    bool is_mismatch;
} FitSigns;

typedef enum { OFFSET_NONE, OFFSET_GIVEN, OFFSET_VERIFIED, OFFSET_GUESSED } OffsetSource;

typedef struct {
    Image *image;
    /* The path by which the recording's own mappings know the image; NULL if they do not. */
    const char *mapped_path;
    uint64_t offset; /* Otherwise: run-time address less link address. */
    OffsetSource offset_source;
    bool arcs_are_exchanged, has_lost_clones;
    FitSigns evidence;
} Fit;

typedef struct {
    bool has_offset;
    uint64_t offset;
    bool is_quick; /* Probe fewer addresses: for one of many profiles of the same executable. */
} FitOptions;

/* Chooses among slices whose extents have been found. A poor fit is no error: see
 * evidence.is_mismatch. It is one if no slice has the recording's width and byte order, or if
 * several fit equally well. The error does not name the profile. */
bool fit_recording(const Recording *recording, Image *slices, size_t slice_count,
                   const FitOptions *options, Fit *fit, Error *error);

/* Puts right what the fit found, so that later steps need not know: exchanged arcs, and the word
 * size where the format does not show it. */
void fit_normalise(const Fit *fit, Recording *recording);

/* Says what was guessed or does not fit. `name` is the profile's. */
void fit_diagnose(const Fit *fit, const char *name, Diagnostics *diagnostics);
/* Says that a mismatch was left out. */
void fit_diagnose_left_out(const Fit *fit, const char *name, Diagnostics *diagnostics);
/* Whether something speaks for the fit, and not merely nothing against it. */
bool fit_is_verified(const Fit *fit);
/* Writes why the fit is a mismatch, as a clause. */
void put_evidence(const FitSigns *evidence, Output *out);

/* The mapping that stands for `image`, by build id or name. Failing that it is the program's,
 * unless its build id shows that another program was recorded. NULL if there is none. */
const Mapping *mapping_of_image(const Recording *recording, const Image *image);
/* How well the mappings with this path fit the image. */
FitSigns weigh_mapped_image(const Recording *recording, const char *path, const Image *image);

/* Whether such signs are enough to take a file that has another name than the mapping. */
bool mapped_fit_is_proof(const Recording *recording, const FitSigns *evidence, const Image *image);

/* Finds where a -pg library was loaded from the calls into it, and adds a mapping for it. False
 * if no call fits it, or several places fit equally well. */
bool place_library(Recording *recording, const Fit *fit, const Image *library);
