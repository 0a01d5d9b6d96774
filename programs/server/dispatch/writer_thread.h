/* The writer thread: the one thread that sells, refunds, administers and writes. */
#ifndef SERVER_WRITER_THREAD_H
#define SERVER_WRITER_THREAD_H

#include "dispatch/request.h"
#include "model/lines.h"

void writer_thread_start(struct server *server);

/* Answers what is queued first. Afterwards the database is the caller's. */
void writer_thread_stop(struct server *server);

/* From a loop: takes over the request and its body. False if the queue is full. */
bool writer_thread_submit(const struct request *request);

/* From a handler: once its writes are durable, cuts the sold hold down to `left`. */
void give_back_after_commit(const struct request *request, hf_hold_id engine_id,
                            const struct lines *left);

/* The answer while the database cannot be used. */
struct answer problem_database_stalled(void);

#endif
