/* Why nothing that was acknowledged is lost, and no seat is sold twice:
 *
 * 1. One thread makes every lasting change, to the engine and to the database in the same order.
 *    Whatever a crash leaves is a prefix of that history, so it is a state that the engine allowed.
 *    A seat that an exchange dropped can be sold again only later in the history.
 * 2. An answer is sent only after the commit that covers its writes. Requests that arrive during
 *    one commit share the next.
 * 3. A refund reaches the engine only after its commit. A later request about the same order is not
 *    handled until both have happened.
 * 4. A failed commit undoes nothing, since a buyer who paid should keep the seats. Its requests get
 *    503, their writes are kept and tried again, and every other change is refused until those
 *    writes are durable. So the engine is never more than one transaction ahead of the database,
 *    and a client that repeats its request learns the outcome. */
#include "dispatch/writer_thread.h"

#include "dispatch/idempotency.h"
#include "storage/database.h"
#include "storage/offering.h"
#include "storage/outbox.h"
#include "webhook/webhook.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MAX_QUEUED = 16384,
    MAX_IN_COMMIT = 512,
    COLLECT_MS = 100, /* between collections of expiry notices */
};

/* A refund that is to reach the engine after its commit. */
struct give_back {
    struct give_back *next;
    char event_name[MAX_EVENT_NAME + 1];
    hf_hold_id id, engine_id;
    struct lines left;
};

struct writer_thread {
    struct server *server;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    struct request *first, **last; /* the queue; `lock` guards these and the next three */
    size_t queued;
    bool stop, webhook_has_outcome;
    struct request *unanswered; /* handled, and waiting for the commit */
    size_t unanswered_count;
    struct give_back *give_backs;
};

struct answer problem_database_stalled(void)
{
    return problem(503, "record_stalled",
                   "The database cannot be written. This request may yet take effect: repeat it "
                   "to learn the outcome.");
}

void give_back_after_commit(const struct request *request, hf_hold_id engine_id,
                            const struct lines *left)
{
    struct writer_thread *writer = request->server->writer;
    struct give_back *owed = must_allocate(sizeof *owed);
    *owed = (struct give_back){writer->give_backs, "", request->id, engine_id, *left};
    memcpy(owed->event_name, request->event_name, sizeof owed->event_name);
    writer->give_backs = owed;
}

static void give_back(const struct server *server, const struct give_back *owed)
{
    const struct sale_event *event = event_find(server, owed->event_name);
    const hf_change change = {.id = owed->engine_id,
                              .revision = HF_ANY_REVISION,
                              .lines = owed->left.at,
                              .line_count = owed->left.count};
    hf_hold hold;
    hf_status status = event ? HF_BUSY : HF_OK;
    while (status == HF_BUSY)
        status = change.line_count ? hf_sale_exchange(event->sale, &change, &hold, NULL)
                                   : hf_sale_cancel(event->sale, change.id, HF_ANY_REVISION);
    if (status != HF_OK)
        report("a refund in %s stays off sale until a restart: %s", owed->event_name,
               hf_status_name(status));
}

/* Runs on the request's loop. */
static void send_answer(struct http_task *task)
{
    struct request *request = (struct request *)task;
    request_answer(request, request->answer, NULL);
    json_decref(request->body);
    free(request);
}

static void commit(struct writer_thread *writer)
{
    struct server *server = writer->server;
    bool writes = database_has_writes(server->database),
         durable = database_commit(server->database);
    if (writes)
        atomic_fetch_add(durable ? &server->commits : &server->commit_failures, 1);
    if (atomic_exchange(&server->database_stalled, !durable) == durable)
        report("%s %s%s", server->options.db, durable ? "works again" : "cannot be written: ",
               durable ? "" : database_failure(server->database));

    for (struct give_back *owed; durable && (owed = writer->give_backs) != NULL; free(owed)) {
        give_back(server, owed);
        writer->give_backs = owed->next;
    }
    for (struct request *request; (request = writer->unanswered) != NULL;) {
        writer->unanswered = request->next;
        if (!durable) {
            json_decref(request->answer.body);
            request->answer = problem_database_stalled();
        }
        request->task.run = send_answer;
        http_post(server->loops, request->loop, &request->task);
    }
    writer->unanswered_count = 0;
}

static struct answer handle(struct request *request)
{
    unsigned flags = request->route->flags;
    if (database_failed(request->server->database))
        return problem_database_stalled();
    request->event = event_find(request->server, request->event_name);
    if (!request->event && !(flags & EVENT_MAY_BE_CLOSED))
        return problem_no_event(request);
    return flags & REMEMBERS_ANSWER && request->key.text[0] ? idempotency_handle_once(request)
                                                            : request->route->on_writer(request);
}

