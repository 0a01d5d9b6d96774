/* Why nothing acknowledged is lost, and no seat is sold twice:
 *
 * 1. One thread makes every lasting change, to the engine and to the database in the same order.
 *    Whatever a crash leaves is a prefix of that history, so it is a state that the engine allowed.
 *    A seat that an exchange dropped can be sold again only later in the history.
 * 2. An answer waits for the commit that covers it. Calls that arrive meanwhile share the next.
 * 3. A refund reaches the engine after its commit, and a later call on that order waits for both.
 * 4. A failed commit undoes nothing, since a buyer who paid should keep the seats. Its calls get
 *    503, the store keeps their writes, and every other change is refused until those are durable.
 *    So the engine is never more than one transaction ahead, and a repeat learns the outcome. */
#include "record/clerk.h"

#include "fields.h"
#include "http/router.h"
#include "record/outbox.h"
#include "record/store.h"
#include "record/webhook.h"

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

struct clerk {
    struct server *server;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    struct call *first, **last; /* these four under `lock` */
    size_t queued;
    bool stop;
    struct call *unanswered; /* until the commit */
    size_t unanswered_count;
    struct give_back *give_backs;
};

struct answer clerk_unavailable(void)
{
    return problem(503, "record_stalled",
                   "The database cannot be written. This request may yet take effect: repeat it "
                   "to learn the outcome.");
}

void clerk_give_back_after_commit(const struct call *call, hf_hold_id engine_id,
                                  const struct lines *left)
{
    struct clerk *clerk = call->server->clerk;
    struct give_back *owed = must_allocate(sizeof *owed);
    *owed = (struct give_back){clerk->give_backs, "", call->id, engine_id, *left};
    memcpy(owed->event_name, call->event_name, sizeof owed->event_name);
    clerk->give_backs = owed;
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

static void commit(struct clerk *clerk)
{
    struct server *server = clerk->server;
    bool writes = store_has_writes(server->store), durable = store_commit(server->store);
    if (writes)
        atomic_fetch_add(durable ? &server->commits : &server->commit_failures, 1);
    if (atomic_exchange(&server->record_stalled, !durable) == durable)
        report("%s %s%s", server->options.db, durable ? "works again" : "cannot be written: ",
               durable ? "" : store_failure(server->store));

    for (struct give_back *owed; durable && (owed = clerk->give_backs) != NULL; free(owed)) {
        give_back(server, owed);
        clerk->give_backs = owed->next;
    }
    for (struct call *call; (call = clerk->unanswered) != NULL; loop_post(call)) {
        clerk->unanswered = call->next;
        if (!durable) {
            json_decref(call->answer.body);
            call->answer = clerk_unavailable();
        }
    }
    clerk->unanswered_count = 0;
}

/* Runs the handler, unless this order has had the same Idempotency-Key before. */
static struct answer handle_once(struct call *call)
{
    struct store *store = call->server->store;
    json_t *request = json_pack("[so]", call->route->path,
                                call->body ? json_deep_copy(call->body) : json_object());
    json_t *before = store_row(
        store, "SELECT request, answer FROM answers WHERE event = ? AND hold = ? AND key = ?",
        "[sIs]", call->event_name, (json_int_t)call->id, call->key.text);
    struct answer answer;
    if (!before) {
        answer = call->route->on_clerk(call);
        if (answer.status == 200)
            store_write(store, "INSERT INTO answers VALUES (?, ?, ?, ?, ?)", "[sIsOo]",
                        call->event_name, (json_int_t)call->id, call->key.text, request,
                        json_deep_copy(answer.body));
    } else if (json_equal(request, json_object_get(before, "request"))) {
        answer = (struct answer){200, json_incref(json_object_get(before, "answer"))};
        json_object_set_new(answer.body, "repeat", json_true());
    } else {
        answer = problem(422, "key_conflict", "This Idempotency-Key was used for another request.");
    }
    json_decref(before);
    json_decref(request);
    return answer;
}

static struct answer handle(struct call *call)
{
    unsigned flags = call->route->flags;
    if (store_failed(call->server->store))
        return clerk_unavailable();
    call->event = event_find(call->server, call->event_name);
    if (!call->event && !(flags & EVENT_MAY_BE_CLOSED))
        return problem_no_event(call);
    return flags & REMEMBERS_ANSWER && call->key.text[0] ? handle_once(call)
                                                         : call->route->on_clerk(call);
}

/* Calls with no id concern a whole event. */
static bool must_follow_a_refund(const struct clerk *clerk, const struct call *call)
{
    for (const struct give_back *owed = clerk->give_backs; owed; owed = owed->next)
        if (call->id == 0 || call->id == owed->id)
            return true;
    return false;
}

static void serve(struct clerk *clerk, struct call *call)
{
    struct store *store = clerk->server->store;
    for (struct call *next; call; call = next) {
        next = call->next;
        if (!store_failed(store) &&
            (clerk->unanswered_count == MAX_IN_COMMIT || must_follow_a_refund(clerk, call)))
            commit(clerk);
        call->answer = handle(call);
        call->next = clerk->unanswered;
        clerk->unanswered = call;
        clerk->unanswered_count++;
    }
    commit(clerk);
}

/* Everything in the queue, after waiting up to `patience_ms` for something. */
static struct call *take_calls(struct clerk *clerk, long patience_ms, bool *stop)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += patience_ms * 1000000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;

    pthread_mutex_lock(&clerk->lock);
    if (!clerk->first && !clerk->stop)
        pthread_cond_timedwait(&clerk->wake, &clerk->lock, &until);
    struct call *calls = clerk->first;
    clerk->first = NULL;
    clerk->last = &clerk->first;
    clerk->queued = 0;
    *stop = clerk->stop;
    pthread_mutex_unlock(&clerk->lock);
    return calls;
}

