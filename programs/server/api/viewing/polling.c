/* Anyone may ask for these, so their cost must not grow with the number who ask. In a large venue a
 * body is rendered at most once in a pause that follows its cost, and all who asked meanwhile share
 * the same bytes. A request waits for a rendering that begins after it arrived, so a client always
 * sees the effect of its own earlier requests. */
#include "api/viewing/polling.h"

#include "api/shared/handlers.h"
#include "model/events/availability.h"
#include "model/events/channels.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_SHARED_PAUSE_MS = 16 /* a body that costs less is rendered for each request */
};

typedef struct blob *renderer(const struct sale_event *event);

struct poller {
    struct poller *next;
    struct http_connection *connection;
    const hf_listing *listing; /* kept */
    struct shared_answer *shared;
    renderer *render;
    uint64_t pause_ms;
    uint64_t stale_version; /* the one that existed when the request arrived */
};

static struct blob *render_seats(const struct sale_event *event)
{
    static const char before[] = "{\"states\":\"", after[] = "\"}";
    struct blob *body = blob_create(sizeof before - 1 + event->size.seats + sizeof after - 1);
    char *letters = mempcpy(body->bytes, before, sizeof before - 1);
    seat_letters(event, letters);
    memcpy(letters + event->size.seats, after, sizeof after - 1);
    return body;
}

static struct blob *render_availability(const struct sale_event *event)
{
    hf_sale_sweep(event->sale, SIZE_MAX); /* with no lapsed hold left, the estimate is exact */
    return blob_from_json("", availability_estimate(event), "");
}

static struct blob *render_channels(const struct sale_event *event)
{
    return blob_from_json("", channels_describe(event), "");
}

/* Responds and returns true, unless the poller has to wait. */
static bool try_to_answer(struct server *server, const struct poller *poller)
{
    const struct sale_event *event = poller->listing->host;
    if (atomic_load(&event->retired)) {
        request_answer(&(struct request){.connection = poller->connection},
                       problem(404, "no_event", "The event has just been retired."), NULL);
        return true;
    }
    struct shared_answer *shared = poller->shared;
    pthread_mutex_lock(&shared->lock);
    if (shared->version == poller->stale_version &&
        (monotonic_ms() >= shared->next_ms || atomic_load(&server->stopping))) {
        blob_drop(shared->body);
        shared->body = poller->render(event);
        shared->version++;
        shared->next_ms = monotonic_ms() + poller->pause_ms;
        atomic_fetch_add(&server->snapshots, 1);
    }
    const bool fresh = shared->version != poller->stale_version;
    if (fresh)
        http_respond(poller->connection, &(struct http_response){.status = 200,
                                                                 .type = "application/json",
                                                                 .shared_body = shared->body});
    pthread_mutex_unlock(&shared->lock);
    return fresh;
}

void pollers_tick(struct server *server, uint32_t loop)
{
    for (struct poller **link = &server->waiting[loop].pollers, *poller;
         (poller = *link) != NULL;) {
        if (try_to_answer(server, poller)) {
            *link = poller->next;
            hf_catalog_drop(poller->listing);
            free(poller);
        } else {
            link = &poller->next;
        }
    }
}

static struct answer answer_alone(const struct request *request, renderer *render)
{
    struct blob *body = render(request->event);
    const struct answer sent =
        request_respond(request, &(struct http_response){.status = 200,
                                                         .type = "application/json",
                                                         .body = body->bytes,
                                                         .body_size = body->size});
    blob_drop(body);
    return sent;
}

static struct answer answer_poll(const struct request *request, struct shared_answer *shared,
                                 renderer *render, uint64_t pause_ms)
{
    if (pause_ms < LEAST_SHARED_PAUSE_MS)
        return answer_alone(request, render);
    struct server *server = request->server;
    struct poller **list = &server->waiting[request->loop].pollers;
    struct poller poller = {*list, request->connection, NULL, shared, render, pause_ms, 0};
    /* The event may have been retired, and even opened again, since the router found it. */
    if (hf_catalog_find(server->catalog, request->event_name, &poller.listing) != HF_OK ||
        poller.listing->host != request->event)
        return problem_no_event(request);
    pthread_mutex_lock(&shared->lock);
    poller.stale_version = shared->version;
    pthread_mutex_unlock(&shared->lock);
    if (!try_to_answer(server, &poller)) {
        hf_catalog_keep(poller.listing);
        *list = memcpy(must_allocate(sizeof poller), &poller, sizeof poller);
    }
    return (struct answer){ANSWER_SENT, NULL};
}

struct answer seats_get(struct request *request)
{
    struct sale_event *event = request->event;
    return answer_poll(request, &event->seats_answer, render_seats, seat_letters_pause_ms(event));
}

struct answer channels_get(struct request *request)
{
    struct sale_event *event = request->event;
    return answer_poll(request, &event->channels_answer, render_channels,
                       2 * seat_letters_pause_ms(event));
}

struct answer availability_get(struct request *request)
{
    struct sale_event *event = request->event;
    return answer_poll(request, &event->availability_answer, render_availability,
                       availability_pause_ms(event));
}
