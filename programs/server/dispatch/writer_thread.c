/* Why nothing acknowledged is lost, and no seat is sold twice:
 *
 * 1. One thread makes every lasting change, to the engine and to the database in the same order.
 *    Whatever a crash leaves is a prefix of that history, so it is a state that the engine allowed.
 *    A seat that an exchange dropped can be sold again only later in the history.
 * 2. An answer waits for the commit that covers it. Calls that arrive meanwhile share the next.
 * 3. A refund reaches the engine after its commit, and a later request on that order waits for
 * both.
 * 4. A failed commit undoes nothing, since a buyer who paid should keep the seats. Its requests get
 *    503, the database keeps their writes, and every other change is refused until those are
 * durable. So the engine is never more than one transaction ahead, and a repeat learns the outcome.
 */
#include "dispatch/writer_thread.h"

#include "base/fields.h"
#include "dispatch/router.h"
#include "storage/database.h"
#include "storage/outbox.h"
#include "webhook/webhook.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MAX_QUEUED = 16384,
    MAX_IN_COMMIT = 512,
    CHORE_MS = 100,
    SENDING_MS = 2, /* the pause while the webhook has requests in flight */
};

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
    struct request *first, **last; /* these four under `lock` */
    size_t queued;
    bool stop;
    struct request *unanswered; /* until the commit */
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
    for (struct request *request; (request = writer->unanswered) != NULL; loop_post(request)) {
        writer->unanswered = request->next;
        if (!durable) {
            json_decref(request->answer.body);
            request->answer = problem_database_stalled();
        }
    }
    writer->unanswered_count = 0;
}

/* Runs the handler, unless this order has had the same Idempotency-Key before. */
static struct answer handle_once(struct request *request)
{
    struct database *database = request->server->database;
    json_t *asked = json_pack("[so]", request->route->path,
                              request->body ? json_deep_copy(request->body) : json_object());
    json_t *before = database_row(
        database, "SELECT request, answer FROM answers WHERE event = ? AND hold = ? AND key = ?",
        "[sIs]", request->event_name, (json_int_t)request->id, request->key.text);
    struct answer answer;
    if (!before) {
        answer = request->route->on_writer(request);
        if (answer.status == 200)
            database_write(database, "INSERT INTO answers VALUES (?, ?, ?, ?, ?)", "[sIsOo]",
                           request->event_name, (json_int_t)request->id, request->key.text, asked,
                           json_deep_copy(answer.body));
    } else if (json_equal(asked, json_object_get(before, "request"))) {
        answer = (struct answer){200, json_incref(json_object_get(before, "answer"))};
        json_object_set_new(answer.body, "repeat", json_true());
    } else {
        answer = problem(422, "key_conflict", "This Idempotency-Key was used for another request.");
    }
    json_decref(before);
    json_decref(asked);
    return answer;
}

static struct answer handle(struct request *request)
{
    unsigned flags = request->route->flags;
    if (database_failed(request->server->database))
        return problem_database_stalled();
    request->event = event_find(request->server, request->event_name);
    if (!request->event && !(flags & EVENT_MAY_BE_CLOSED))
        return problem_no_event(request);
    return flags & REMEMBERS_ANSWER && request->key.text[0] ? handle_once(request)
                                                            : request->route->on_writer(request);
}

/* Calls with no id concern a whole event. */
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

/* Everything in the queue, after waiting up to `patience_ms` for something. */
static struct request *take_requests(struct writer_thread *writer, long patience_ms, bool *stop)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += patience_ms * 1000000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;

    pthread_mutex_lock(&writer->lock);
    if (!writer->first && !writer->stop)
        pthread_cond_timedwait(&writer->wake, &writer->lock, &until);
    struct request *requests = writer->first;
    writer->first = NULL;
    writer->last = &writer->first;
    writer->queued = 0;
    *stop = writer->stop;
    pthread_mutex_unlock(&writer->lock);
    return requests;
}

static void *run(void *context)
{
    struct writer_thread *writer = context;
    struct server *server = writer->server;
    uint64_t chores_due_ms = 0;
    for (bool stop = false, sending = false; !stop;) {
        struct request *requests = take_requests(writer, sending ? SENDING_MS : CHORE_MS, &stop);
        if (requests && database_failed(server->database))
            commit(writer);
        if (monotonic_ms() >= chores_due_ms) {
            outbox_collect_all(server);
            chores_due_ms = monotonic_ms() + CHORE_MS;
        }
        serve(writer, requests);
        sending =
            server->webhook && !database_failed(server->database) && webhook_work(server->webhook);
    }
    commit(writer);
    return NULL;
}

bool writer_thread_submit(const struct request *request)
{
    struct writer_thread *writer = request->server->writer;
    pthread_mutex_lock(&writer->lock);
    bool room = writer->queued < MAX_QUEUED;
    if (room) {
        struct request *copy = must_allocate(sizeof *copy);
        *copy = *request;
        *writer->last = copy;
        writer->last = &copy->next;
        writer->queued++;
    }
    pthread_mutex_unlock(&writer->lock);
    pthread_cond_signal(
        &writer->wake); /* after unlocking, or the writer thread wakes only to wait again */
    return room;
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
    for (struct give_back *owed; (owed = writer->give_backs) != NULL; free(owed))
        writer->give_backs = owed->next;
    free(writer);
    server->writer = NULL;
}
