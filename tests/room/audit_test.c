/* Damages a room, one word at a time, and expects the audit to say so. */
#include "room/deadlines.h"
#include "room/places.h"
#include "room/waiters.h"

#include <criterion/criterion.h>
#include <string.h>

enum {
    MAX_VISITORS = 1200,
    JOINED = 600,
    ACTIVE = 20,
};

static hf_tick tick;
static hf_room *room;

/* Waiters over several levels of each tree, admitted visitors, gaps and free places. */
static void fill_room(void)
{
    const hf_room_options options = {.max_visitors = MAX_VISITORS,
                                     .admit_per_second = 1000,
                                     .max_active = ACTIVE,
                                     .clock = hf_clock_tick(&tick)};
    cr_assert_eq(hf_room_create(&options, &room, NULL), HF_OK);
    hf_visit visit;
    for (uint64_t visitor = 1; visitor <= JOINED; visitor++) {
        hf_tick_set(&tick, visitor);
        cr_assert_eq(hf_room_join(room, visitor, &visit), HF_OK);
    }
    for (uint64_t visitor = 7; visitor <= JOINED; visitor += 7)
        cr_assert_eq(hf_room_leave(room, visitor), HF_OK);
    hf_tick_set(&tick, JOINED + 10);
    cr_assert_eq(hf_room_poll(room, 1, &visit), HF_OK);
    cr_assert_eq(hf_room_audit(room, NULL), HF_OK);
}

static void close_room(void)
{
    hf_room_destroy(room);
}

TestSuite(audit, .init = fill_room, .fini = close_room);

/* The audit's message, or NULL if it saw nothing. The damage is undone. */
static const char *audit_with(cell *at, uint64_t value)
{
    static hf_error error;
    const uint64_t sound = atomic_exchange(&at->word, value & CELL_MAX);
    const hf_status status = hf_room_audit(room, &error);
    at->word = sound;
    return status == HF_CORRUPT ? error.message : NULL;
}

static bool catches_any_change(cell *at)
{
    const uint64_t sound = cell_value(at);
    return audit_with(at, sound + 1) && audit_with(at, sound - 1) &&
           audit_with(at, sound ^ UINT64_C(1) << 30);
}

Test(audit, a_counter_that_is_off_by_one_is_caught)
{
    cr_expect(catches_any_change(&room->active));
    cr_expect(catches_any_change(&room->joined));
    cr_expect(catches_any_change(&room->left));
    cr_expect(catches_any_change(&room->lapsed_waiting));
    cr_expect(catches_any_change(&room->lapsed_admitted));
    cr_expect(catches_any_change(&room->first_free));
    cr_expect(catches_any_change(&room->places_used));
    cr_assert_str_eq(audit_with(&room->active, ACTIVE + 1),
                     "admitted visitors: 21 recorded, 20 counted");
    cr_assert_eq(hf_room_audit(room, NULL), HF_OK);
}

Test(audit, every_count_and_bit_of_the_queue_is_checked)
{
    uint32_t nodes = room->slot_count / SLOTS_PER_LEAF + 1;
    for (uint32_t leaf = 0; leaf < nodes; leaf++) {
        cell *at = &room->slot_counts.levels[0][leaf];
        const uint64_t last_slot = UINT64_C(1) << (CELL_BITS - 1);
        if (!(cell_value(at) & last_slot))
            cr_expect(audit_with(at, cell_value(at) + last_slot + 1), "leaf %u's phantom", leaf);
    }
    for (uint32_t level = 0; level < room->slot_counts.height; level++) {
        for (uint32_t node = 0; node < nodes; node++)
            cr_expect(catches_any_change(&room->slot_counts.levels[level][node]),
                      "node %u of level %u", node, level);
        nodes = (nodes + FANOUT - 1) / FANOUT;
    }
}

Test(audit, the_ends_of_the_queue_stay_in_range)
{
    cr_expect(audit_with(&room->tail, cell_value(&room->tail) - 1));
    cr_expect(audit_with(&room->tail, room->slot_count + 1));
    cr_expect(audit_with(&room->compacted, cell_value(&room->tail) + 1));
}

Test(audit, a_damaged_place_is_caught)
{
    for (uint32_t index = 1; index <= JOINED; index += 13) {
        place *p = &room->places[index];
        const uint64_t status = cell_value(&p->status);
        for (uint64_t other = 1; other < 1U << STAGE_BITS; other++)
            cr_expect(audit_with(&p->status, status ^ other), "place %u's stage", index);
        cr_expect(audit_with(&p->next, index), "place %u's loop", index);
        cr_expect(audit_with(&p->next, CELL_MAX), "place %u's link", index);
        if (status_stage(status) == STAGE_FREE)
            continue;
        cr_expect(audit_with(hfi_place_bucket(room, hfi_place_visitor(p)), 0), "place %u", index);
        if (status_stage(status) != STAGE_WAITING)
            continue;
        cr_expect(catches_any_change(&p->slot), "place %u's slot", index);
        cr_expect(catches_any_change(&room->slots[cell_value(&p->slot)]), "slot of %u", index);
    }
}

Test(audit, a_deadline_that_would_be_missed_names_its_visitor)
{
    for (stage s = STAGE_WAITING; s <= STAGE_ADMITTED; s++) {
        const cell_tree *t = deadlines_of(room, s);
        uint32_t node = s == STAGE_WAITING ? JOINED : 1;
        for (uint32_t level = 0; level < t->height; level++) {
            node /= FANOUT;
            const char *message = audit_with(&t->levels[level][node], 0);
            cr_assert(message, "level %u", level);
            cr_expect(strstr(message, "visitor ") && strstr(message, "deadline"), "%s", message);
        }
    }
}
