/* RESTORE brings a client's bytes here, so nothing in them is trusted. Every count is checked
 * against a bound before it sizes anything, and the engine validates every value. */
#include "value/apply.h"

#include "value/encoding.h"
#include "value/version1.h"

#include <stdio.h>

static hf_status damaged(hf_error *error, const char *what)
{
    snprintf(error->message, sizeof error->message, "%s", what);
    return HF_INVALID;
}

static hf_status apply_image(sale_object *self, reader *in, uint64_t at_ms, hf_error *error)
{
    self->own = get_own_settings(in);
    size_t size;
    const char *image = get_sized(in, &size);
    return in->failed ? HF_INVALID : sale_object_load(self, image, size, at_ms, error);
}

static hf_status apply_hold(sale_object *self, reader *in, hf_error *error)
{
    stored_hold stored = get_stored_hold(in);
    if (in->failed)
        return HF_INVALID;
    const uint64_t at_ms = self->clock_ms;
    hf_hold *hold = &stored.hold;
    hold->venue_fingerprint = self->fingerprint;
    hold->age_ms = at_ms > stored.start_ms ? at_ms - stored.start_ms : 0;
    if (has_deadline(hold)) {
        /* At least 1: with 0 the engine would expire the hold here, which only a primary may do. */
        const uint64_t ms_left = stored.deadline_ms > at_ms ? stored.deadline_ms - at_ms : 1;
        hold->ms_left = ms_left < UINT32_MAX ? (uint32_t)ms_left : UINT32_MAX;
    }
    sale_object_track_deadline(self, hold);
    return hf_sale_restore(self->sale, hold, stored.lines, error);
}

static hf_status apply_end(sale_object *self, reader *in)
{
    const hf_hold_id id = get_fixed64(in);
    const hf_status status = hf_sale_release(self->sale, id, HF_ANY_REVISION);
    return status == HF_ALREADY_SOLD ? hf_sale_cancel(self->sale, id, HF_ANY_REVISION) : status;
}

static hf_status apply_left(sale_object *self, reader *in)
{
    const hf_status status = hf_sale_release(self->sale, get_fixed64(in), HF_ANY_REVISION);
    return status == HF_GONE ? HF_OK : status;
}

static hf_status apply_expire(sale_object *self, reader *in)
{
    const stored_hold lapsed = get_stored_hold(in);
    if (in->failed)
        return HF_INVALID;
    /* HF_GONE is normal in a snapshot of version 1, which has this entry in place of NOTICE. */
    const hf_status status = hf_sale_release(self->sale, lapsed.hold.id, HF_ANY_REVISION);
    if (status != HF_OK && status != HF_GONE)
        return status;
    sale_object_add_notice(self, TOPIC_EXPIRED, &lapsed);
    return HF_OK;
}

static hf_status apply_notice(sale_object *self, reader *in, topic about)
{
    const stored_hold notice = get_stored_hold(in);
    if (in->failed)
        return HF_INVALID;
    sale_object_add_notice(self, about, &notice);
    return HF_OK;
}

static hf_status apply_limit(sale_object *self, reader *in)
{
    const hf_scope scope = (hf_scope)get_varint(in, HF_SCOPE_CATEGORY);
    const uint32_t id = get_u32(in);
    const uint32_t limit = get_u32(in);
    return in->failed ? HF_INVALID : hf_sale_set_limit(self->sale, scope, id, limit);
}

static hf_status apply_block(sale_object *self, reader *in, bool block)
{
    const uint32_t seat = get_u32(in);
    if (in->failed)
        return HF_INVALID;
    return block ? hf_sale_block(self->sale, seat) : hf_sale_unblock(self->sale, seat);
}

static hf_status apply_assign(sale_object *self, reader *in)
{
    const uint32_t seat = get_u32(in);
    const uint32_t channel = get_u32(in);
    return in->failed ? HF_INVALID : hf_sale_assign(self->sale, seat, channel);
}

static hf_status apply_merge(sale_object *self, reader *in)
{
    const uint32_t from = get_u32(in);
    const uint32_t into = get_u32(in);
    const uint64_t at_ms = get_varint(in, self->clock_ms + UINT32_MAX);
    if (in->failed)
        return HF_INVALID;
    const uint32_t in_ms = at_ms > self->clock_ms ? (uint32_t)(at_ms - self->clock_ms) : 0;
    const hf_status status = hf_sale_restore_merge(self->sale, from, into, in_ms);
    sale_object_find_due(self);
    return status;
}

static hf_status apply_entry(sale_object *self, reader *in, uint64_t at_ms, hf_error *error)
{
    const uint32_t kind = get_u32(in);
    if (self->stopped)
        return damaged(error, "an entry follows the one that stops the sale");
    if (kind == ENTRY_STOPPED) {
        sale_object_stop(self, get_string(in));
        return HF_OK;
    }
    if ((kind == ENTRY_IMAGE || kind == ENTRY_DEFINE) != (self->sale == NULL))
        return damaged(error, "a sale must be defined first, and once");
    switch (kind) {
    case ENTRY_IMAGE:
        return apply_image(self, in, at_ms, error);
    case ENTRY_DEFINE:
        return version1_define(self, in, at_ms, error);
    case ENTRY_HOLD:
        return apply_hold(self, in, error);
    case ENTRY_END:
        return apply_end(self, in);
    case ENTRY_LEFT:
        return apply_left(self, in);
    case ENTRY_EXPIRE:
        return apply_expire(self, in);
    case ENTRY_NOTICE:
        return apply_notice(self, in, TOPIC_EXPIRED);
    case ENTRY_DELIVERED:
        outbox_remove(&self->outboxes[TOPIC_EXPIRED], get_u32(in));
        return HF_OK;
    case ENTRY_OFFER:
        return apply_notice(self, in, TOPIC_OFFERS);
    case ENTRY_ANNOUNCED:
        outbox_remove(&self->outboxes[TOPIC_OFFERS], get_u32(in));
        return HF_OK;
    case ENTRY_ASSIGN:
        return apply_assign(self, in);
    case ENTRY_MERGE:
        return apply_merge(self, in);
    case ENTRY_TICK:
        sale_object_find_due(self);
        return HF_OK;
    case ENTRY_LIMIT:
        return apply_limit(self, in);
    case ENTRY_BLOCK:
    case ENTRY_UNBLOCK:
        return apply_block(self, in, kind == ENTRY_BLOCK);
    default:
        return damaged(error, "an entry is of an unknown kind");
    }
}

hf_status apply_frame(sale_object *self, const char *frame, size_t size, hf_error *error)
{
    reader in = {.next = frame, .left = size};
    const uint32_t version = get_u32(&in);
    if (version == 0 || version > ENCODING_VERSION)
        return damaged(error, "the encoding is of a version that this release cannot read");
    const uint64_t at_ms = get_varint(&in, MAX_TIME_MS);
    if (self->sale && !in.failed)
        sale_object_set_clock(self, at_ms);
    self->has_roll = false;
    self->offers_due = self->own.offer_ttl_ms != 0;
    error->message[0] = '\0';
    hf_status status;
    do
        status = apply_entry(self, &in, at_ms, error);
    while (status == HF_OK && in.left);
    if (in.failed)
        return damaged(error, "an entry is cut short or has a number out of range");
    if (status != HF_OK && !error->message[0])
        snprintf(error->message, sizeof error->message, "an entry does not fit the sale (%s)",
                 hf_status_name(status));
    return status;
}
