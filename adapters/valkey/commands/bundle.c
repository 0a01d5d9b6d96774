/* HF.BUNDLE: sells lines of several sales, all or nothing.
 *
 * The sales are in no hf_group, since each has a clock of its own and can leave for another node at
 * any time. Nor do they need one: nothing else runs during a command, so this buys part by part,
 * and cancels what it has bought if a part is refused. Only a whole bundle is replicated. */
#include "commands/commands.h"
#include "commands/options.h"
#include "commands/reply.h"
#include "keyspace/effects.h"
#include "value/lines.h"

#include <string.h>

typedef struct part {
    sale_object *object;
    vk_string *name;
    const hf_line *lines;
    uint32_t line_count;
    hf_hold sold; /* its id is 0 until it is bought */
} part;

typedef struct bundle {
    uint64_t buyer;
    hold_options asked;
    uint32_t count;
    part parts[HF_GROUP_MAX_PARTS];
} bundle;

/* For SAMESEATS: the seats of the first part, in the order in which its lines asked for them. */
typedef struct choice {
    uint32_t seats[HF_SALE_MAX_LINES];
    uint32_t count;
} choice;

static bool asks_for_seats(const hf_line *line)
{
    return line->kind != HF_LINE_POOL && line->kind != HF_LINE_POOL_IN_CATEGORY;
}

/* Points the invocation at a part, for errors, effects and replies. */
static part *turn_to(invocation *self, bundle *job, uint32_t number)
{
    part *found = &job->parts[number];
    self->step = "part";
    self->step_number = number;
    self->name = found->name;
    self->object = found->object;
    return found;
}

/* ---- arguments ---- */

static void take_bundle(invocation *self, bundle *job)
{
    job->count = (uint32_t)take_number(self, "the count of keys", 1, HF_GROUP_MAX_PARTS);
    for (uint32_t i = 0; i < job->count; i++) {
        job->parts[i] = (part){.name = self->left ? *self->next : NULL};
        take_bytes(self, "a key", &(size_t){0});
    }
    job->buyer = take_buyer(self);
    job->asked = (hold_options){0};
    uint32_t given = 0;
    for (; given < job->count && take_keyword(self, "PART"); given++) {
        const hold_options asked =
            take_hold_options(self, TAKES_LINES | TAKES_KEY | TAKES_SAME_SEATS);
        job->parts[given].lines = asked.lines;
        job->parts[given].line_count = asked.line_count;
        job->asked.key = asked.key ? asked.key : job->asked.key;
        job->asked.flags |= asked.flags;
    }
    if ((given != 1 && given != job->count) || take_keyword(self, "PART"))
        fail(self, HF_INVALID, "expected a PART for each key, or one for all");
    for (uint32_t i = 1; given == 1 && i < job->count; i++) {
        job->parts[i].lines = job->parts[0].lines;
        job->parts[i].line_count = job->parts[0].line_count;
    }
}

static bool is_alike(const part *a, const part *b)
{
    if (a->object->fingerprint != b->object->fingerprint || a->line_count != b->line_count)
        return false;
    for (uint32_t i = 0; i < a->line_count; i++) {
        hf_line line = a->lines[i];
        line.tariff = b->lines[i].tariff;
        if (memcmp(&line, &b->lines[i], sizeof line) != 0)
            return false;
    }
    return true;
}

static bool open_parts(invocation *self, bundle *job)
{
    for (uint32_t i = 0; i < job->count; i++) {
        part *next = turn_to(self, job, i);
        if (!open_to_write(self))
            return false;
        next->object = self->object;
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (job->parts[earlier].object == next->object)
                fail(self, HF_INVALID, "has the key of an earlier part");
        if ((job->asked.flags & HF_SAME_SEATS) && !is_alike(&job->parts[0], next))
            fail(self, HF_INVALID,
                 "needs the first part's seat map, and its lines on any tariffs, for SAMESEATS");
    }
    return job->count && !self->failed;
}

/* ---- buying ---- */

/* Leaves the granted lines in hold_lines. */
static bool buy_part(invocation *self, bundle *job, uint32_t number, const hf_line *lines,
                     uint32_t line_count)
{
    part *next = turn_to(self, job, number);
    const hf_request wanted = {.buyer = job->buyer,
                               .key = job->asked.key,
                               .lines = lines,
                               .line_count = line_count,
                               .flags = job->asked.flags & HF_IGNORE_BUYER_LIMIT,
                               .granted = hold_lines,
                               .room = HF_SALE_MAX_LINES};
    hf_refusal why = {0};
    const hf_status status = hf_sale_buy(next->object->sale, &wanted, &next->sold, &why);
    if (status == HF_OK && next->sold.repeat == job->parts[0].sold.repeat)
        return true;
    /* Seats that were chosen for the client stand in `lines` one by one. Name the client's line. */
    for (uint32_t i = 0; lines != next->lines && i < why.line; i++) {
        const uint32_t more = asks_for_seats(&next->lines[i]) ? next->lines[i].units - 1 : 0;
        why.line -= more < why.line - i ? more : why.line - i;
    }
    refuse_new_hold(self, status == HF_OK ? HF_KEY_CONFLICT : status, &why);
    return false;
}

static void give_back(part *self)
{
    if (self->sold.id && !self->sold.repeat)
        hf_sale_cancel(self->object->sale, self->sold.id, HF_ANY_REVISION);
    self->sold.id = 0;
}

