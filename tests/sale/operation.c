#include "sale/operation.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *const verb_names[VERBS] = {
    "hold",   "buy",     "amend",  "exchange", "confirm_part", "renew", "confirm", "release",
    "cancel", "consume", "place",  "holds",    "inspect",      "move",  "join",    "offer",
    "holder", "assign",  "merge",  "count",    "limit",        "add",   "block",   "unblock",
    "clear",  "sweep",   "notice", "stats",    "restore",      "wait",
};

static hf_status walk_holds_of(hf_sale *sale, const operation *c, answer *a)
{
    uint32_t met = 0;
    uint64_t cursor = 0;
    for (hf_hold_id id; hf_sale_next_hold_of(sale, c->buyer, &cursor, &id) == HF_OK; a->number++)
        met += id == c->id;
    return !met ? HF_GONE : met == 1 ? HF_OK : HF_CORRUPT;
}

static hf_status move(hf_sale *sale, const operation *c, answer *a)
{
    hf_move moves[CALL_MOVES];
    for (uint32_t i = 0; i < c->move_count; i++) {
        const call_move *it = &c->moves[i];
        moves[i] = (hf_move){it->from,       it->revision, c->lines + it->first_line,
                             it->line_count, it->buyer,    it->key,
                             it->into,       c->flags};
    }
    return hf_sale_move(sale, moves, c->move_count, a->received, &a->why);
}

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
    case CONSUME:
        return hf_sale_consume(sale, c->id, c->revision);
    case PLACE:
        return hf_sale_get_place(sale, c->id, &a->number, a->lines);
    case HOLDS_OF:
        return walk_holds_of(sale, c, a);
    case MOVE:
        return move(sale, c, a);
    case JOIN:
        return hf_sale_join(sale, &request, &a->hold, &a->why);
    case OFFER:
        return hf_sale_offer(sale, c->ttl_ms, &a->hold, a->lines, c->room);
    case HOLDER:
        return hf_sale_seat_holder(sale, c->target, &a->hold.id);
    case ASSIGN:
        return hf_sale_assign(sale, c->target, c->number);
    case MERGE:
        return hf_sale_merge_channel(sale, c->target, c->number, c->ttl_ms);
    case ADD_UNITS:
        return hf_sale_add_units(sale, c->scope, c->target, (int32_t)c->number);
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

bool operation_names(const operation *c, hf_hold_id id)
{
    for (const call_move *it = c->moves; id && it < c->moves + c->move_count; it++)
        if (it->from == id || it->into == id)
            return true;
    return c->id == id;
}

bool operation_asks_the_same(const operation *a, const operation *b)
{
    for (uint32_t i = 0; i < a->move_count; i++) {
        const call_move *x = &a->moves[i], *y = &b->moves[i];
        if (x->from != y->from || x->into != y->into || x->buyer != y->buyer || x->key != y->key ||
            x->line_count != y->line_count)
            return false;
    }
    return a->verb == b->verb && a->move_count == b->move_count && a->line_count == b->line_count &&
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

static void print_moves(const operation *c)
{
    for (const call_move *it = c->moves; it < c->moves + c->move_count; it++) {
        (void)fprintf(stderr, " {#%" PRIx64, it->from);
        print_field("rev", it->revision == HF_ANY_REVISION ? 0 : it->revision);
        print_lines(c->lines + it->first_line, it->line_count);
        (void)fputs(" to", stderr);
        print_hold(&(hf_hold){.id = it->into, .buyer = it->buyer, .key = it->key});
        (void)fputc('}', stderr);
    }
}

static void print_answer(const operation *c, const answer *a)
{
    print_hold(&a->hold);
    for (uint32_t i = 0; i < c->move_count; i++)
        print_hold(&a->received[i]);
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
    print_moves(c);
    print_lines(c->lines, c->move_count ? 0 : c->line_count);
    print_field("buyer", c->buyer);
    print_field("key", c->key);
    print_field("ttl", c->verb != BUY && takes_a_time(c->verb) ? c->ttl_ms : 0);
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
