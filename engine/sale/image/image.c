/* Saving and loading a sale, section by section. */
#include "base/memory.h"
#include "sale/group/group.h"
#include "sale/image/envelope.h"
#include "sale/image/sections.h"

#include <inttypes.h>

/* In the order in which they are saved and loaded. Limits follow the holds, because a sale can be
 * given a capacity when it has more units taken than a counter with a limit may be restored to. */
static const struct {
    const char *tag;
    section_saver *save;
    section_loader *load;
} sections[] = {
    {"VENU", hfi_save_venue, hfi_load_venue},       {"RULE", hfi_save_rules, hfi_load_rules},
    {"SETS", hfi_save_settings, hfi_load_settings}, {"WAIT", hfi_save_waiting, hfi_load_waiting},
    {"HOLD", hfi_save_holds, hfi_load_holds},       {"NOTE", hfi_save_notices, hfi_load_notices},
    {"LIMS", hfi_save_limits, hfi_load_limits},     {"BLOK", hfi_save_blocks, hfi_load_blocks},
    {"CHAN", hfi_save_channels, hfi_load_channels}, {"NEXT", hfi_save_next_ids, hfi_load_next_ids},
};

enum {
    SECTIONS = sizeof sections / sizeof *sections
};

/* ---- saving ---- */

static void write_image(call *c, writer *to)
{
    hfi_envelope_begin(to);
    for (size_t i = 0; i < SECTIONS; i++) {
        writer section = hfi_section_begin(to);
        sections[i].save(c, &section);
        hfi_section_end(to, sections[i].tag, &section);
    }
    hfi_envelope_end(to);
}

hf_status hf_sale_save(hf_sale *sale, hf_image *image, hf_error *error)
{
    if (!sale || !image)
        return hfi_fail(error, HF_INVALID, "the sale or the image is NULL");
    call c = call_begin(sale);
    writer to = {0};
    write_image(&c, &to);
    /* The size changes between passes only if a feed's reader frees records that it had kept. */
    while (to.used != to.room) {
        hfi_release(&sale->allocator, to.bytes, (size_t)to.room);
        to = (writer){.room = to.used};
        if (to.room != (size_t)to.room ||
            !(to.bytes = hfi_allocate(&sale->allocator, (size_t)to.room)))
            return hfi_fail(error, HF_NO_MEMORY, "no memory for an image of %" PRIu64 " bytes",
                            to.room);
        write_image(&c, &to);
    }
    *image = (hf_image){to.bytes, (size_t)to.room, sale->allocator};
    return HF_OK;
}

void hf_image_free(hf_image *image)
{
    if (!image)
        return;
    hfi_release(&image->allocator, image->bytes, image->size);
    *image = (hf_image){0};
}

/* ---- loading ---- */

/* Finds every section before any is loaded, so that an image of a later release costs nothing. */
static hf_status find_sections(const loading *job, reader all, reader found[SECTIONS])
{
    for (size_t i = 0; i < SECTIONS; i++)
        found[i] = (reader){all.end, all.end, false};
    while (bytes_left(&all)) {
        char tag[TAG_BYTES + 1];
        reader section;
        const size_t left = bytes_left(&all);
        if (!hfi_section_next(&all, tag, &section))
            return DAMAGED(job, "its last %zu bytes before the checksum are no section", left);
        size_t i = 0;
        while (i < SECTIONS && strcmp(tag, sections[i].tag) != 0)
            i++;
        if (i == SECTIONS && tag_is_optional(tag))
            continue;
        if (i == SECTIONS)
            return hfi_fail(job->error, HF_INVALID,
                            "the image needs a later release: this one does not know section %s",
                            tag);
        if (bytes_left(&found[i]))
            return DAMAGED(job, "it has section %s twice", tag);
        found[i] = section;
    }
    return HF_OK;
}

static hf_status read_image(loading *job, const uint8_t *bytes, size_t size)
{
    reader all, found[SECTIONS];
    hf_status answer = hfi_envelope_open(bytes, size, &all, job->error);
    if (answer == HF_OK)
        answer = find_sections(job, all, found);
    for (size_t i = 0; answer == HF_OK && i < SECTIONS; i++) {
        answer = sections[i].load(job, &found[i]);
        if (found[i].failed || (answer == HF_OK && bytes_left(&found[i])))
            return DAMAGED(job, "section %s is missing or malformed", sections[i].tag);
    }
    return answer;
}

hf_status hf_sale_load(const void *bytes, size_t size, const hf_load_options *options,
                       hf_sale **sale, hf_error *error)
{
    static const hf_load_options defaults;
    options = options ? options : &defaults;
    if ((!bytes && size) || !sale)
        return hfi_fail(error, HF_INVALID, "the bytes or the sale is NULL");
    if (!allocator_is_valid(&options->allocator))
        return hfi_fail(error, HF_INVALID, "an allocator needs both allocate and release");
    if (options->group && options->clock.now_ms)
        return hfi_fail(error, HF_INVALID,
                        "a sale in a group uses its clock, so leave `clock` zero");
    loading job = {.options = options,
                   .clock = options->group ? hfi_group_clock(options->group) : options->clock,
                   .error = error};
    hf_status answer = read_image(&job, bytes, size);
    if (answer == HF_OK && options->group)
        answer = hf_group_add(options->group, job.call.sale, error);
    if (answer == HF_OK)
        *sale = job.call.sale;
    else
        hf_sale_destroy(job.call.sale);
    if (answer == HF_OK && options->renumbering)
        *options->renumbering = hfi_renumbering_publish(&job.numbers);
    else
        hf_renumbering_free(&job.numbers.shown);
    hf_venue_destroy(job.saved_venue);
    return answer;
}
