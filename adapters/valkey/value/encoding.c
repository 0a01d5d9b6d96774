#include "value/encoding.h"

#include "value/lines.h"

stored_hold stored_hold_at(const hf_hold *hold, const hf_line *lines, uint64_t at_ms)
{
    return (stored_hold){
        .hold = *hold,
        .start_ms = hold->age_ms < at_ms ? at_ms - hold->age_ms : 0,
        .deadline_ms = has_deadline(hold) ? at_ms + hold->ms_left : 0,
        .lines = lines,
    };
}

void put_stored_hold(buffer *out, const stored_hold *self)
{
    put_fixed64(out, self->hold.id);
    put_varint(out, self->hold.state == HF_HOLD_WAITING ? 2 : self->hold.state == HF_HOLD_SOLD);
    put_varint(out, self->hold.revision);
    put_varint(out, self->hold.buyer);
    put_varint(out, self->hold.key);
    put_fixed64(out, self->hold.request_digest);
    put_varint(out, self->start_ms);
    put_varint(out, self->deadline_ms);
    put_varint(out, self->hold.line_count);
    for (uint32_t i = 0; i < self->hold.line_count; i++) {
        put_varint(out, self->lines[i].kind);
        put_varint(out, self->lines[i].id);
        put_varint(out, self->lines[i].units);
        put_varint(out, self->lines[i].tariff);
    }
}

void put_own_settings(buffer *out, const own_settings *self)
{
    put_varint(out, self->max_notices);
    put_varint(out, self->offer_ttl_ms);
    put_varint(out, self->has_tariffs);
}

own_settings get_own_settings(reader *in)
{
    own_settings self = {.max_notices = get_u32(in)};
    self.offer_ttl_ms = get_count(in, MAX_TTL_MS);
    self.has_tariffs = get_flag(in);
    return self;
}

void put_limit(buffer *out, hf_scope scope, uint32_t id, uint32_t limit)
{
    put_varint(out, scope);
    put_varint(out, id);
    put_varint(out, limit);
}

void put_merge(buffer *out, uint32_t from, uint32_t into, uint64_t at_ms)
{
    put_varint(out, from);
    put_varint(out, into);
    put_varint(out, at_ms);
}

buffer *begin_entry(buffer *frame, uint64_t clock_ms, entry_kind kind)
{
    if (frame->size == 0) {
        put_varint(frame, ENCODING_VERSION);
        put_varint(frame, clock_ms);
    }
    put_varint(frame, kind);
    return frame;
}

stored_hold get_stored_hold(reader *in)
{
    static const hf_hold_state states[] = {HF_HOLD_HELD, HF_HOLD_SOLD, HF_HOLD_WAITING};
    stored_hold self = {.lines = hold_lines};
    self.hold.id = get_fixed64(in);
    self.hold.state = states[get_varint(in, 2)];
    self.hold.revision = get_u32(in);
    self.hold.buyer = get_varint(in, UINT64_MAX);
    self.hold.key = get_varint(in, UINT64_MAX);
    self.hold.request_digest = get_fixed64(in);
    self.start_ms = get_varint(in, MAX_TIME_MS);
    self.deadline_ms = get_varint(in, MAX_TIME_MS);
    self.hold.line_count = get_count(in, HF_SALE_MAX_LINES);
    for (uint32_t i = 0; i < self.hold.line_count; i++) {
        hold_lines[i] = (hf_line){.kind = (hf_line_kind)get_varint(in, HF_LINE_POOL)};
        hold_lines[i].id = get_u32(in);
        hold_lines[i].units = get_u32(in);
        hold_lines[i].tariff = get_u32(in);
    }
    return self;
}
