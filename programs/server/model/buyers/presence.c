#include "model/buyers/presence.h"

#include "base/support.h"

#include <jansson.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    SWEEPS_PER_ABSENCE = 16
};

struct presence {
    pthread_mutex_t lock;
    json_t *due_ms; /* when each admitted page is overdue, by the bytes of its visitor's code */
    uint32_t absence_ms;
    _Atomic uint64_t next_sweep_ms;
};

struct presence *presence_create(uint32_t absence_ms)
{
    struct presence *presence = must_allocate(sizeof *presence);
    *presence = (struct presence){.due_ms = json_object(), .absence_ms = absence_ms};
    pthread_mutex_init(&presence->lock, NULL);
    return presence;
}

void presence_destroy(struct presence *presence)
{
    if (!presence)
        return;
    json_decref(presence->due_ms);
    pthread_mutex_destroy(&presence->lock);
    free(presence);
}

hf_status presence_poll(struct presence *presence, hf_room *room, uint64_t visitor, hf_visit *visit)
{
    presence_sweep(presence, room);
    const hf_status status = hf_room_poll(room, visitor, visit);
    const char *key = (const char *)&visitor;
    pthread_mutex_lock(&presence->lock);
    if (status == HF_OK && visit->state == HF_VISIT_ADMITTED) {
        visit->ms_left = presence->absence_ms;
        json_object_setn_new_nocheck(presence->due_ms, key, sizeof visitor,
                                     json_integer((json_int_t)monotonic_ms() + visit->ms_left));
    } else {
        json_object_deln(presence->due_ms, key, sizeof visitor);
    }
    pthread_mutex_unlock(&presence->lock);
    return status;
}

void presence_sweep(struct presence *presence, hf_room *room)
{
    const uint64_t now_ms = monotonic_ms();
    uint64_t next_ms = atomic_load(&presence->next_sweep_ms);
    if (now_ms < next_ms ||
        !atomic_compare_exchange_strong(&presence->next_sweep_ms, &next_ms,
                                        now_ms + presence->absence_ms / SWEEPS_PER_ABSENCE))
        return;
    pthread_mutex_lock(&presence->lock);
    for (void *at = json_object_iter(presence->due_ms), *next; at; at = next) {
        next = json_object_iter_next(presence->due_ms, at);
        if ((uint64_t)json_integer_value(json_object_iter_value(at)) > now_ms)
            continue;
        uint64_t visitor;
        memcpy(&visitor, json_object_iter_key(at), sizeof visitor);
        hf_room_leave(room, visitor);
        json_object_deln(presence->due_ms, (const char *)&visitor, sizeof visitor);
    }
    pthread_mutex_unlock(&presence->lock);
}
