/* A waiting room as plainly as it can be written: one array, scanned on every call.
 * It is open from the start and needs every TTL given. */
#ifndef TESTS_ROOM_MODEL_H
#define TESTS_ROOM_MODEL_H

#include <holdfast/room.h>

#ifndef MODEL_MAX_VISITORS
#define MODEL_MAX_VISITORS 320
#endif

typedef struct model_visitor {
    uint64_t id, deadline_ms;
    bool admitted;
} model_visitor;

typedef struct model {
    hf_room_options options;
    uint64_t now_ms;
    uint64_t credit; /* thousandths of a turn */
    uint64_t turns;  /* released from it, a batch at a time */
    hf_room_stats stats;
    uint32_t count;
    model_visitor visitors[MODEL_MAX_VISITORS]; /* in order of arrival */
} model;

void model_start(model *m, const hf_room_options *options);

/* Moves to the time of the next call, and does what is due. It precedes each call below. */
void model_catch_up(model *m, uint64_t now_ms);

/* These leave wait_ms at 0. */
hf_status model_join(model *m, uint64_t id, hf_visit *out);
hf_status model_poll(model *m, uint64_t id, hf_visit *out);
hf_status model_leave(model *m, uint64_t id);
void model_set_rate(model *m, uint32_t admit_per_second, uint32_t batch);

#endif
