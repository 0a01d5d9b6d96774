/* Whether a batch has only whole steps. */
#include "feed/replica.h"

static const char *offer_is_there(const replica *r, const replica_hold *party)
{
    bool found = false;
    for (size_t i = 0; i < r->touched_count; i++)
        found |=
            r->touched[i]->hold.key == party->hold.id && r->touched[i]->born_in == r->batch.number;
    DEMAND(found);
    return NULL;
}

/* What an emptied hold had has arrived in another, and a consumed one's seats did not go on sale.
 */
static const char *lines_went_somewhere(const replica *r, const replica_hold *h)
{
    const uint64_t now = r->batch.number;
    for (const hf_line *l = h->lines; l < h->lines + h->hold.line_count; l++) {
        const replica_seat *seat = l->kind == HF_LINE_SEAT ? &r->seats[l->id] : NULL;
        if (h->ending == HF_FEED_PASSED_ON)
            DEMAND((seat ? seat->granted_in : r->pools[l->id].granted_in) == now);
        else
            DEMAND(!seat || seat->entries % 2 || seat->unblocked_in == now);
    }
    return NULL;
}

static const char *step_is_whole(const replica *r, const replica_hold *h)
{
    const replica_hold *party = h->hold.key ? replica_find(r, h->hold.key) : NULL;
    DEMAND(!party || party->ending);
    if (h->ending == HF_FEED_PASSED_ON && h->hold.state == HF_HOLD_WAITING)
        return offer_is_there(r, h);
    const bool left = h->ending == HF_FEED_PASSED_ON || h->ending == HF_FEED_CONSUME;
    return left ? lines_went_somewhere(r, h) : NULL;
}

static const char *next_part_agrees(replica *all, size_t count, const replica_hold *h)
{
    const replica *r = replica_of(all, count, h->next_part.sale);
    const replica_hold *next = r ? replica_find(r, h->next_part.id) : NULL;
    DEMAND(next && next->next_part.id && next->born_in == h->born_in);
    DEMAND(next->outcome == h->outcome && next->decided_in == h->decided_in);
    DEMAND(h->outcome || next->due_ms == h->due_ms);
    return NULL;
}

const char *replicas_have_whole_steps(replica *all, size_t count)
{
    const char *wrong = NULL;
    for (const replica *r = all; r < all + count; r++)
        for (size_t i = 0; i < r->touched_count && !wrong; i++) {
            const replica_hold *h = r->touched[i];
            wrong = step_is_whole(r, h);
            if (!wrong && h->next_part.id)
                wrong = next_part_agrees(all, count, h);
        }
    return wrong;
}

uint64_t replica_batch_of_move(const replica *r, hf_hold_id from, const hf_hold *received)
{
    const replica_hold *giver = replica_find(r, from), *taker = replica_find(r, received->id);
    if (!giver || !taker || taker->hold.revision < received->revision)
        return 0;
    const uint64_t batch = taker->revised_in[received->revision - 1];
    bool gave = giver->ending == HF_FEED_PASSED_ON && giver->ended_in == batch;
    for (uint32_t i = 1; i < giver->hold.revision; i++)
        gave |= giver->revised_in[i] == batch;
    return gave ? batch : 0;
}
