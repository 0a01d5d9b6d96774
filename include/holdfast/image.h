/* An image: a sale at rest, as bytes. Nothing here reads or writes a file.
 *
 * An image has the venue, the settings, the limits, the blocks, the channels, the holds with their
 * keys, the waiting list, and the pending notices. A held part of a bundle is saved as an ordinary
 * hold: see hf_group_restore_bundle. It has a version and a checksum, means the same on every
 * machine, and loads in every later release. docs/saving.md gives the format.
 */
#ifndef HOLDFAST_IMAGE_H
#define HOLDFAST_IMAGE_H

#include <holdfast/sale.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hf_image {
    void *bytes;
    size_t size;
    hf_allocator allocator; /* the sale's, which gave the bytes */
} hf_image;

/* Makes an image, which the caller frees. No other call on the sale may overlap it, though a read
 * of its feed may. It changes nothing: a hold that has lapsed unnoticed is saved as such.
 * HF_INVALID or HF_NO_MEMORY, with the cause in `error`. */
hf_status hf_sale_save(hf_sale *sale, hf_image *image, hf_error *error);

/* Frees the bytes and zeroes the struct. NULL and a zeroed struct are ignored. */
void hf_image_free(hf_image *image);

#define HF_NO_NUMBER UINT32_MAX

/* For each seat, area and category of the image's venue, its number in the loaded sale's, or
 * HF_NO_NUMBER if it has none. */
typedef struct hf_renumbering {
    uint32_t *seats, *areas, *categories;
    uint32_t seat_count, area_count, category_count;
    /* What was left out because its seat or pool is missing: */
    uint32_t dropped_blocks, dropped_limits, dropped_channels;
    uint32_t dropped_entries; /* of the waiting list: each lapses at once */
    uint64_t dropped_lines;   /* of notices and lapsed holds */
    hf_allocator allocator;   /* the load's, which gave the arrays */
} hf_renumbering;

/* Frees the arrays and zeroes the struct. NULL and a zeroed struct are ignored. */
void hf_renumbering_free(hf_renumbering *numbers);

typedef struct hf_load_options {
    hf_clock clock;
    hf_allocator allocator; /* for the sale, and for the image's venue */
    hf_group *group;        /* NULL: none. The sale uses its clock, so leave `clock` zero. */
    uint64_t downtime_ms;   /* since the save: taken off each time left, and added to each age */
    /* NULL: the image's own. Otherwise the sale is made on this one, which may be an edited map:
     * its seats and pools are matched with the image's by name. It is sealed and kept alive. */
    const hf_venue *venue;
    hf_renumbering *renumbering; /* may be NULL; filled in on HF_OK, for the caller to free */
    /* Drops the sale's seed, so that ids which were issued after the save, and lost in a crash, are
     * not issued again. A sale with no seed always loads so. */
    bool fresh_ids;
} hf_load_options;

/* Makes a sale from an image, with its holds under the same ids. `options` may be NULL.
 *
 * It expires nothing, so hf_sale_take_expired gives the notice of every hold that has lapsed,
 * however many have. A sale that keeps its seed answers the loading thread as the saved one would
 * have answered the saving thread, ids and the order of notices included. Statistics start at 0.
 *
 * HF_CORRUPT: not an image, or a damaged or truncated one.
 * HF_NOT_FOUND: `venue` lacks a seat or pool that is held or sold, or has a name twice that must be
 * matched. HF_FULL: `venue` is too small to give the holds' lines room.
 * HF_INVALID: a bad argument, or an image that needs a later release. HF_NO_MEMORY.
 * `error` has the cause, and names the seat or pool. */
hf_status hf_sale_load(const void *bytes, size_t size, const hf_load_options *options,
                       hf_sale **sale, hf_error *error);

#ifdef __cplusplus
}
#endif
#endif
