/* The writer thread: the one thread that decides payments, refunds and administers. */
#ifndef SERVER_WRITER_THREAD_H
#define SERVER_WRITER_THREAD_H

#include "dispatch/request.h"

void writer_thread_start(struct server *server);

/* Answers what is queued first. */
void writer_thread_stop(struct server *server);

/* From a loop: queues a copy of the request, which then owns the body. False if there are too many
 * in the queue. */
bool writer_thread_submit(const struct request *request);

/* From any thread: has a loop send request->answer, and free the request, which is a copy. */
void writer_thread_post_answer(struct request *request);

/* Inside a transaction, for an event that is not open. False, with `refusal` set, if there is no
 * such event, or it is closed until its seat map is put right. */
bool event_is_retired(const struct request *request, struct answer *refusal);

/* The answer while the database cannot be used. */
struct answer problem_database_stalled(void);

#endif
