/* What every image has, of any version: a header, tagged sections, and a checksum. */
#ifndef HOLDFAST_SALE_IMAGE_ENVELOPE_H
#define HOLDFAST_SALE_IMAGE_ENVELOPE_H

#include "sale/image/bytes.h"

enum {
    IMAGE_VERSION = 1,
    TAG_BYTES = 4,
};

/* The result is an image only if it fills the writer's room exactly. */
void hfi_envelope_begin(writer *to);
void hfi_envelope_end(writer *to);

/* A section is what is written between these two. An empty one is left out. */
writer hfi_section_begin(const writer *image);
void hfi_section_end(writer *image, const char *tag, const writer *section);

/* Checks the size, the checksum and the version, and gives what lies between the header and the
 * checksum. HF_CORRUPT, or HF_INVALID for a later version. */
hf_status hfi_envelope_open(const uint8_t *bytes, size_t size, reader *sections, hf_error *error);

/* Takes the next section off `sections`, with its tag as a string. False if it is malformed. */
bool hfi_section_next(reader *sections, char tag[TAG_BYTES + 1], reader *section);

/* Whether a release that does not know the section may load the image without it. */
static inline bool tag_is_optional(const char *tag)
{
    return tag[0] >= 'a';
}

#endif
