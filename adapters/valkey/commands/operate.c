/* An operator's commands: limits, blocks and the audit. */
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
    put_limit(effect_add(self->object, ENTRY_LIMIT), scope, id, limit);
    effects_send(self->context, self->name);
    reply_ok(self);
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
    const size_t count = (size_t)self->left;
    uint32_t *seats = server.Calloc(count, sizeof *seats);
    for (size_t i = 0; i < count; i++)
        seats[i] = take_u32(self, "the seat");
    if (open_to_write(self) && check_seats(self, seats, count, block)) {
        for (size_t i = 0; i < count; i++) {
            if ((block ? hf_sale_block : hf_sale_unblock)(self->object->sale, seats[i]) == HF_OK)
                put_varint(effect_add(self->object, block ? ENTRY_BLOCK : ENTRY_UNBLOCK), seats[i]);
            if (effects_are_large())
                effects_send(self->context, self->name);
        }
        effects_send(self->context, self->name);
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
