/* The waiting lists, which lead to the earliest party that waits for each line.
 *
 * An entry is a hold with no lines. Its digest is the line that it waits for, and its revision is
 * its turn. So it lapses, is reported and is stored as any hold is. A list is a tree over the
 * records, like a deadline tree, that bounds how early the turns below each node are. An entry that
 * ends is not taken out: the next search that is misled narrows the tree.
 *
 * A list whose tree is empty can be given to another line. The taker marks the list, sees that the
 * tree is empty, and swaps its line in. A party widens the tree first, and then rewrites the list's
 * word, which checks the line and clears any mark. So either the taker sees the party, or its swap
 * fails, or the party tries again.
 */
#ifndef HOLDFAST_SALE_STOCK_WAITING_H
#define HOLDFAST_SALE_STOCK_WAITING_H

#include "sale/state/record.h"
#include "sale/state/thread.h"

typedef struct waiting_lists {
    bounds_tree first_tree; /* the others follow it */
    uint32_t capacity;
    bool strict;
    _Alignas(CACHE_PAIR) _Atomic uint32_t end; /* no list from here on has been used */
    _Atomic uint32_t last_turn;
    _Atomic int64_t parties, units; /* never too low */
    _Atomic uint64_t returning;     /* see hfi_return_begin */
    _Atomic uint64_t returns_begun;
    _Atomic uint64_t lines[]; /* by list: marked:1 | version:10 | awaited line:53 */
} waiting_lists;

/* ---- an awaited line: flags:3 | kind:2 | tariff:13 | id:19 | units:16 ----
 *
 * Hosts store it as the entry's digest, so the layout never changes. */

#define AWAITED_MASK ((UINT64_C(1) << 53) - 1)
#define AWAITED_ANY_AREA ((UINT32_C(1) << 19) - 1)

/* The line's flags keep their places. That of HF_BESIDE_PREVIOUS is free for the request's. */
static inline uint64_t awaited_pack(hf_line l, uint32_t request_flags)
{
    const uint64_t flags = l.flags | (request_flags & HF_IGNORE_BUYER_LIMIT);
    return flags << 50 | (uint64_t)(l.kind - HF_LINE_POOL) << 48 | (uint64_t)l.tariff << 35 |
           (uint64_t)(l.id & AWAITED_ANY_AREA) << 16 | l.units;
}

static inline hf_line awaited_line(uint64_t awaited)
{
    const uint32_t id = (uint32_t)(awaited >> 16) & AWAITED_ANY_AREA;
    return (hf_line){.kind = (hf_line_kind)(HF_LINE_POOL + (awaited >> 48 & 3)),
                     .id = id == AWAITED_ANY_AREA ? HF_ANY_AREA : id,
                     .units = (uint16_t)awaited,
                     .tariff = (uint32_t)(awaited >> 35) % HF_SALE_MAX_TARIFFS,
                     .flags = (uint32_t)(awaited >> 50) & (HF_MAY_SPLIT | HF_PACK)};
}

static inline uint32_t awaited_request_flags(uint64_t awaited)
{
    return (uint32_t)(awaited >> 50) & HF_IGNORE_BUYER_LIMIT;
}

/* Whether the line can be served from that area. */
bool hfi_line_reaches(const hf_sale *sale, hf_line awaited, uint32_t area);

/* ---- the lists ---- */

#define LAST_OF_ALL UINT32_MAX /* the turn of a call that has not waited */

static inline bool anyone_waits(const hf_sale *sale)
{
    return sale->waiting && LOAD(&sale->waiting->parties, SEQ_CST) != 0;
}

static inline uint32_t lists_end(const hf_sale *sale)
{
    return LOAD(&sale->waiting->end, SEQ_CST);
}

/* 0 if the list has never been used. */
static inline uint64_t list_awaited(const hf_sale *sale, uint32_t list)
{
    return LOAD(&sale->waiting->lines[list], SEQ_CST) & AWAITED_MASK;
}

/* Lists and counts a record that has been filled in as an entry. It comes after a fence, and before
 * the commit. False if no list is free. */
bool hfi_waiting_enter(const hf_sale *sale, uint32_t index);

/* The same for an entry that is restored, where there is a list. Later turns come after its own. */
void hfi_waiting_restore(const hf_sale *sale, uint32_t index);

/* For an entry that has ended, or was not committed after all. */
void hfi_waiting_leave(const hf_sale *sale, uint32_t index);

/* Whether hfi_waiting_enter would now find a list. */
bool hfi_waiting_has_list(const hf_sale *sale, uint64_t awaited);

typedef struct waiter {
    hf_hold_id id; /* 0: none */
    uint32_t turn;
} waiter;

/* The earliest entry of a list. It passes over those that have lapsed, and those that a stalled
 * thread has pinned. */
waiter hfi_list_first(const hf_sale *sale, uint32_t list, uint64_t now_ms);

/* How many such entries have an earlier turn. */
uint32_t hfi_list_count_before(const hf_sale *sale, uint32_t list, uint32_t turn, uint64_t now_ms);

/* For the audit: whether a list leads to the entry. */
bool hfi_waiting_covers(const hf_sale *sale, uint32_t index);

/* ---- stock on its way back ----
 *
 * A hold gives its seats and units back one by one. A passer-by who looked in between would find
 * that they are no use to a waiting party. So while anyone waits, such returns are counted, and no
 * call concludes that a party does not fit unless none was under way. A return that takes longer
 * than HF_STALL_MS is forgotten. */

/* Returns what hfi_return_end needs; 0 if there is no need to call it. */
uint64_t hfi_return_begin(const hf_sale *sale, uint64_t now_ms);
void hfi_return_end(const hf_sale *sale, uint64_t begun);

static inline uint64_t returns_begun(const hf_sale *sale)
{
    return LOAD(&sale->waiting->returns_begun, SEQ_CST);
}

/* If this is false, and returns_begun is the same before it and after a look at the stock, then the
 * look met no part of a return. */
bool hfi_return_is_under_way(const hf_sale *sale, uint64_t now_ms);

#endif
