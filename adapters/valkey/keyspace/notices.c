#include "keyspace/notices.h"

#include "keyspace/effects.h"
#include "value/lines.h"

#include <string.h>

#define MIN_BACKLOG_BYTES ((size_t)64 << 20)

static const struct {
    const char *suffix;
    entry_kind removal;
    const char *format; /* of the XADD's arguments: only an offer has the last field */
} topics[] = {
    // clang-format off
    [TOPIC_EXPIRED] = {":expired", ENTRY_DELIVERED, "!bcclc" "cs" "cb" "cb" "cb" "cl" "cb"},
    [TOPIC_OFFERS] = {":offers", ENTRY_ANNOUNCED, "!bcclc" "cs" "cb" "cb" "cb" "cl" "cb" "cl"},
    // clang-format on
};

static bool has_hash_tag(const char *name, size_t size)
{
    const char *open = memchr(name, '{', size);
    const char *close = open ? memchr(open, '}', size - (size_t)(open - name)) : NULL;
    return close && close > open + 1;
}

bool notices_stream_name(const vk_string *sale_name, topic about, buffer *out)
{
    size_t size;
    const char *name = server.StringPtrLen(sale_name, &size);
    const bool tagged = has_hash_tag(name, size);
    if (!tagged && (size == 0 || memchr(name, '}', size)))
        return false;
    put_text(out, tagged ? "" : "{");
    put_bytes(out, name, size);
    put_text(out, tagged ? "" : "}");
    put_text(out, topics[about].suffix);
    return true;
}

static bool append(vk_context *context, topic about, const buffer *stream, vk_string *name,
                   uint32_t max_length, const stored_hold *notice)
{
    buffer text = {0};
    put_decimal(&text, notice->hold.buyer);
    const size_t key_at = text.size;
    put_decimal(&text, notice->hold.key);
    const size_t id_at = text.size;
    put_decimal(&text, notice->hold.id);
    const size_t lines_at = text.size;
    put_lines_text(&text, notice->lines, notice->hold.line_count);
    // clang-format off
    vk_reply *reply = server.Call(context, "XADD", topics[about].format,
        stream->data, stream->size, "MAXLEN", "~", (long long)max_length, "*",
        "sale", name,
        "id", text.data + id_at, lines_at - id_at,
        "buyer", text.data, key_at,
        "key", text.data + key_at, id_at - key_at,
        "revision", (long long)notice->hold.revision,
        "lines", text.data + lines_at, text.size - lines_at,
        "deadline_ms", (long long)notice->deadline_ms);
    // clang-format on
    buffer_free(&text);
    return server_call_succeeded(reply);
}

/* How many of the oldest notices are beyond the outbox's bound. The bound leaves room for a full
 * stream's worth and then for every hold to expire at once, and is at least MIN_BACKLOG_BYTES. */
static size_t count_excess(const sale_object *self, const outbox *waiting)
{
    const uint64_t most = (uint64_t)self->own.max_notices + self->settings.max_holds;
    reader in = outbox_read(waiting);
    size_t excess = 0;
    for (; in.left > MIN_BACKLOG_BYTES && waiting->count - excess > most; excess++)
        get_stored_hold(&in);
    return excess;
}

/* Returns how many of the oldest `wanted` notices the stream took. */
static size_t append_oldest(vk_context *context, vk_string *name, const sale_object *self,
                            topic about, size_t wanted)
{
    buffer stream = {0};
    size_t count = 0;
    if (notices_stream_name(name, about, &stream))
        for (reader in = outbox_read(&self->outboxes[about]); count < wanted; count++) {
            const stored_hold notice = get_stored_hold(&in);
            if (!append(context, about, &stream, name, self->own.max_notices, &notice))
                break;
        }
    buffer_free(&stream);
    return count;
}

bool notices_deliver(vk_context *context, vk_string *name, sale_object *self, topic about,
                     size_t batch)
{
    outbox *waiting = &self->outboxes[about];
    if (waiting->count == 0)
        return true;
    const size_t excess = count_excess(self, waiting);
    const size_t wanted = excess + batch < waiting->count ? excess + batch : waiting->count;
    const size_t delivered = append_oldest(context, name, self, about, wanted);
    const size_t removed = delivered > excess ? delivered : excess;
    self->dropped_notices += removed - delivered;
    if (removed) {
        outbox_remove(waiting, removed);
        put_varint(effect_add(self, topics[about].removal), removed);
        effects_send(context, name);
    }
    return delivered == wanted;
}
