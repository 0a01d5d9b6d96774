#include "value/outbox.h"

#include <string.h>

void outbox_add(outbox *self, const stored_hold *notice)
{
    put_stored_hold(&self->bytes, notice);
    self->count++;
}

void outbox_remove(outbox *self, size_t count)
{
    if (count >= self->count) {
        buffer_free(&self->bytes);
        *self = (outbox){0};
        return;
    }
    reader in = outbox_read(self);
    for (size_t i = 0; i < count; i++)
        get_stored_hold(&in);
    self->count -= count;
    self->head = self->bytes.size - in.left;
    /* Closing the gap only once it is half of the buffer keeps a long drain linear. */
    if (self->head >= in.left) {
        memmove(self->bytes.data, in.next, in.left);
        self->bytes.size = in.left;
        self->head = 0;
    }
}

reader outbox_read(const outbox *self)
{
    if (self->count == 0)
        return (reader){0};
    return (reader){.next = self->bytes.data + self->head, .left = self->bytes.size - self->head};
}
