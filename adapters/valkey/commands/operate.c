/* An operator's commands: limits, stock, blocks, channels and the audit. */
#include "commands/commands.h"
#include "commands/reply.h"
#include "keyspace/effects.h"

void command_limit(invocation *self)
{
    uint32_t id;
    const hf_scope scope = take_scope(self, &id);
    const uint32_t limit = take_limit(self);
    if (!open_to_write(self))
        return;
    const hf_status status = hf_sale_set_limit(self->object->sale, scope, id, limit);
    if (status != HF_OK) {
        fail(self, status, "only the sale and its own pools and quotas have a limit to set");
        return;
    }
    effect_limit(self->object, scope, id);
    commit(self);
    reply_ok(self);
}

void command_add(invocation *self)
{
    uint32_t id;
    const hf_scope scope = take_scope(self, &id);
    const int32_t units = take_i32(self, "the count of units");
    if (!open_to_write(self))
        return;
    const hf_status status = hf_sale_add_units(self->object->sale, scope, id, units);
    if (status != HF_OK) {
        fail(
            self, status,
            "only the sale and its own pools and quotas have a limit, which must stay from 0 to %u",
            HF_NO_LIMIT - 1);
        return;
    }
    const uint32_t limit = effect_limit(self->object, scope, id);
    commit(self);
    server.ReplyWithLongLong(self->context, limit);
}

/* Takes all the arguments that are left. The caller frees the result. */
static uint32_t *take_seats(invocation *self, size_t *count)
{
    *count = (size_t)self->left;
    uint32_t *seats = server.Calloc(*count + 1, sizeof *seats);
    for (size_t i = 0; i < *count; i++)
        seats[i] = take_u32(self, "the seat");
    return seats;
}

/* Nothing else runs between this check and the change, which makes the command all or nothing. */
static bool check_seats(invocation *self, const uint32_t *seats, size_t count, bool block)
{
    for (size_t i = 0; i < count && !self->failed; i++) {
        uint8_t state;
        if (hf_sale_seat_states(self->object->sale, seats[i], 1, &state) != HF_OK)
            fail(self, HF_INVALID, "there is no seat %u", seats[i]);
        else if (block && (state == HF_SEAT_HELD || state == HF_SEAT_SOLD))
            fail(self, HF_TAKEN, "seat %u", seats[i]);
    }
    return !self->failed;
}

static void set_blocks(invocation *self, bool block)
{
    size_t count;
    uint32_t *seats = take_seats(self, &count);
    if (open_to_write(self) && check_seats(self, seats, count, block)) {
        for (size_t i = 0; i < count; i++) {
            if ((block ? hf_sale_block : hf_sale_unblock)(self->object->sale, seats[i]) == HF_OK)
                put_varint(effect_add(self->object, block ? ENTRY_BLOCK : ENTRY_UNBLOCK), seats[i]);
            if (effects_are_large())
                effects_send(self->context, self->name);
        }
        commit(self);
        reply_ok(self);
    }
    server.Free(seats);
}

void command_block(invocation *self)
{
    set_blocks(self, true);
}

void command_unblock(invocation *self)
{
    set_blocks(self, false);
}

static void assign_seats(invocation *self, const uint32_t *seats, size_t count, uint32_t channel)
{
    for (size_t i = 0; i < count; i++) {
        /* The seats have been checked, so only the first can fail. */
        const hf_status status = hf_sale_assign(self->object->sale, seats[i], channel);
        if (status != HF_OK) {
            fail(self, status, "channel %u is closed", channel);
            return;
        }
        buffer *entry = effect_add(self->object, ENTRY_ASSIGN);
        put_varint(entry, seats[i]);
        put_varint(entry, channel);
        if (effects_are_large())
            effects_send(self->context, self->name);
    }
    commit(self);
    reply_ok(self);
}

void command_assign(invocation *self)
{
    const uint32_t channel = take_channel(self);
    size_t count;
    uint32_t *seats = take_seats(self, &count);
    if (open_to_write(self) && check_seats(self, seats, count, false))
        assign_seats(self, seats, count, channel);
    server.Free(seats);
}

void command_merge(invocation *self)
{
    const uint32_t from = take_channel(self);
    const uint32_t into = take_channel(self);
    const uint32_t in_ms = self->left ? (uint32_t)take_number(self, "in_ms", 0, MAX_TTL_MS) : 0;
    if (!open_to_write(self))
        return;
    sale_object *object = self->object;
    const hf_status status = hf_sale_merge_channel(object->sale, from, into, in_ms);
    if (status == HF_INVALID) {
        fail(self, status, "both channels must be open, and none may pass to itself");
    } else if (status != HF_OK) {
        refuse(self, status, NULL);
    } else {
        put_merge(effect_add(object, ENTRY_MERGE), from, into, object->clock_ms + in_ms);
        sale_object_find_due(object);
        commit(self);
        reply_ok(self);
    }
}

void command_audit(invocation *self)
{
    if (!open_to_read(self))
        return;
    hf_error error = {{0}};
    const hf_status status = hf_sale_audit(self->object->sale, &error);
    if (status == HF_OK)
        reply_ok(self);
    else
        fail(self, status, "%s", error.message);
}