/* ---- the same seats in every part ---- */

static bool may_take(const hf_sale *sale, uint32_t seat, uint32_t tariff)
{
    uint8_t state = HF_SEAT_FREE, channel = 0;
    uint32_t buyer_limit, channels = UINT32_MAX; /* buying finds a tariff that does not exist */
    hf_sale_seat_states(sale, seat, 1, &state);
    hf_sale_seat_channels(sale, seat, 1, &channel);
    hf_sale_get_tariff_rules(sale, tariff, &buyer_limit, &channels);
    return state == HF_SEAT_FREE && ((channels ? channels : 1) >> channel & 1);
}

/* Appends each seat that was chosen, not named, and that another part cannot take. */
static void find_clashes(const bundle *job, const choice *chosen, buffer *clashes)
{
    const part *first = &job->parts[0];
    const uint32_t *seat = chosen->seats;
    for (uint32_t i = 0; i < first->line_count; i++) {
        const hf_line *line = &first->lines[i];
        for (uint32_t left = asks_for_seats(line) ? line->units : 0; left; left--, seat++) {
            bool fits = true;
            for (uint32_t p = 1; fits && line->kind != HF_LINE_SEAT && p < job->count; p++)
                fits = may_take(job->parts[p].object->sale, *seat, job->parts[p].lines[i].tariff);
            if (!fits)
                put_varint(clashes, *seat);
        }
    }
}

/* False if the hold has another count of seats than was asked for, as a repeat's can. */
static bool read_choice(const part *first, choice *chosen)
{
    chosen->count = 0;
    for (uint32_t i = 0; i < first->sold.line_count; i++)
        if (hold_lines[i].kind == HF_LINE_SEAT)
            chosen->seats[chosen->count++] = hold_lines[i].id;
    uint32_t asked = 0;
    for (uint32_t i = 0; i < first->line_count; i++)
        asked += asks_for_seats(&first->lines[i]) ? first->lines[i].units : 0;
    return asked == chosen->count;
}

static void for_seats(const buffer *seats, size_t from, hf_status (*act)(hf_sale *, uint32_t),
                      hf_sale *sale)
{
    for (reader in = {.next = seats->data + from, .left = seats->size - from}; in.left;)
        act(sale, get_u32(&in));
}

/* Buys the first part. While that gets seats which clash, it blocks those and tries again. */
static bool choose(invocation *self, bundle *job, choice *chosen)
{
    part *first = &job->parts[0];
    buffer clashes = {0};
    while (buy_part(self, job, 0, first->lines, first->line_count)) {
        const size_t known = clashes.size;
        if (!read_choice(first, chosen))
            refuse(self, HF_KEY_CONFLICT, NULL);
        else if (!first->sold.repeat)
            find_clashes(job, chosen, &clashes);
        if (clashes.size == known)
            break;
        give_back(first);
        for_seats(&clashes, known, hf_sale_block, first->object->sale);
    }
    if (clashes.size)
        for_seats(&clashes, 0, hf_sale_unblock, first->object->sale);
    buffer_free(&clashes);
    return !self->failed;
}

/* Writes a part's lines with the chosen seats by name, and returns their count. */
static uint32_t name_seats(const part *self, const choice *chosen, hf_line *out)
{
    const uint32_t *seat = chosen->seats;
    uint32_t count = 0;
    for (const hf_line *line = self->lines; line < self->lines + self->line_count; line++) {
        if (!asks_for_seats(line))
            out[count++] = *line;
        for (uint32_t left = asks_for_seats(line) ? line->units : 0; left; left--)
            out[count++] =
                (hf_line){.kind = HF_LINE_SEAT, .id = *seat++, .units = 1, .tariff = line->tariff};
    }
    return count;
}

static bool buy_same_seats(invocation *self, bundle *job)
{
    static choice chosen;
    static hf_line named[2 * HF_SALE_MAX_LINES]; /* the seats, and the lines for pools */
    bool bought = choose(self, job, &chosen);
    for (uint32_t i = 1; bought && i < job->count; i++)
        bought = buy_part(self, job, i, named, name_seats(&job->parts[i], &chosen, named));
    return bought;
}

static bool buy_as_asked(invocation *self, bundle *job)
{
    bool bought = true;
    for (uint32_t i = 0; bought && i < job->count; i++)
        bought = buy_part(self, job, i, job->parts[i].lines, job->parts[i].line_count);
    return bought;
}

void command_bundle(invocation *self)
{
    static bundle job;
    take_bundle(self, &job);
    if (!take_end(self) || !open_parts(self, &job))
        return;
    if (!(job.asked.flags & HF_SAME_SEATS ? buy_same_seats : buy_as_asked)(self, &job)) {
        for (uint32_t i = 0; i < job.count; i++)
            give_back(&job.parts[i]);
        return;
    }
    server.ReplyWithArray(self->context, job.count);
    for (uint32_t i = 0; i < job.count; i++) {
        const hf_hold *sold = &turn_to(self, &job, i)->sold;
        hf_hold now;
        hf_sale_inspect(self->object->sale, sold->id, &now, hold_lines, HF_SALE_MAX_LINES);
        effect_hold(self->object, sold);
        commit(self);
        reply_grant(self, sold);
    }
}
