/* Which entries of a history still stand: the last about each hold, limit and merge, each part's
 * link, and each seat's block and channel.
 *
 * A batch is in order for each hold but not across holds, so replaying its entries one by one could
 * put a seat's new hold in before its old one is out. The entries that stand never conflict.
 */
#ifndef STORE_RECOVERY_NET_STATE_H
#define STORE_RECOVERY_NET_STATE_H

#include "format/entries.h"

typedef struct net_state {
    vector subjects;    /* for each entry in turn, what it is about */
    uint64_t *standing; /* a bit for each entry, once resolved */
} net_state;

/* False if memory runs out. */
bool hfi_store_net_add(net_state *net, uint32_t sale, const hf_feed_entry *entry);

/* Call it once, after the last entry. False if memory runs out. */
bool hfi_store_net_resolve(net_state *net);

/* Entries count from 0, as they were added. */
static inline bool net_entry_stands(const net_state *net, size_t index)
{
    return net->standing[index / 64] >> index % 64 & 1;
}

void hfi_store_net_free(net_state *net);

#endif
