#include "value/outbox.h"

#include <string.h>

#define MAX_OUTBOX_BYTES ((size_t)64 << 20)

void outbox_add(sale_object *self, const stored_hold *lapsed)
{
    if (self->settings.max_notices == 0)
        return;
    if (self->outbox.size < MAX_OUTBOX_BYTES)
        put_stored_hold(&self->outbox, lapsed);
    else
        self->dropped_notices++;
}

void outbox_remove(sale_object *self, uint32_t count)
{
    reader in = {.next = self->outbox.data, .left = self->outbox.size};
    for (; count && in.left; count--)
        get_stored_hold(&in);
    if (in.left == 0) {
        buffer_free(&self->outbox);
        return;
    }
    memmove(self->outbox.data, in.next, in.left);
    self->outbox.size = in.left;
}
