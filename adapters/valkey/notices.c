#include "notices.h"

#include "reply.h"

#include <string.h>

#define MAX_OUTBOX_BYTES ((size_t)64 << 20)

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

void notices_add(shop *self, const record *lapsed)
{
    if (self->rules.max_notices == 0)
        return;
    if (self->outbox.size < MAX_OUTBOX_BYTES)
        put_record(&self->outbox, lapsed);
    else
        self->dropped_notices++;
}

void notices_forget(shop *self, uint32_t count)
{
    reader in = {.next = self->outbox.data, .left = self->outbox.size};
    for (; count && in.left; count--)
        get_record(&in);
    if (in.left == 0) {
        buffer_free(&self->outbox);
        return;
    }
    memmove(self->outbox.data, in.next, in.left);
    self->outbox.size = in.left;
}

static bool append(vk_context *context, const buffer *stream, vk_string *name, uint32_t max_length,
                   const record *lapsed)
{
    buffer text = {0};
    put_decimal(&text, lapsed->hold.buyer);
    const size_t key_at = text.size;
    put_decimal(&text, lapsed->hold.key);
    const size_t id_at = text.size;
    put_decimal(&text, lapsed->hold.id);
    const size_t lines_at = text.size;
    put_lines(&text, lapsed->lines, lapsed->hold.line_count);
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

bool notices_deliver(vk_context *context, vk_string *name, shop *self, uint32_t most)
{
    buffer stream = {0};
    bool accepted = notices_stream_name(name, &stream);
    uint32_t count = 0;
    reader in = {.next = self->outbox.data, .left = self->outbox.size};
    while (accepted && in.left && count < most) {
        const record lapsed = get_record(&in);
        accepted = append(context, &stream, name, self->rules.max_notices, &lapsed);
        count += accepted;
    }
    buffer_free(&stream);
    if (count) {
        notices_forget(self, count);
        put_number(effect_add(self, ENTRY_DELIVERED), count);
        effects_send(context, name);
    }
    return accepted;
}