static void *run(void *context)
{
    struct clerk *clerk = context;
    struct server *server = clerk->server;
    uint64_t chores_due_ms = 0;
    for (bool stop = false, sending = false; !stop;) {
        struct call *calls = take_calls(clerk, sending ? SENDING_MS : CHORE_MS, &stop);
        if (calls && store_failed(server->store))
            commit(clerk);
        if (monotonic_ms() >= chores_due_ms) {
            outbox_collect_all(server);
            chores_due_ms = monotonic_ms() + CHORE_MS;
        }
        serve(clerk, calls);
        sending = server->webhook && !store_failed(server->store) && webhook_work(server->webhook);
    }
    commit(clerk);
    return NULL;
}

bool clerk_submit(const struct call *call)
{
    struct clerk *clerk = call->server->clerk;
    pthread_mutex_lock(&clerk->lock);
    bool room = clerk->queued < MAX_QUEUED;
    if (room) {
        struct call *copy = must_allocate(sizeof *copy);
        *copy = *call;
        *clerk->last = copy;
        clerk->last = &copy->next;
        clerk->queued++;
    }
    pthread_mutex_unlock(&clerk->lock);
    pthread_cond_signal(&clerk->wake); /* after unlocking, or the clerk wakes only to wait again */
    return room;
}

void clerk_start(struct server *server)
{
    struct clerk *clerk = server->clerk = must_allocate(sizeof *clerk);
    *clerk = (struct clerk){.server = server, .last = &clerk->first};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&clerk->wake, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&clerk->lock, NULL);
    must(pthread_create(&clerk->thread, NULL, run, clerk) == 0 ? clerk : NULL);
}

void clerk_stop(struct server *server)
{
    struct clerk *clerk = server->clerk;
    pthread_mutex_lock(&clerk->lock);
    clerk->stop = true;
    pthread_cond_signal(&clerk->wake);
    pthread_mutex_unlock(&clerk->lock);
    pthread_join(clerk->thread, NULL);
    for (struct give_back *owed; (owed = clerk->give_backs) != NULL; free(owed))
        clerk->give_backs = owed->next;
    free(clerk);
    server->clerk = NULL;
}
