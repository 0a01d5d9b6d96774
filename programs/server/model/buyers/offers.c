#include "model/buyers/offers.h"

#include "base/support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct offer_made {
    uint64_t serial, buyer;
    hf_hold_id id;
};

struct offers {
    _Atomic uint64_t last_serial;
    pthread_mutex_t lock;    /* guards the rest, and changes of `last_serial` */
    struct offer_made *made; /* in the order of their serials */
    size_t count, room;
};

struct offers *offers_create(void)
{
    struct offers *offers = must(calloc(1, sizeof *offers));
    pthread_mutex_init(&offers->lock, NULL);
    return offers;
}

void offers_destroy(struct offers *offers)
{
    if (!offers)
        return;
    pthread_mutex_destroy(&offers->lock);
    free(offers->made);
    free(offers);
}

static bool is_open(hf_sale *sale, hf_hold_id id, hf_hold *hold)
{
    return hf_sale_inspect(sale, id, hold, NULL, 0) == HF_OK && hold->state == HF_HOLD_HELD;
}

/* Forgets the offers that have ended, and leaves room for as many again as remain. */
static void make_room(struct offers *offers, hf_sale *sale)
{
    size_t kept = 0;
    hf_hold hold;
    for (size_t i = 0; i < offers->count; i++)
        if (is_open(sale, offers->made[i].id, &hold))
            offers->made[kept++] = offers->made[i];
    offers->count = kept;
    offers->room = 2 * kept + 16;
    offers->made = must(realloc(offers->made, offers->room * sizeof *offers->made));
}

void offers_add(struct offers *offers, hf_sale *sale, const hf_hold *offer)
{
    pthread_mutex_lock(&offers->lock);
    if (offers->count == offers->room)
        make_room(offers, sale);
    offers->made[offers->count++] =
        (struct offer_made){++offers->last_serial, offer->buyer, offer->id};
    pthread_mutex_unlock(&offers->lock);
}

static size_t first_after(const struct offers *offers, uint64_t serial)
{
    size_t low = 0;
    for (size_t high = offers->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (offers->made[middle].serial <= serial)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool offers_next(struct offers *offers, hf_sale *sale, uint64_t buyer, uint64_t *cursor,
                 hf_hold *offer)
{
    /* Every stream asks several times a second, and mostly there is nothing new. */
    if (*cursor == offers->last_serial)
        return false;
    pthread_mutex_lock(&offers->lock);
    size_t at = first_after(offers, *cursor);
    while (at < offers->count && ((buyer && offers->made[at].buyer != buyer) ||
                                  !is_open(sale, offers->made[at].id, offer)))
        at++;
    const bool found = at < offers->count;
    *cursor = found ? offers->made[at].serial : offers->last_serial;
    pthread_mutex_unlock(&offers->lock);
    return found;
}
