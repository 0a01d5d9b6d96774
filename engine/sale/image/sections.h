/* The sections of an image. Each has a function that saves it and one that loads it, side by side
 * in one file, and a row in the table of image.c. docs/saving.md gives their layouts, and the rules
 * for adding to them.
 *
 * A save runs more than once, first to measure. A load is given an empty
 * reader if the image lacks its section. It trusts nothing that it reads, and takes no more memory
 * or time than the section's size warrants. */
#ifndef HOLDFAST_SALE_IMAGE_SECTIONS_H
#define HOLDFAST_SALE_IMAGE_SECTIONS_H

#include "base/status.h"
#include "sale/image/bytes.h"
#include "sale/image/renumber.h"
#include "sale/state/thread.h"

/* A load in progress. Each section finds what those before it have filled in. */
typedef struct loading {
    const hf_load_options *options;
    hf_clock clock;
    hf_error *error;
    hf_venue *saved_venue; /* NULL if options->venue has the same fingerprint */
    renumbering numbers;
    reader rules; /* that section, which is read with the settings */
    call call;    /* on the new sale, with the clock read */
} loading;

/* For what no save writes. The format is a string literal, and has at least one argument.
 * The status is spelt out, so that the static analyzer knows it. */
#define DAMAGED(job, format, ...)                                                                  \
    (hfi_fail((job)->error, HF_CORRUPT, "the image is damaged: " format, __VA_ARGS__),             \
     (hf_status)HF_CORRUPT)

/* A load that finds its section malformed fails the reader, and may then answer HF_OK. */
typedef void section_saver(call *c, writer *to);
typedef hf_status section_loader(loading *job, reader *from);

/* venue.c */
section_saver hfi_save_venue;
section_loader hfi_load_venue;

/* settings.c */
section_saver hfi_save_rules, hfi_save_settings, hfi_save_limits, hfi_save_blocks;
section_loader hfi_load_rules, hfi_load_settings, hfi_load_limits, hfi_load_blocks;

/* channels.c */
section_saver hfi_save_channels;
section_loader hfi_load_channels;

/* waiting.c */
section_saver hfi_save_waiting;
section_loader hfi_load_waiting;

/* holds.c */
section_saver hfi_save_holds, hfi_save_notices;
section_loader hfi_load_holds, hfi_load_notices;

/* next_ids.c */
section_saver hfi_save_next_ids;
section_loader hfi_load_next_ids;

#endif
