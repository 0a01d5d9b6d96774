/* HF.MOVE: passes seats and units between holds, in one step. */
#include "commands/commands.h"
#include "commands/options.h"
#include "commands/reply.h"
#include "keyspace/effects.h"
#include "value/lines.h"

typedef struct step {
    hf_move moves[HF_SALE_MAX_MOVES];
    hold_options asked[HF_SALE_MAX_MOVES];
    hf_hold received[HF_SALE_MAX_MOVES];
    uint32_t count;
} step;

typedef struct id_set {
    hf_hold_id ids[2 * HF_SALE_MAX_MOVES];
    uint32_t count;
} id_set;

static void id_set_add(id_set *self, hf_hold_id id)
{
    for (uint32_t i = 0; i < self->count; i++)
        if (self->ids[i] == id)
            return;
    self->ids[self->count++] = id;
}

static void take_move(invocation *self, hf_move *move, hold_options *asked)
{
    move->from = take_id(self);
    if (take_keyword(self, "TO"))
        move->buyer = take_buyer(self);
    else if (take_keyword(self, "INTO"))
        move->into = take_id(self);
    else
        fail(self, HF_INVALID, "expected TO or INTO");
    *asked = take_hold_options(self, TAKES_LINES | TAKES_GUARDS | TAKES_KEY);
    move->revision = asked->revision;
    move->lines = asked->lines;
    move->line_count = asked->line_count;
    move->key = asked->key;
    move->flags = asked->flags;
}

static void refuse_move(invocation *self, hf_status status, const hf_refusal *why)
{
    if (status == HF_GONE || status == HF_CHANGED || status == HF_OVER_LIMIT) {
        self->step = "move";
        self->step_number = why->line;
    }
    if (status == HF_OVER_LIMIT)
        fail(self, status, "free %u", why->free);
    else if (status == HF_INVALID)
        fail(self, status,
             "a move takes SEAT and POOL lines that its hold has, TO a buyer or, with no KEY, INTO "
             "another hold in the same state; a hold has at most %u lines; KEY and BUYERLIMIT need "
             "a buyer other than 0",
             self->object->settings.max_lines);
    else
        refuse_new_hold(self, status, NULL);
}

/* A hold that is gone is left to the engine, for which the call may be a repeat. */
static hf_status check_buyers(hf_sale *sale, const step *job, hf_refusal *why)
{
    for (uint32_t i = 0; i < job->count; i++) {
        hf_hold from;
        if (job->asked[i].has_buyer &&
            hf_sale_inspect(sale, job->moves[i].from, &from, NULL, 0) == HF_OK &&
            from.buyer != job->asked[i].buyer) {
            why->line = i;
            return HF_GONE;
        }
    }
    return HF_OK;
}

static void add_effects(sale_object *object, const step *job)
{
    id_set touched = {0};
    for (uint32_t i = 0; i < job->count && !job->received[0].repeat; i++) {
        id_set_add(&touched, job->moves[i].from);
        if (job->moves[i].into)
            id_set_add(&touched, job->moves[i].into);
    }
    for (uint32_t i = 0; i < touched.count; i++)
        effect_end(object, touched.ids[i]);
    for (uint32_t i = 0; i < job->count; i++)
        id_set_add(&touched, job->received[i].id);
    for (uint32_t i = 0; i < touched.count; i++) {
        hf_hold hold;
        if (hf_sale_inspect(object->sale, touched.ids[i], &hold, hold_lines, HF_SALE_MAX_LINES) ==
            HF_OK)
            effect_hold(object, &hold);
    }
}

void command_move(invocation *self)
{
    step job = {0};
    for (; job.count < HF_SALE_MAX_MOVES && take_keyword(self, "FROM"); job.count++)
        take_move(self, &job.moves[job.count], &job.asked[job.count]);
    if (job.count == 0 || take_keyword(self, "FROM"))
        fail(self, HF_INVALID, "expected 1 to %u moves, each starting with FROM",
             HF_SALE_MAX_MOVES);
    if (!open_to_write(self))
        return;
    hf_sale *sale = self->object->sale;
    hf_refusal why = {0};
    hf_status status = check_buyers(sale, &job, &why);
    if (status == HF_OK)
        status = hf_sale_move(sale, job.moves, job.count, job.received, &why);
    if (status != HF_OK) {
        refuse_move(self, status, &why);
        return;
    }
    add_effects(self->object, &job);
    commit(self);
    server.ReplyWithArray(self->context, job.count);
    for (uint32_t i = 0; i < job.count; i++) {
        hf_hold now;
        hf_sale_inspect(sale, job.received[i].id, &now, hold_lines, HF_SALE_MAX_LINES);
        reply_grant(self, &job.received[i]);
    }
}
