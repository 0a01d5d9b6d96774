#include "webhook/webhook.h"

#include "base/fields.h"
#include "sender.h"
#include "storage/database.h"

#include <curl/curl.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    SOON_MS = 100
};

struct webhook {
    struct server *server;
    sender pace;
    CURLM *transfers;
    CURL *request;
    struct curl_slist *headers; /* NULL unless a request is in flight */
    char retry_after[64];
    int64_t serial; /* of the notice last tried. The next is a later one, so none blocks the rest */
};

static size_t discard_body(char *bytes, size_t size, size_t count, void *context)
{
    (void)bytes;
    (void)context;
    return size * count;
}

static size_t read_header(char *line, size_t size, size_t count, void *context)
{
    static const char name[] = "Retry-After:";
    struct webhook *webhook = context;
    size_t first = sizeof name - 1, end = size * count;
    if (end > first && strncasecmp(line, name, first) == 0) {
        while (first < end && (unsigned char)line[first] <= ' ')
            first++;
        while (end > first && (unsigned char)line[end - 1] <= ' ')
            end--;
        snprintf(webhook->retry_after, sizeof webhook->retry_after, "%.*s", (int)(end - first),
                 line + first);
    }
    return size * count;
}

struct webhook *webhook_create(struct server *server, hf_error *error)
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        fail(error, "libcurl failed to start");
        return NULL;
    }
    const struct options *options = &server->options;
    struct webhook *webhook = must(calloc(1, sizeof *webhook));
    webhook->server = server;
    sender_init(&webhook->pace, &(sender_options){.per_minute = options->webhook_per_minute,
                                                  .seed = randombytes_random()});
    webhook->transfers = must(curl_multi_init());
    CURL *request = webhook->request = must(curl_easy_init());
    curl_easy_setopt(request, CURLOPT_URL, options->webhook);
    curl_easy_setopt(request, CURLOPT_USERAGENT, "holdfast-server/" SERVER_VERSION);
    curl_easy_setopt(request, CURLOPT_TIMEOUT_MS, (long)options->webhook_timeout_ms);
    curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, discard_body);
    curl_easy_setopt(request, CURLOPT_HEADERFUNCTION, read_header);
    curl_easy_setopt(request, CURLOPT_HEADERDATA, webhook);
    return webhook;
}

static void end_request(struct webhook *webhook)
{
    curl_multi_remove_handle(webhook->transfers, webhook->request);
    curl_slist_free_all(webhook->headers);
    webhook->headers = NULL;
}

void webhook_destroy(struct webhook *webhook)
{
    if (!webhook)
        return;
    end_request(webhook);
    curl_easy_cleanup(webhook->request);
    curl_multi_cleanup(webhook->transfers);
    curl_global_cleanup();
    free(webhook);
}

static json_t *pending_after(const struct webhook *webhook, int64_t serial)
{
    return database_row(webhook->server->database,
                        "SELECT * FROM outbox WHERE state = 'pending' AND serial > ? "
                        "ORDER BY serial LIMIT 1",
                        "[I]", (json_int_t)serial);
}

static void begin_request(struct webhook *webhook, const json_t *row)
{
    const char *event = text_at(row, "event"), *kind = text_at(row, "kind");
    int64_t hold = integer_at(row, "hold");
    json_t *notice = json_pack("{sssssosssI}", "kind", kind, "event", event, "hold",
                               json_id((uint64_t)hold), "buyer", text_at(row, "buyer"), "at_ms",
                               (json_int_t)integer_at(row, "created_at"));
    json_object_update(notice, json_object_get(row, "lines"));
    char *body = must(json_dumps(notice, JSON_COMPACT));
    curl_easy_setopt(webhook->request, CURLOPT_COPYPOSTFIELDS, body);
    free(body);
    json_decref(notice);

    char key[160];
    snprintf(key, sizeof key, "Idempotency-Key: %s:%lld:%s", event, (long long)hold, kind);
    webhook->headers = must(curl_slist_append(NULL, "Content-Type: application/json"));
    must(curl_slist_append(webhook->headers, key));
    curl_easy_setopt(webhook->request, CURLOPT_HTTPHEADER, webhook->headers);
    webhook->retry_after[0] = '\0';
    webhook->serial = integer_at(row, "serial");
    curl_multi_add_handle(webhook->transfers, webhook->request);
}

static void finish_request(struct webhook *webhook, CURLcode result)
{
    struct server *server = webhook->server;
    long status = 0;
    curl_easy_getinfo(webhook->request, CURLINFO_RESPONSE_CODE, &status);
    end_request(webhook);
    const sender_reply reply = {(int)status, webhook->retry_after[0] ? webhook->retry_after : NULL,
                                wall_ms() / 1000};
    sender_verdict verdict = sender_finish(&webhook->pace, monotonic_ms(), reply);
    bool delivered = verdict == SENDER_DELIVERED;
    atomic_fetch_add(delivered ? &server->webhook_deliveries : &server->webhook_failures, 1);
    if (!delivered && status)
        report("the webhook answered %ld", status);
    else if (!delivered)
        report("the webhook did not answer: %s", curl_easy_strerror(result));
    if (verdict != SENDER_RETRY)
        database_write(server->database, "UPDATE outbox SET state = ? WHERE serial = ?", "[sI]",
                       delivered ? "delivered" : "failed", (json_int_t)webhook->serial);
}

bool webhook_work(struct webhook *webhook)
{
    if (sender_wait_ms(&webhook->pace, monotonic_ms()) == 0) {
        json_t *row = pending_after(webhook, webhook->serial);
        if (!row)
            row = pending_after(webhook, 0);
        if (row && sender_begin(&webhook->pace, monotonic_ms()))
            begin_request(webhook, row);
        json_decref(row);
        if (!webhook->headers)
            return false;
    }
    if (!webhook->headers)
        return sender_wait_ms(&webhook->pace, monotonic_ms()) < SOON_MS;

    int running, queued;
    curl_multi_perform(webhook->transfers, &running);
    const CURLMsg *message = curl_multi_info_read(webhook->transfers, &queued);
    if (message && message->msg == CURLMSG_DONE)
        finish_request(webhook, message->data.result);
    return true;
}
