/* A waiting room in front of a sale, as docs/waiting-room.md tells it. */
#include "theatre.h"

/* Every request that takes stock passes here, which also keeps the admission alive. */
static bool may_shop(hf_room *room, uint64_t visitor)
{
    hf_visit visit;
    return hf_room_poll(room, visitor, &visit) == HF_OK && visit.state == HF_VISIT_ADMITTED;
}

int main(void)
{
    const hf_room_options options = {
        .admit_per_second = 2,
        .max_active = 10,
        .opens_in_ms = 20000,
        .clock = theatre_clock(), /* leave it out for the system's */
    };
    hf_room *room;
    EXPECT(hf_room_create(&options, &room, NULL) == HF_OK);

    hf_visit visit;
    for (uint64_t early = 1; early <= 5; early++)
        EXPECT(hf_room_join(room, early, &visit) == HF_OK && visit.state == HF_VISIT_EARLY);

    time_passes(20000); /* one of the five, by lot, is admitted */
    EXPECT(hf_room_join(room, 42, &visit) == HF_OK);
    EXPECT(visit.position == 5 && visit.wait_ms == 2500);

    time_passes(2499);
    EXPECT(!may_shop(room, 42));
    time_passes(1);
    EXPECT(may_shop(room, 42));
    EXPECT(hf_room_leave(room, 42) == HF_OK && !may_shop(room, 42));
    hf_room_destroy(room);
    return 0;
}
