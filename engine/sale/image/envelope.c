#include "sale/image/envelope.h"

#include "base/status.h"
#include "sale/image/checksum.h"

#include <inttypes.h>

static const char magic[] = "HFIMAGE";

enum {
    HEADER_BYTES = sizeof magic + 4 + 8,
    SECTION_HEADER_BYTES = TAG_BYTES + 8,
    CHECKSUM_BYTES = 8,
};

void hfi_envelope_begin(writer *to)
{
    put_bytes(to, magic, sizeof magic);
    put(to, 4, IMAGE_VERSION);
    put(to, 8, to->room);
}

void hfi_envelope_end(writer *to)
{
    uint8_t *at = reserve(to, CHECKSUM_BYTES);
    if (at)
        number_set(at, CHECKSUM_BYTES, hfi_checksum(to->bytes, (size_t)(at - to->bytes)));
}

writer hfi_section_begin(const writer *image)
{
    return (writer){image->bytes, image->room, image->used + SECTION_HEADER_BYTES};
}

void hfi_section_end(writer *image, const char *tag, const writer *section)
{
    const uint64_t size = section->used - image->used - SECTION_HEADER_BYTES;
    if (!size)
        return;
    put_bytes(image, tag, TAG_BYTES);
    put(image, 8, size);
    image->used += size;
}

hf_status hfi_envelope_open(const uint8_t *bytes, size_t size, reader *sections, hf_error *error)
{
    if (!size)
        return hfi_fail(error, HF_CORRUPT, "the image is empty");
    if (memcmp(bytes, magic, size < sizeof magic ? size : sizeof magic) != 0)
        return hfi_fail(error, HF_CORRUPT,
                        "this is not the image of a sale: it does not start with %s", magic);
    if (size < HEADER_BYTES + CHECKSUM_BYTES)
        return hfi_fail(error, HF_CORRUPT, "the image is truncated: it ends at byte %zu", size);
    const uint8_t *checksum = bytes + size - CHECKSUM_BYTES;
    *sections = (reader){bytes + sizeof magic, checksum, false};
    const uint32_t version = get_u32(sections);
    const uint64_t saved_size = get(sections, 8);
    if (size != saved_size)
        return hfi_fail(
            error, HF_CORRUPT, "the image %s: it has %zu bytes, and its header says %" PRIu64,
            size < saved_size ? "is truncated" : "goes on past its end", size, saved_size);
    if (hfi_checksum(bytes, size - CHECKSUM_BYTES) != number_at(checksum, CHECKSUM_BYTES))
        return hfi_fail(error, HF_CORRUPT, "the image is damaged: its checksum does not match");
    if (!version)
        return hfi_fail(error, HF_CORRUPT, "the image is damaged: there is no version 0");
    if (version > IMAGE_VERSION)
        return hfi_fail(
            error, HF_INVALID,
            "the image needs a later release: it has version %u, and this one reads up to %d",
            version, IMAGE_VERSION);
    return HF_OK;
}

bool hfi_section_next(reader *sections, char tag[TAG_BYTES + 1], reader *section)
{
    for (size_t i = 0; i < TAG_BYTES; i++)
        tag[i] = (char)get(sections, 1);
    tag[TAG_BYTES] = 0;
    const uint64_t size = get(sections, 8);
    const uint8_t *first = get_bytes(sections, size);
    *section = (reader){first, sections->at, false};
    return !sections->failed &&
           strspn(tag, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz") == TAG_BYTES;
}
