/* The writer thread: the one thread that sells, refunds, administers and uses the database. */
#ifndef SERVER_WRITER_THREAD_H
#define SERVER_WRITER_THREAD_H

#include "dispatch/request.h"
#include "model/lines.h"

void writer_thread_start(struct server *server);

/* Answers what is queued first. Afterwards the caller may use the database. */
void writer_thread_stop(struct server *server);

/* From a loop: queues a copy of the request, which then owns the body. False if there are too many
 * in the queue. */
bool writer_thread_submit(const struct request *request);

/* From a handler on the writer thread: once its writes are durable, reduces the sold hold to the
 * lines in `left`, which puts the others back on sale. */
void give_back_after_commit(const struct request *request, hf_hold_id engine_id,
                            const struct lines *left);

/* The answer while the database cannot be used. */
struct answer problem_database_stalled(void);

#endif
