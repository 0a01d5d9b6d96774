#include "model/events/carry.h"

#include "model/process/limits.h"

#include <holdfast/group.h>

#include <inttypes.h>

static bool places_are_alike(const hf_place *a, const hf_place *b)
{
    return a->rank == b->rank && a->aisle_before == b->aisle_before && a->x == b->x && a->y == b->y;
}

/* The fingerprint covers the names and the order. */
static bool venues_are_alike(const hf_venue *a, const hf_venue *b)
{
    hf_venue_info size = {0}, other = {0};
    hf_venue_get_info(a, &size);
    hf_venue_get_info(b, &other);
    bool alike = size.fingerprint == other.fingerprint;
    hf_area areas[2];
    for (uint32_t id = 0; alike && id < size.areas; id++)
        alike = hf_venue_get_area(a, id, &areas[0], NULL) == HF_OK &&
                hf_venue_get_area(b, id, &areas[1], NULL) == HF_OK &&
                areas[0].units == areas[1].units && areas[0].on_request == areas[1].on_request;
    hf_seat_info seats[2];
    for (uint32_t id = 0; alike && id < size.seats; id++)
        alike = hf_venue_get_seat(a, id, &seats[0]) == HF_OK &&
                hf_venue_get_seat(b, id, &seats[1]) == HF_OK &&
                places_are_alike(&seats[0].place, &seats[1].place);
    return alike;
}

bool sales_are_alike(const hf_sale *a, const hf_sale *b)
{
    hf_sale_settings x = {0}, y = {0};
    hf_sale_get_settings(a, &x);
    hf_sale_get_settings(b, &y);
    return x.buyer_limit == y.buyer_limit && x.max_lifetime_ms == y.max_lifetime_ms &&
           x.max_holds == y.max_holds && x.max_waiting_lists == y.max_waiting_lists &&
           x.strict_waiting == y.strict_waiting && x.index_buyers == y.index_buyers &&
           venues_are_alike(hf_sale_venue(a), hf_sale_venue(b));
}

static void copy_limit(const hf_sale *from, hf_sale *to, hf_scope scope, uint32_t id)
{
    uint32_t limit;
    if (hf_sale_get_limit(from, scope, id, &limit) == HF_OK)
        hf_sale_set_limit(to, scope, id, limit);
}

static void copy_limits_and_blocks(const hf_sale *from, hf_sale *to, struct carried_limits limits)
{
    hf_venue_info size = {0};
    hf_sale_settings settings = {0};
    hf_venue_get_info(hf_sale_venue(to), &size);
    hf_sale_get_settings(to, &settings);
    if (limits.capacity)
        copy_limit(from, to, HF_SCOPE_SALE, 0);
    for (uint32_t id = 0; limits.quotas && id < settings.quota_count; id++)
        copy_limit(from, to, HF_SCOPE_QUOTA, id);
    for (uint32_t id = 0; id < size.areas; id++)
        copy_limit(from, to, HF_SCOPE_AREA, id);
    uint8_t state;
    for (uint32_t seat = 0; seat < size.seats; seat++)
        if (hf_sale_seat_states(from, seat, 1, &state) == HF_OK && state == HF_SEAT_BLOCKED)
            hf_sale_block(to, seat);
}

static void copy_channels(const hf_sale *from, hf_sale *to)
{
    uint8_t channel;
    for (uint32_t seat = 0; hf_sale_seat_channels(from, seat, 1, &channel) == HF_OK; seat++)
        if (channel != 0)
            hf_sale_assign(to, seat, channel);
    for (uint32_t id = 0, into, in_ms; id < HF_SALE_CHANNELS; id++)
        if (hf_sale_get_merge(from, id, &into, &in_ms) == HF_OK)
            hf_sale_restore_merge(to, id, into, in_ms);
}

static bool copy_holds(hf_sale *from, hf_sale *to, hf_error *error)
{
    hf_hold hold;
    hf_line lines[MAX_LINES];
    hf_hold_id id;
    hf_error why;
    for (uint64_t cursor = 0; hf_sale_next_hold(from, &cursor, &id) == HF_OK;)
        if (hf_sale_inspect(from, id, &hold, lines, MAX_LINES) == HF_OK &&
            hf_sale_restore(to, &hold, lines, &why) != HF_OK)
            return fail(error, "hold %" PRIu64 " cannot be restored: %.180s", id, why.message);
    return true;
}

/* A copy of a bundle's part would be an ordinary hold, which could be paid for alone. Of a hold
 * that has lapsed meanwhile, it is too late to tell whether it was one. */
static void drop_bundle_parts(hf_sale *from, hf_sale *to)
{
    hf_hold_id id;
    uint32_t parts;
    for (uint64_t cursor = 0; hf_sale_next_hold(to, &cursor, &id) == HF_OK;)
        if (hf_sale_get_bundle(from, id, NULL, 0, &parts) != HF_NOT_FOUND)
            hf_sale_release(to, id, HF_ANY_REVISION);
}

static hf_image image_of(hf_sale *sale)
{
    hf_image image = {0};
    hf_sale_save(sale, &image, NULL);
    must(image.bytes);
    return image;
}

/* NULL after a failure. */
static hf_sale *copy_of(hf_sale *sale, const hf_load_options *options, hf_error *why)
{
    hf_image image = image_of(sale);
    hf_sale *copy;
    const hf_status status = hf_sale_load(image.bytes, image.size, options, &copy, why);
    hf_image_free(&image);
    return status == HF_OK ? copy : NULL;
}

bool carry_over(hf_sale *from, hf_sale *to, struct carried_limits limits, hf_renumbering *numbers,
                hf_error *error)
{
    hf_error why;
    hf_sale *moved =
        copy_of(from, &(hf_load_options){.venue = hf_sale_venue(to), .renumbering = numbers}, &why);
    if (!moved)
        return fail(error, "the seat map has changed, and cannot be matched: %.200s", why.message);
    copy_limits_and_blocks(moved, to, limits);
    copy_channels(moved, to);
    const bool ok = copy_holds(moved, to, error);
    hf_sale_destroy(moved);
    drop_bundle_parts(from, to);
    return ok;
}

hf_image image_without_holds(hf_sale *sale)
{
    hf_sale *copy = must(copy_of(sale, &(hf_load_options){.venue = hf_sale_venue(sale)}, NULL));
    hf_hold_id id;
    for (uint64_t cursor = 0; hf_sale_next_hold(copy, &cursor, &id) == HF_OK;)
        if (hf_sale_release(copy, id, HF_ANY_REVISION) == HF_ALREADY_SOLD)
            hf_sale_cancel(copy, id, HF_ANY_REVISION);
    hf_sale_sweep(copy, SIZE_MAX);
    const hf_image image = image_of(copy);
    hf_sale_destroy(copy);
    return image;
}
