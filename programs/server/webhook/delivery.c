#include "webhook/delivery.h"

#include <curl/curl.h>
#include <sodium.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_REDIRECTS = 5,
    MAX_SECRET_BYTES = 256,
    POLL_MS = 1000,
};

struct delivery {
    const char *configured_url;
    char *moved_url; /* where permanent redirects have led, or NULL */
    bool is_signed;
    crypto_auth_hmacsha256_state keyed_hmac;
    CURLM *multi; /* unlike curl_easy_perform, it can be woken from another thread */
    CURL *easy;
    atomic_bool cancelled;
};

static size_t discard_body(char *bytes, size_t size, size_t count, void *context)
{
    (void)bytes;
    (void)context;
    return size * count;
}

/* Standard Webhooks writes a key as "whsec_" and base64. Any other text is itself the key. */
static bool read_secret(const char *secret, crypto_auth_hmacsha256_state *hmac)
{
    static const char prefix[] = "whsec_";
    const unsigned char *key = (const unsigned char *)secret;
    size_t size = strlen(secret);
    unsigned char decoded[MAX_SECRET_BYTES];
    if (strncmp(secret, prefix, sizeof prefix - 1) == 0) {
        const char *base64 = secret + sizeof prefix - 1;
        if (sodium_base642bin(decoded, sizeof decoded, base64, strlen(base64), NULL, &size, NULL,
                              sodium_base64_VARIANT_ORIGINAL) != 0)
            return false;
        key = decoded;
    }
    return size > 0 && crypto_auth_hmacsha256_init(hmac, key, size) == 0;
}

