#include "webhook/webhook.h"

#include "base/fields.h"
#include "storage/database/database.h"
#include "webhook/delivery.h"

#include <pthread.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_BACKOFF_MS = 1000,
    MAX_BACKOFF_MS = 60000,
    MAX_RETRY_AFTER_S = 24 * 3600,
};

enum stage {
    IDLE,
    POSTING,  /* the webhook's thread owns `id`, `body` and `result` */
    FINISHED, /* the writer thread has yet to record `result` */
};

struct webhook {
    struct server *server;
    struct delivery *delivery;
    void (*on_outcome)(void *context); /* NULL until the thread has started */
    void *context;
    pthread_t thread;
    pthread_mutex_t lock; /* guards `stage` and `stop` */
    pthread_cond_t changed;
    enum stage stage;
    bool stop;
    char id[128], *body;
    struct delivery_result result;
    /* The rest is the writer thread's. */
    int64_t serial;      /* of the notice last tried */
    uint64_t next_ms;    /* no post starts before this time */
    uint32_t ceiling_ms; /* of the last backoff; 0 while the service answers well */
};

struct webhook *webhook_create(struct server *server, hf_error *error)
{
    struct delivery *delivery = delivery_create(&server->options, error);
    if (!delivery)
        return NULL;
    struct webhook *webhook = must_allocate(sizeof *webhook);
    *webhook = (struct webhook){.server = server, .delivery = delivery};
    pthread_mutex_init(&webhook->lock, NULL);
    pthread_cond_init(&webhook->changed, NULL);
    return webhook;
}

static void *run(void *context)
{
    struct webhook *webhook = context;
    pthread_mutex_lock(&webhook->lock);
    while (!webhook->stop) {
        if (webhook->stage != POSTING) {
            pthread_cond_wait(&webhook->changed, &webhook->lock);
            continue;
        }
        pthread_mutex_unlock(&webhook->lock);
        webhook->result = delivery_post(webhook->delivery, webhook->id, webhook->body);
        pthread_mutex_lock(&webhook->lock);
        webhook->stage = FINISHED;
        if (!webhook->stop)
            webhook->on_outcome(webhook->context);
    }
    pthread_mutex_unlock(&webhook->lock);
    return NULL;
}

void webhook_start(struct webhook *webhook, void (*on_outcome)(void *context), void *context)
{
    webhook->on_outcome = on_outcome;
    webhook->context = context;
    must(pthread_create(&webhook->thread, NULL, run, webhook) == 0 ? webhook : NULL);
}

void webhook_stop(struct webhook *webhook)
{
    pthread_mutex_lock(&webhook->lock);
    webhook->stop = true;
    pthread_cond_signal(&webhook->changed);
    pthread_mutex_unlock(&webhook->lock);
    delivery_cancel(webhook->delivery);
}

void webhook_destroy(struct webhook *webhook)
{
    if (!webhook)
        return;
    if (webhook->on_outcome)
        pthread_join(webhook->thread, NULL);
    delivery_destroy(webhook->delivery);
    free(webhook->body);
    free(webhook);
}

static void set_stage(struct webhook *webhook, enum stage stage)
{
    pthread_mutex_lock(&webhook->lock);
    webhook->stage = stage;
    pthread_cond_signal(&webhook->changed);
    pthread_mutex_unlock(&webhook->lock);
}

static json_t *pending_after(const struct webhook *webhook, int64_t serial)
{
    return database_row(webhook->server->database,
                        "SELECT * FROM outbox WHERE state = 'pending' AND serial > ? "
                        "ORDER BY serial LIMIT 1",
                        "[I]", (json_int_t)serial);
}

/* Takes the notices in rotation, so that one that keeps failing does not block the others. */
static void post_next(struct webhook *webhook)
{
    json_t *row = pending_after(webhook, webhook->serial);
    if (!row && !(row = pending_after(webhook, 0)))
        return;
    const char *event = text_at(row, "event"), *kind = text_at(row, "kind");
    const int64_t hold = integer_at(row, "hold");
    json_t *notice = json_pack("{sssssosssI}", "kind", kind, "event", event, "hold",
                               json_id((uint64_t)hold), "buyer", text_at(row, "buyer"), "at_ms",
                               (json_int_t)integer_at(row, "created_at"));
    json_object_update(notice, json_object_get(row, "lines"));
    free(webhook->body);
    webhook->body = must(json_dumps(notice, JSON_COMPACT));
    snprintf(webhook->id, sizeof webhook->id, "%s:%lld:%s", event, (long long)hold, kind);
    webhook->serial = integer_at(row, "serial");
    json_decref(notice);
    json_decref(row);

    const uint32_t per_minute = webhook->server->options.webhook_per_minute;
    webhook->next_ms = monotonic_ms() + (per_minute ? (60000 + per_minute - 1) / per_minute : 0);
    set_stage(webhook, POSTING);
}

/* A random time between half and all of a ceiling that doubles with each failure. */
static uint64_t next_backoff_ms(struct webhook *webhook)
{
    const uint32_t doubled_ms = webhook->ceiling_ms ? 2 * webhook->ceiling_ms : FIRST_BACKOFF_MS;
    webhook->ceiling_ms = doubled_ms < MAX_BACKOFF_MS ? doubled_ms : MAX_BACKOFF_MS;
    return webhook->ceiling_ms - randombytes_uniform(webhook->ceiling_ms / 2 + 1);
}

/* The delay holds back every notice, since it is the service that is busy or down. */
static void delay_after_failure(struct webhook *webhook)
{
    const int64_t asked_s = webhook->result.retry_after_s;
    const int64_t wait_s = asked_s < MAX_RETRY_AFTER_S ? asked_s : MAX_RETRY_AFTER_S;
    const uint64_t until_ms =
        monotonic_ms() + (wait_s > 0 ? (uint64_t)wait_s * 1000 : next_backoff_ms(webhook));
    if (webhook->next_ms < until_ms)
        webhook->next_ms = until_ms;
}

static void record_outcome(struct webhook *webhook)
{
    struct server *server = webhook->server;
    const long status = webhook->result.status;
    const bool delivered = status / 100 == 2;
    /* These say that the notice itself is unacceptable. A 401, 403 or 404 is more likely a mistake
     * in the settings, so the notice is kept. */
    const bool rejected = status == 400 || status == 413 || status == 422;
    if (delivered || rejected) {
        webhook->ceiling_ms = 0;
        database_write(server->database, "UPDATE outbox SET state = ? WHERE serial = ?", "[sI]",
                       delivered ? "delivered" : "failed", (json_int_t)webhook->serial);
    } else {
        delay_after_failure(webhook);
    }
    atomic_fetch_add(delivered ? &server->webhook_deliveries : &server->webhook_failures, 1);
    if (!delivered && status)
        report("the webhook answered %ld", status);
    else if (!delivered)
        report("the webhook did not answer: %s", webhook->result.failure);
    set_stage(webhook, IDLE);
}

uint64_t webhook_work(struct webhook *webhook)
{
    pthread_mutex_lock(&webhook->lock);
    const enum stage stage = webhook->stage;
    pthread_mutex_unlock(&webhook->lock);
    if (stage == FINISHED) {
        record_outcome(webhook);
        return 0; /* the next post follows the commit of this outcome */
    }
    const uint64_t now_ms = monotonic_ms();
    if (stage == IDLE && now_ms < webhook->next_ms)
        return webhook->next_ms - now_ms;
    if (stage == IDLE)
        post_next(webhook);
    return UINT64_MAX;
}
