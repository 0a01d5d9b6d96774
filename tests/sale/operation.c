#include "sale/operation.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *const verb_names[VERBS] = {
    "hold",    "buy",    "amend",   "exchange", "confirm_part", "renew", "confirm",
    "release", "cancel", "inspect", "count",    "limit",        "block", "unblock",
    "clear",   "sweep",  "notice",  "stats",    "restore",      "wait",
};

static hf_status dispatch(hf_sale *sale, const operation *c, answer *a)
{
    const hf_request request = {c->buyer,      c->key,   c->ttl_ms, c->lines,
                                c->line_count, c->flags, a->lines,  c->room};
    const hf_change change = {c->id,    c->revision, c->lines, c->line_count,
                              c->flags, a->lines,    c->room};
    switch (c->verb) {
    case HOLD:
        return hf_sale_hold(sale, &request, &a->hold, &a->why);
    case BUY:
        return hf_sale_buy(sale, &request, &a->hold, &a->why);
    case AMEND:
        return hf_sale_amend(sale, &change, &a->hold, &a->why);
    case EXCHANGE:
        return hf_sale_exchange(sale, &change, &a->hold, &a->why);
    case CONFIRM_PART:
        return hf_sale_confirm_part(sale, &change, &a->hold, &a->why);
    case RENEW:
        return hf_sale_renew(sale, c->id, c->ttl_ms, &a->number);
    case CONFIRM:
        return hf_sale_confirm(sale, c->id, c->revision, &a->hold);
    case RELEASE:
        return hf_sale_release(sale, c->id, c->revision);
    case CANCEL:
        return hf_sale_cancel(sale, c->id, c->revision);
    case INSPECT:
        return hf_sale_inspect(sale, c->id, &a->hold, a->lines, c->room);
    case COUNT:
        return hf_sale_count(sale, c->scope, c->target, &a->count);
    case SET_LIMIT:
        return hf_sale_set_limit(sale, c->scope, c->target, c->number);
    case BLOCK:
        return hf_sale_block(sale, c->target);
    case UNBLOCK:
        return hf_sale_unblock(sale, c->target);
    case CLEAR_POOL:
        return hf_sale_clear_pool(sale, c->target, &a->number);
    case SWEEP:
        a->number = (uint32_t)hf_sale_sweep(sale, c->number);
        return HF_OK;
    case TAKE_EXPIRED:
        return hf_sale_take_expired(sale, &a->hold, a->lines, c->room);
    case STATS:
        (void)hf_sale_sweep(sale, SIZE_MAX);
        return hf_sale_get_stats(sale, &a->stats);
    case RESTORE:
        /* Restoring over the same hold, lapsed unnoticed, leaves no notice. The model cannot know
         * what has been noticed, so this settles it first. */
        (void)hf_sale_inspect(sale, c->saved.id, &(hf_hold){0}, NULL, 0);
        return hf_sale_restore(sale, &c->saved, c->lines, NULL);
    default:
        return HF_OK;
    }
}

void operation_perform(hf_sale *sale, const operation *c, answer *a)
{
    memset(a, 0, offsetof(answer, lines));
    a->status = dispatch(sale, c, a);
}

bool operation_asks_the_same(const operation *a, const operation *b)
{
    return a->verb == b->verb && a->line_count == b->line_count &&
           !memcmp(a->lines, b->lines, a->line_count * sizeof *a->lines);
}

static void print_field(const char *name, uint64_t value)
{
    if (value)
        (void)fprintf(stderr, " %s=%" PRIu64, name, value);
}

static void print_lines(const hf_line *lines, uint32_t count)
{
    static const char *const kinds[] = {"?", "seat", "pool", "best", "best-in", "pool-in"};
    for (const hf_line *line = lines; line < lines + count; line++) {
        (void)fprintf(stderr, " [%s %d", kinds[line->kind % 6], (int)line->id);
        print_field("units", line->kind == HF_LINE_SEAT && line->units == 1 ? 0 : line->units);
        print_field("tariff", line->tariff);
        print_field("flags", line->flags);
        (void)fputc(']', stderr);
    }
}

static void print_hold(const hf_hold *hold)
{
    if (hold->id)
        (void)fprintf(stderr, " #%" PRIx64, hold->id);
    print_field("state", hold->state);
    print_field("rev", hold->revision);
    print_field("buyer", hold->buyer);
    print_field("key", hold->key);
    print_field("left", hold->ms_left);
    print_field("age", hold->age_ms);
    print_field("repeat", hold->repeat);
}

static void print_answer(const operation *c, const answer *a)
{
    print_hold(&a->hold);
    if (a->status == HF_OK && c->verb != CONFIRM)
        print_lines(a->lines, a->hold.line_count);
    print_field("line", a->why.line);
    print_field("scope", a->why.scope);
    print_field("scope_id", a->why.scope_id);
    print_field("free", a->why.free + a->count.free);
    print_field("limit", a->count.limit);
    print_field("held", a->count.held);
    print_field("sold", a->count.sold);
    print_field("expiries", a->stats.expiries);
    print_field("dropped", a->stats.dropped_notices);
    print_field("records", a->stats.records_in_use);
    print_field("next", a->stats.next_deadline_ms);
    print_field("number", a->number);
}

void operation_print(const operation *c, const answer *a)
{
    (void)fputs(verb_names[c->verb], stderr);
    print_hold(c->verb == RESTORE ? &c->saved : &(hf_hold){.id = c->id});
    print_lines(c->lines, c->line_count);
    print_field("buyer", c->buyer);
    print_field("key", c->key);
    print_field("ttl", c->verb == HOLD || c->verb == RENEW ? c->ttl_ms : 0);
    print_field("rev", c->revision == HF_ANY_REVISION ? 0 : c->revision);
    print_field("flags", c->flags);
    print_field("room+1", c->room == CALL_LINES ? 0 : c->room + 1);
    print_field("scope", c->scope);
    print_field("target", c->target);
    print_field("number", c->number);
    (void)fprintf(stderr, " -> %s", a ? hf_status_name(a->status) : "frozen");
    if (a)
        print_answer(c, a);
    (void)fputc('\n', stderr);
}