struct delivery *delivery_create(const struct options *options, hf_error *error)
{
    crypto_auth_hmacsha256_state hmac = {0};
    if (!options->webhook_secret)
        report("notices are not signed, because HOLDFAST_WEBHOOK_SECRET is not set");
    else if (!read_secret(options->webhook_secret, &hmac))
        fail(error, "HOLDFAST_WEBHOOK_SECRET must be some text, or \"whsec_\" followed by base64");
    if (!failed(error) && curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        fail(error, "libcurl failed to start");
    if (failed(error))
        return NULL;

    struct delivery *delivery = must_allocate(sizeof *delivery);
    *delivery = (struct delivery){
        .configured_url = options->webhook,
        .is_signed = options->webhook_secret != NULL,
        .keyed_hmac = hmac,
        .multi = must(curl_multi_init()),
        .easy = must(curl_easy_init()),
    };
    curl_easy_setopt(delivery->easy, CURLOPT_USERAGENT, "holdfast-server/" SERVER_VERSION);
    curl_easy_setopt(delivery->easy, CURLOPT_TIMEOUT_MS, (long)options->webhook_timeout_ms);
    curl_easy_setopt(delivery->easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(delivery->easy, CURLOPT_WRITEFUNCTION, discard_body);
    return delivery;
}

void delivery_destroy(struct delivery *delivery)
{
    curl_easy_cleanup(delivery->easy);
    curl_multi_cleanup(delivery->multi);
    curl_global_cleanup();
    free(delivery->moved_url);
    free(delivery);
}

void delivery_cancel(struct delivery *delivery)
{
    atomic_store(&delivery->cancelled, true);
    curl_multi_wakeup(delivery->multi);
}

static void add_header(struct curl_slist **headers, const char *name, const char *value)
{
    char line[256];
    snprintf(line, sizeof line, "%s: %s", name, value);
    *headers = must(curl_slist_append(*headers, line));
}

/* As in the Standard Webhooks specification: HMAC-SHA256 of "id.timestamp.body", in base64. */
static void add_signature(const struct delivery *delivery, struct curl_slist **headers,
                          const char *id, const char *body)
{
    char timestamp[24];
    snprintf(timestamp, sizeof timestamp, "%lld", (long long)(wall_ms() / 1000));
    crypto_auth_hmacsha256_state hmac = delivery->keyed_hmac;
    const char *const parts[] = {id, ".", timestamp, ".", body};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        crypto_auth_hmacsha256_update(&hmac, (const unsigned char *)parts[i], strlen(parts[i]));
    unsigned char digest[crypto_auth_hmacsha256_BYTES];
    crypto_auth_hmacsha256_final(&hmac, digest);

    char signature[64] = "v1,";
    sodium_bin2base64(signature + 3, sizeof signature - 3, digest, sizeof digest,
                      sodium_base64_VARIANT_ORIGINAL);
    add_header(headers, "Webhook-Id", id);
    add_header(headers, "Webhook-Timestamp", timestamp);
    add_header(headers, "Webhook-Signature", signature);
}

static struct delivery_result post_to(struct delivery *delivery, const char *url)
{
    curl_easy_setopt(delivery->easy, CURLOPT_URL, url);
    curl_multi_add_handle(delivery->multi, delivery->easy);
    int running, queued;
    while (curl_multi_perform(delivery->multi, &running) == CURLM_OK && running &&
           !atomic_load(&delivery->cancelled))
        curl_multi_poll(delivery->multi, NULL, 0, POLL_MS, NULL);

    const CURLMsg *done = curl_multi_info_read(delivery->multi, &queued);
    struct delivery_result result = {
        .failure = curl_easy_strerror(done ? done->data.result : CURLE_ABORTED_BY_CALLBACK)};
    curl_off_t retry_after_s = 0;
    curl_easy_getinfo(delivery->easy, CURLINFO_RESPONSE_CODE, &result.status);
    curl_easy_getinfo(delivery->easy, CURLINFO_RETRY_AFTER, &retry_after_s);
    result.retry_after_s = retry_after_s;
    curl_multi_remove_handle(delivery->multi, delivery->easy);
    return result;
}

static bool has_scheme(const char *url, const char *scheme)
{
    return strncasecmp(url, scheme, strlen(scheme)) == 0;
}

/* Where to post again, or NULL. A 302 or 303 often leads to a login page, whose 200 would count as
 * a delivery, so those are failures. So is a step from HTTPS to anything else. */
static const char *redirect_target(const struct delivery *delivery, const char *from, long status)
{
    const char *to = NULL;
    if (status == 301 || status == 307 || status == 308)
        curl_easy_getinfo(delivery->easy, CURLINFO_REDIRECT_URL, &to);
    const bool allowed = to && (has_scheme(to, "https://") ||
                                (has_scheme(to, "http://") && has_scheme(from, "http://")));
    return allowed ? to : NULL;
}

static void set_moved_url(struct delivery *delivery, const char *url)
{
    free(delivery->moved_url);
    delivery->moved_url = url ? must(strdup(url)) : NULL;
}

static struct delivery_result post_and_follow(struct delivery *delivery)
{
    char *url = must(strdup(delivery->moved_url ? delivery->moved_url : delivery->configured_url));
    struct delivery_result result = post_to(delivery, url);
    bool permanent = true;
    for (int redirects = 0; redirects < MAX_REDIRECTS; redirects++) {
        const char *target = redirect_target(delivery, url, result.status);
        if (!target)
            break;
        free(url);
        url = must(strdup(target));
        permanent &= result.status != 307;
        if (permanent) {
            /* The address is not logged, since it may contain a secret. */
            report("the webhook has moved for good (%ld): update --webhook", result.status);
            set_moved_url(delivery, url);
        }
        result = post_to(delivery, url);
    }
    free(url);
    /* If the new address fails, the next attempt asks the configured one where to go. */
    if (result.status / 100 != 2)
        set_moved_url(delivery, NULL);
    return result;
}

struct delivery_result delivery_post(struct delivery *delivery, const char *id, const char *body)
{
    struct curl_slist *headers = NULL;
    add_header(&headers, "Content-Type", "application/json");
    add_header(&headers, "Idempotency-Key", id);
    if (delivery->is_signed)
        add_signature(delivery, &headers, id, body);
    curl_easy_setopt(delivery->easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(delivery->easy, CURLOPT_POSTFIELDS, body);
    const struct delivery_result result = post_and_follow(delivery);
    curl_slist_free_all(headers);
    return result;
}
