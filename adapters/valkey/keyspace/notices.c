#include "keyspace/notices.h"

#include "keyspace/effects.h"
#include "value/lines.h"

#include <string.h>

#define MIN_BACKLOG_BYTES ((size_t)64 << 20)

static bool has_hash_tag(const char *name, size_t size)
{
    const char *open = memchr(name, '{', size);
    const char *close = open ? memchr(open, '}', size - (size_t)(open - name)) : NULL;
    return close && close > open + 1;
}

bool notices_stream_name(const vk_string *sale_name, buffer *out)
{
    size_t size;
    const char *name = server.StringPtrLen(sale_name, &size);
    const bool tagged = has_hash_tag(name, size);
    if (!tagged && (size == 0 || memchr(name, '}', size)))
        return false;
    put_text(out, tagged ? "" : "{");
    put_bytes(out, name, size);
    put_text(out, tagged ? ":expired" : "}:expired");
    return true;
}

static bool append(vk_context *context, const buffer *stream, vk_string *name, uint32_t max_length,
                   const stored_hold *lapsed)
{
    buffer text = {0};
    put_decimal(&text, lapsed->hold.buyer);
    const size_t key_at = text.size;
    put_decimal(&text, lapsed->hold.key);
    const size_t id_at = text.size;
    put_decimal(&text, lapsed->hold.id);
    const size_t lines_at = text.size;
    put_lines_text(&text, lapsed->lines, lapsed->hold.line_count);
    // clang-format off
    vk_reply *reply = server.Call(context, "XADD", "!bcclc" "cs" "cb" "cb" "cb" "cl" "cb",
        stream->data, stream->size, "MAXLEN", "~", (long long)max_length, "*",
        "sale", name,
        "id", text.data + id_at, lines_at - id_at,
        "buyer", text.data, key_at,
        "key", text.data + key_at, id_at - key_at,
        "revision", (long long)lapsed->hold.revision,
        "lines", text.data + lines_at, text.size - lines_at);
    // clang-format on
    buffer_free(&text);
    return server_call_succeeded(reply);
}

/* How many of the oldest notices are beyond the outbox's bound. The bound leaves room for a full
 * stream's worth and then for every hold to expire at once, and is at least MIN_BACKLOG_BYTES. */
static size_t count_excess(const sale_object *self)
{
    const uint64_t most = (uint64_t)self->own.max_notices + self->settings.max_holds;
    reader in = outbox_read(&self->outbox);
    size_t excess = 0;
    for (; in.left > MIN_BACKLOG_BYTES && self->outbox.count - excess > most; excess++)
        get_stored_hold(&in);
    return excess;
}

/* Returns how many of the oldest `wanted` notices the stream took. */
static size_t append_oldest(vk_context *context, vk_string *name, const sale_object *self,
                            size_t wanted)
{
    buffer stream = {0};
    size_t count = 0;
    if (notices_stream_name(name, &stream))
        for (reader in = outbox_read(&self->outbox); count < wanted; count++) {
            const stored_hold lapsed = get_stored_hold(&in);
            if (!append(context, &stream, name, self->own.max_notices, &lapsed))
                break;
        }
    buffer_free(&stream);
    return count;
}

bool notices_deliver(vk_context *context, vk_string *name, sale_object *self, size_t batch)
{
    const size_t excess = count_excess(self);
    const size_t wanted = excess + batch < self->outbox.count ? excess + batch : self->outbox.count;
    const size_t delivered = append_oldest(context, name, self, wanted);
    const size_t removed = delivered > excess ? delivered : excess;
    self->dropped_notices += removed - delivered;
    if (removed) {
        outbox_remove(&self->outbox, removed);
        put_varint(effect_add(self, ENTRY_DELIVERED), removed);
        effects_send(context, name);
    }
    return delivered == wanted;
}
