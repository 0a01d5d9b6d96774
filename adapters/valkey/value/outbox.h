/* A sale's queue of notices that have not reached their stream yet. It is saved and replicated
 * with the sale. It has no bound of its own: only a primary decides to drop a notice, in
 * keyspace/notices.c, so that its replicas keep exactly the same ones. */
#ifndef HOLDFAST_VALKEY_OUTBOX_H
#define HOLDFAST_VALKEY_OUTBOX_H

#include "value/encoding.h"

/* A sale has an outbox and a stream for each of these. */
typedef enum topic {
    TOPIC_EXPIRED,
    TOPIC_OFFERS,
    TOPICS,
} topic;

typedef struct outbox {
    buffer bytes; /* stored holds, oldest first */
    size_t head;  /* the bytes before this offset are of notices that have been removed */
    size_t count;
} outbox;

void outbox_add(outbox *self, const stored_hold *notice);

/* Removes the oldest `count` notices, or all if there are fewer. */
void outbox_remove(outbox *self, size_t count);

/* For get_stored_hold: the waiting notices, oldest first. Valid until the outbox changes. */
reader outbox_read(const outbox *self);

#endif