/* Whether the request concerns an order whose refund has yet to reach the engine. A request with no
 * id concerns a whole event, and so may. */
static bool must_follow_a_refund(const struct writer_thread *writer, const struct request *request)
{
    for (const struct give_back *owed = writer->give_backs; owed; owed = owed->next)
        if (request->id == 0 || request->id == owed->id)
            return true;
    return false;
}

static void serve(struct writer_thread *writer, struct request *request)
{
    struct database *database = writer->server->database;
    for (struct request *next; request; request = next) {
        next = request->next;
        if (!database_failed(database) &&
            (writer->unanswered_count == MAX_IN_COMMIT || must_follow_a_refund(writer, request)))
            commit(writer);
        request->answer = handle(request);
        request->next = writer->unanswered;
        writer->unanswered = request;
        writer->unanswered_count++;
    }
    commit(writer);
}

/* Takes everything in the queue. If that is empty, it first waits up to `patience_ms`. */
static struct request *take_requests(struct writer_thread *writer, long patience_ms, bool *stop)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += patience_ms * 1000000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;

    pthread_mutex_lock(&writer->lock);
    if (!writer->first && !writer->stop && !writer->webhook_has_outcome)
        pthread_cond_timedwait(&writer->wake, &writer->lock, &until);
    struct request *requests = writer->first;
    writer->first = NULL;
    writer->last = &writer->first;
    writer->queued = 0;
    writer->webhook_has_outcome = false;
    *stop = writer->stop;
    pthread_mutex_unlock(&writer->lock);
    return requests;
}

static void *run(void *context)
{
    struct writer_thread *writer = context;
    struct server *server = writer->server;
    uint64_t collect_at_ms = 0, patience_ms = 0;
    for (bool stop = false; !stop;) {
        struct request *requests =
            take_requests(writer, patience_ms < COLLECT_MS ? (long)patience_ms : COLLECT_MS, &stop);
        if (requests && database_failed(server->database))
            commit(writer);
        if (monotonic_ms() >= collect_at_ms) {
            offers_make_due(server);
            outbox_collect_all(server);
            collect_at_ms = monotonic_ms() + COLLECT_MS;
        }
        serve(writer, requests);
        const bool may_send = server->webhook && !database_failed(server->database);
        patience_ms = may_send ? webhook_work(server->webhook) : COLLECT_MS;
    }
    commit(writer);
    return NULL;
}

bool writer_thread_submit(const struct request *request)
{
    struct writer_thread *writer = request->server->writer;
    pthread_mutex_lock(&writer->lock);
    const bool fits = writer->queued < MAX_QUEUED;
    if (fits) {
        struct request *copy = must_allocate(sizeof *copy);
        *copy = *request;
        copy->http = NULL;
        *writer->last = copy;
        writer->last = &copy->next;
        writer->queued++;
    }
    pthread_mutex_unlock(&writer->lock);
    /* After unlocking, or the writer thread would wake only to wait for the lock. */
    pthread_cond_signal(&writer->wake);
    return fits;
}

static void on_webhook_outcome(void *context)
{
    struct writer_thread *writer = context;
    pthread_mutex_lock(&writer->lock);
    writer->webhook_has_outcome = true;
    pthread_cond_signal(&writer->wake);
    pthread_mutex_unlock(&writer->lock);
}

void writer_thread_start(struct server *server)
{
    struct writer_thread *writer = server->writer = must_allocate(sizeof *writer);
    *writer = (struct writer_thread){.server = server, .last = &writer->first};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&writer->wake, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&writer->lock, NULL);
    if (server->webhook)
        webhook_start(server->webhook, on_webhook_outcome, writer);
    must(pthread_create(&writer->thread, NULL, run, writer) == 0 ? writer : NULL);
}

void writer_thread_stop(struct server *server)
{
    struct writer_thread *writer = server->writer;
    pthread_mutex_lock(&writer->lock);
    writer->stop = true;
    pthread_cond_signal(&writer->wake);
    pthread_mutex_unlock(&writer->lock);
    pthread_join(writer->thread, NULL);
    if (server->webhook)
        webhook_stop(server->webhook);
    for (struct give_back *owed; (owed = writer->give_backs) != NULL; free(owed))
        writer->give_backs = owed->next;
    free(writer);
    server->writer = NULL;
}
