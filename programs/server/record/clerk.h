/* The clerk: the one thread that sells, refunds, administers and writes. */
#ifndef SERVER_CLERK_H
#define SERVER_CLERK_H

#include "http/call.h"
#include "lines.h"

void clerk_start(struct server *server);

/* Answers what is queued first. Afterwards the store is the caller's. */
void clerk_stop(struct server *server);

/* From a loop: takes over the call and its body. False if the queue is full. */
bool clerk_submit(const struct call *call);

/* From a handler: once its writes are durable, cuts the sold hold down to `left`. */
void clerk_give_back_after_commit(const struct call *call, hf_hold_id engine_id,
                                  const struct lines *left);

/* The answer while the database cannot be used. */
struct answer clerk_unavailable(void);

#endif
