#include "keyspace/notices.h"

#include "keyspace/effects.h"
#include "value/lines.h"
#include "value/outbox.h"

#include <string.h>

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

bool notices_deliver(vk_context *context, vk_string *name, sale_object *self, uint32_t most)
{
    buffer stream = {0};
    bool accepted = notices_stream_name(name, &stream);
    uint32_t count = 0;
    reader in = {.next = self->outbox.data, .left = self->outbox.size};
    while (accepted && in.left && count < most) {
        const stored_hold lapsed = get_stored_hold(&in);
        accepted = append(context, &stream, name, self->settings.max_notices, &lapsed);
        count += accepted;
    }
    buffer_free(&stream);
    if (count) {
        outbox_remove(self, count);
        put_varint(effect_add(self, ENTRY_DELIVERED), count);
        effects_send(context, name);
    }
    return accepted;
}
