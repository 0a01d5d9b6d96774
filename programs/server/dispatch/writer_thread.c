/* Why nothing that was acknowledged is lost, and no seat is sold twice:
 *
 * 1. Handlers run inside one of the store's transactions. What they write commits together with the
 *    feed's batch, which has their changes to the sales and all that those depended on.
 * 2. An answer is sent only after that commit. Requests that arrive during one commit share the
 *    next, and this thread makes it itself.
 * 3. An order's row follows from the batch (storage/tables/mirror.h), so it changes only at the
 * commit. A later request that may read it waits for the next transaction.
 * 4. A failed commit undoes nothing, since a buyer who paid should keep the seats. Its requests get
 *    503, their writes are kept and tried again, and no handler runs until those are durable. So a
 *    client that repeats its request learns the outcome. */
#include "dispatch/writer_thread.h"

#include "dispatch/idempotency.h"
#include "storage/database/database.h"
#include "storage/lifecycle/restart.h"
#include "storage/tables/buyer_names.h"
#include "storage/tables/offering.h"
#include "webhook/webhook.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MAX_QUEUED = 16384,
    MAX_IN_COMMIT = 512,
    TICK_MS = 100,
};

struct writer_thread {
    struct server *server;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    struct request *first, **last; /* the queue; `lock` guards these and the next three */
    size_t queued;
    bool stop, webhook_has_outcome;
    /* The rest is the thread's own. */
    struct request *waiting;    /* taken from the queue, and not yet handled */
    struct request *unanswered; /* handled, and waiting for the commit */
    uint64_t tick_at_ms, renew_names_at_ms, patience_ms;
};

struct answer problem_database_stalled(void)
{
    return problem(503, "record_stalled",
                   "The database cannot be written. This request may yet take effect: repeat it "
                   "to learn the outcome.");
}

bool event_is_retired(const struct request *request, struct answer *refusal)
{
    struct database *database = request->server->database;
    json_t *row = database_row(database, "SELECT retired FROM events WHERE name = ?", "[s]",
                               request->event_name);
    const bool retired = integer_at(row, "retired") != 0;
    if (database_failed(database))
        *refusal = problem_database_stalled();
    else if (!row)
        *refusal = problem_no_event(request);
    else if (!retired)
        *refusal = problem(503, "closed", "The event is closed until its seat map is put right.");
    json_decref(row);
    return retired;
}

/* Runs on the request's loop. */
static void send_answer(struct http_task *task)
{
    struct request *request = (struct request *)task;
    request_answer(request, request->answer, NULL);
    json_decref(request->body);
    free(request);
}

void writer_thread_post_answer(struct request *request)
{
    request->task.run = send_answer;
    http_post(request->server->loops, request->loop, &request->task);
}

static void answer_all(struct request **list, bool durable)
{
    for (struct request *request; (request = *list) != NULL;) {
        *list = request->next;
        if (!durable) {
            json_decref(request->answer.body);
            request->answer = problem_database_stalled();
        }
        writer_thread_post_answer(request);
    }
}

static struct answer handle(struct request *request)
{
    unsigned flags = request->route->flags;
    request->event = event_find(request->server, request->event_name);
    if (!request->event && request->event_name[0] && !(flags & EVENT_MAY_BE_CLOSED))
        return problem_no_event(request);
    return flags & REMEMBERS_ANSWER && request->key.text[0] ? idempotency_handle_once(request)
                                                            : request->route->on_writer(request);
}

/* False if the handler has asked to run again after the commit. */
static bool handle_first(struct writer_thread *writer)
{
    struct request *request = writer->waiting;
    request->answer = handle(request);
    if (request->answer.status == ANSWER_AFTER_COMMIT) {
        request->after_commit = true;
        return false;
    }
    writer->waiting = request->next;
    request->next = writer->unanswered;
    writer->unanswered = request;
    return true;
}

/* A request with no id may concern any order. */
static bool may_read_stale_order(const struct request *next, const struct request *earlier)
{
    if (earlier->route->method == HTTP_GET ||
        (earlier->route->flags | next->route->flags) & NO_ORDERS)
        return false;
    return next->id == 0 || earlier->id == 0 || next->id == earlier->id;
}

/* Whether the first waiting request can join those that are in the transaction. */
static bool next_may_share(const struct writer_thread *writer)
{
    const struct request *next = writer->waiting;
    if (!next || next->route->flags & OWN_TRANSACTIONS)
        return false;
    size_t count = 0;
    for (const struct request *earlier = writer->unanswered; earlier; earlier = earlier->next)
        if (may_read_stale_order(next, earlier) || ++count == MAX_IN_COMMIT)
            return false;
    return true;
}

static void work(void *context)
{
    struct writer_thread *writer = context;
    struct server *server = writer->server;
    if (monotonic_ms() >= writer->renew_names_at_ms) {
        buyer_names_renew(server);
        writer->renew_names_at_ms = monotonic_ms() + RENEW_NAMES_MS;
    }
    if (monotonic_ms() >= writer->tick_at_ms) {
        restart_keep_up(server);
        offers_make_due(server);
        writer->tick_at_ms = monotonic_ms() + TICK_MS;
    }
    if (server->webhook && database_resume(server->database))
        writer->patience_ms = webhook_work(server->webhook);
    while (next_may_share(writer) && database_resume(server->database) && handle_first(writer))
        continue;
}

static void sweep(struct sale_event *event, void *unused)
{
    (void)unused;
    hf_sale_sweep(event->sale, SIZE_MAX);
}

static void serve(struct writer_thread *writer)
{
    struct server *server = writer->server;
    /* One failure may be due to one request. After two, the others are not kept waiting. */
    for (int failures = 0; failures < 2;) {
        const enum outcome outcome = database_transact(server->database, work, writer, NULL);
        answer_all(&writer->unanswered, outcome == DURABLE);
        failures = outcome == DURABLE ? 0 : failures + 1;
        if (!failures && writer->waiting && writer->waiting->route->flags & OWN_TRANSACTIONS) {
            handle_first(writer);
            answer_all(&writer->unanswered, true);
        }
        if (!failures && !writer->waiting)
            return;
    }
    answer_all(&writer->waiting, false);
    writer->patience_ms = TICK_MS;
    events_each(server, sweep, NULL); /* keeps the counts that viewers see fresh */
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
    for (bool stop = false; !stop;) {
        const long patience_ms =
            writer->patience_ms < TICK_MS ? (long)writer->patience_ms : TICK_MS;
        writer->waiting = take_requests(writer, patience_ms, &stop);
        writer->patience_ms = TICK_MS;
        serve(writer);
    }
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
    *writer = (struct writer_thread){.server = server,
                                     .last = &writer->first,
                                     .renew_names_at_ms = monotonic_ms() + RENEW_NAMES_MS};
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
    free(writer);
    server->writer = NULL;
}
