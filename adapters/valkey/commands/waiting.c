/* The waiting list's commands. */
#include "commands/commands.h"
#include "commands/options.h"
#include "commands/reply.h"
#include "keyspace/effects.h"
#include "keyspace/offers.h"

static void refuse_join(invocation *self, hf_status status, const hf_refusal *why)
{
    if (status == HF_INVALID && !self->object->settings.max_waiting_lists)
        fail(self, status, "the sale was created without WAITINGLISTS");
    else if (status == HF_INVALID)
        fail(self, status,
             "a buyer other than 0 waits for one BEST or POOL line of this sale, of up to MAXLINES "
             "seats or %u "
             "units",
             HF_SALE_MAX_WAITING_UNITS);
    else if (status == HF_FULL && !has_max_holds(self))
        fail(self, status, "parties wait for WAITINGLISTS different lines already");
    else
        refuse_new_hold(self, status, why);
}

void command_join(invocation *self)
{
    hf_request wanted = {.buyer = take_buyer(self)};
    wanted.ttl_ms = take_ttl(self);
    const hold_options asked = take_hold_options(self, TAKES_LINES | TAKES_KEY);
    if (!open_to_write(self))
        return;
    wanted.key = asked.key;
    wanted.lines = asked.lines;
    wanted.line_count = asked.line_count;
    wanted.flags = asked.flags;
    hf_hold entry;
    hf_refusal why = {0};
    const hf_status status = hf_sale_join(self->object->sale, &wanted, &entry, &why);
    if (status != HF_OK) {
        refuse_join(self, status, &why);
        return;
    }
    if (!entry.repeat)
        offers_note_entry(self->object, entry.id);
    effect_hold(self->object, &entry);
    commit(self);
    reply_grant(self, &entry);
}

void command_place(invocation *self)
{
    const hf_hold_id id = take_id(self);
    if (!open_to_read(self))
        return;
    uint32_t place;
    hf_line line;
    const hf_status status = hf_sale_get_place(self->object->sale, id, &place, &line);
    if (status != HF_OK) {
        fail(self, status,
             status == HF_GONE ? "no such entry: it left, lapsed or had its offer"
                               : "the hold is not an entry of the waiting list");
        return;
    }
    server.ReplyWithMap(self->context, 2);
    reply_field(self, "place", place);
    reply_name(self, "line");
    reply_lines(self, &line, 1);
}

void command_offer(invocation *self)
{
    const uint32_t ttl_ms = take_ttl(self);
    if (!open_to_write(self))
        return;
    hf_hold offer;
    const hf_status status = offers_make_next(self->object, ttl_ms, &offer);
    commit(self);
    if (status == HF_OK)
        reply_hold(self, &offer);
    else if (status == HF_NOT_FOUND)
        server.ReplyWithNull(self->context);
    else
        refuse_new_hold(self, status, NULL);
}
