/* Checks every index and counter against the places themselves. */
#include "base/status.h"
#include "room/deadlines.h"
#include "room/leases.h"
#include "room/places.h"
#include "room/waiters.h"

#include <inttypes.h>

/* Whether each bound above a place is no later than the one below it, down to the deadline. */
static bool is_covered(const cell_tree *t, uint32_t index, uint64_t deadline_ms)
{
    for (uint32_t level = 0; level < t->height; level++) {
        index /= FANOUT;
        const uint64_t bound_ms = node_bound_ms(&t->levels[level][index]);
        if (bound_ms > deadline_ms)
            return false;
        deadline_ms = bound_ms;
    }
    return true;
}

/* The first place in the visitor's bucket that has the visitor. */
static uint32_t find(const hf_room *room, uint64_t visitor)
{
    uint32_t index = (uint32_t)cell_value(hfi_place_bucket(room, visitor));
    for (uint32_t hops = 0; index && index <= room->max_visitors && hops < room->max_visitors;
         hops++) {
        if (hfi_place_visitor(&room->places[index]) == visitor)
            return index;
        index = (uint32_t)cell_value(&room->places[index].next);
    }
    return 0;
}

static const char *fault_of_place(hf_room *room, uint32_t index, lease seen)
{
    const place *p = &room->places[index];
    const stage s = status_stage(seen.status);
    if (find(room, hfi_place_visitor(p)) != index)
        return "is not where a look-up leads";
    if (!is_covered(deadlines_of(room, s), index, seen.deadline_ms))
        return "has a deadline that would be missed";
    if (s != STAGE_WAITING)
        return NULL;
    const uint64_t slot = cell_value(&p->slot);
    if (slot >= cell_value(&room->tail) || cell_value(&room->slots[slot]) != index ||
        !(leaf_bitmap(room, (uint32_t)slot / SLOTS_PER_LEAF) >> slot % SLOTS_PER_LEAF & 1))
        return "is not at its position in the queue";
    return NULL;
}

/* The length of a list of places, which must all be free if `of_free` and all in use otherwise.
 * UINT32_MAX if one is not, or if the list loops or leaves the array. */
static uint32_t list_length(const hf_room *room, const cell *link, bool of_free)
{
    uint32_t length = 0;
    for (uint64_t index; (index = cell_value(link)); link = &room->places[index].next)
        if (index > room->max_visitors || ++length > room->max_visitors ||
            (status_stage(cell_value(&room->places[index].status)) == STAGE_FREE) != of_free)
            return UINT32_MAX;
    return length;
}

/* What a node of the queue's tree should count, going by the level below or by its own bitmap. */
static uint64_t recount(const hf_room *room, uint32_t level, uint32_t node)
{
    if (!level)
        return (uint64_t)__builtin_popcount(leaf_bitmap(room, node));
    uint64_t sum = 0;
    for (uint32_t child = node * FANOUT; child < (node + 1) * FANOUT; child++)
        sum += waiters_below(room, level - 1, child);
    return sum;
}

static hf_status check_queue(const hf_room *room, hf_error *error)
{
    const uint64_t tail = cell_value(&room->tail);
    if (tail > room->slot_count || cell_value(&room->compacted) > tail)
        return hfi_fail(error, HF_CORRUPT, "the queue's ends are out of range");
    uint32_t nodes = room->slot_count / SLOTS_PER_LEAF + 1;
    for (uint32_t level = 0; level < room->slot_counts.height; level++) {
        for (uint32_t node = 0; node < nodes; node++)
            if (waiters_below(room, level, node) != recount(room, level, node))
                return hfi_fail(error, HF_CORRUPT, "the queue miscounts at level %u, node %u",
                                level, node);
        nodes = (uint32_t)parents_of(nodes);
    }
    return HF_OK;
}

static hf_status check_totals(const hf_room *room, const uint32_t *in_stage, hf_error *error)
{
    uint64_t indexed = 0;
    for (uint32_t i = 0; i < room->max_visitors; i++)
        indexed += list_length(room, &room->buckets[i], false);
    const uint64_t present = (uint64_t)in_stage[STAGE_WAITING] + in_stage[STAGE_ADMITTED];
    const uint64_t gone = cell_value(&room->left) + cell_value(&room->lapsed_waiting) +
                          cell_value(&room->lapsed_admitted);
    const struct {
        const char *what;
        uint64_t stored, counted;
    } totals[] = {
        {"waiters", cell_value(tree_root(&room->slot_counts)), in_stage[STAGE_WAITING]},
        {"admitted visitors", cell_value(&room->active), in_stage[STAGE_ADMITTED]},
        {"indexed visitors", indexed, present},
        {"free places", list_length(room, &room->first_free, true), in_stage[STAGE_FREE]},
        {"joins less departures", (cell_value(&room->joined) - gone) & CELL_MAX, present},
    };
    for (size_t i = 0; i < sizeof totals / sizeof *totals; i++)
        if (totals[i].stored != totals[i].counted)
            return hfi_fail(error, HF_CORRUPT, "%s: %" PRIu64 " recorded, %" PRIu64 " counted",
                            totals[i].what, totals[i].stored, totals[i].counted);
    return HF_OK;
}

hf_status hf_room_audit(hf_room *room, hf_error *error)
{
    if (!room)
        return hfi_fail(error, HF_INVALID, "room must not be NULL");
    (void)hfi_txn_help(&room->domain);
    const hf_status status = check_queue(room, error);
    if (status != HF_OK)
        return status;
    uint32_t in_stage[1U << STAGE_BITS] = {0};
    const uint64_t used = min64(cell_value(&room->places_used), room->max_visitors);
    for (uint32_t index = 1; index <= used; index++) {
        const lease seen = hfi_lease_read(&room->places[index]);
        const stage s = status_stage(seen.status);
        in_stage[s]++;
        const char *fault = s == STAGE_FREE ? NULL : fault_of_place(room, index, seen);
        if (fault)
            return hfi_fail(error, HF_CORRUPT, "visitor %" PRIu64 " %s",
                            hfi_place_visitor(&room->places[index]), fault);
    }
    return check_totals(room, in_stage, error);
}
