/* /metrics, in Prometheus's text format. */
#include "api/shared/handlers.h"
#include "base/fields.h"
#include "http/loops.h"

#include <inttypes.h>
#include <string.h>

/* The format wants each family's samples together, so they are gathered by name first. */
struct page {
    json_t *families;
    const char *event;
};

/* `labels` is empty or like `state="free"`. A name that ends in _total is a counter's. */
static void sample(const struct page *page, const char *name, const char *help, const char *labels,
                   uint64_t value)
{
    json_t *lines = json_object_get(page->families, name);
    if (!lines) {
        lines = json_array();
        json_object_set_new(page->families, name, lines);
        json_array_append_new(lines, json_sprintf("# HELP holdfast_%s %s\n# TYPE holdfast_%s %s\n",
                                                  name, help, name,
                                                  strstr(name, "_total") ? "counter" : "gauge"));
    }
    json_t *line;
    if (page->event)
        line = json_sprintf("holdfast_%s{event=\"%s\"%s%s} %" PRIu64 "\n", name, page->event,
                            labels[0] ? "," : "", labels, value);
    else if (labels[0])
        line = json_sprintf("holdfast_%s{%s} %" PRIu64 "\n", name, labels, value);
    else
        line = json_sprintf("holdfast_%s %" PRIu64 "\n", name, value);
    json_array_append_new(lines, line);
}

static void sample_event(struct sale_event *event, void *families)
{
    const struct page *page = &(struct page){families, event->name};
    hf_count count = {0};
    hf_sale_estimate(event->sale, HF_SCOPE_SALE, 0, &count);
    sample(page, "units", "Seats and pool units.", "state=\"free\"", count.free);
    sample(page, "units", "", "state=\"held\"", count.held);
    sample(page, "units", "", "state=\"sold\"", count.sold);

    hf_sale_stats stats = {0};
    hf_sale_get_stats(event->sale, &stats);
    sample(page, "holds", "Holds and orders in memory.", "", stats.records_in_use);
    sample(page, "max_holds", "The most that fit.", "", stats.max_holds);
    sample(page, "waiting", "Parties on the waiting list.", "", stats.waiting);
    sample(page, "grants_total", "Holds and changes granted.", "", stats.grants);
    sample(page, "retries_total", "Attempts lost to a race.", "", stats.retries);
    sample(page, "expiries_total", "Holds that lapsed.", "", stats.expiries);
    sample(page, "dropped_notices_total", "Expiries with no notice.", "", stats.dropped_notices);
    sample(page, "refusals_total", "Requests refused.", "reason=\"taken\"", stats.refused_taken);
    sample(page, "refusals_total", "", "reason=\"sold_out\"", stats.refused_sold_out);
    sample(page, "refusals_total", "", "reason=\"no_run\"", stats.refused_no_run);
    sample(page, "refusals_total", "", "reason=\"over_limit\"", stats.refused_over_limit);
    sample(page, "refusals_total", "", "reason=\"key_conflict\"", stats.refused_key_conflict);
    sample(page, "refusals_total", "", "reason=\"restricted\"", stats.refused_restricted);
    sample(page, "refusals_total", "", "reason=\"busy\"", stats.refused_busy);
    sample(page, "refusals_total", "", "reason=\"full\"", stats.refused_full);

    hf_room *room = atomic_load(&event->room);
    hf_room_stats visitors;
    if (room && hf_room_get_stats(room, &visitors) == HF_OK) {
        sample(page, "visitors", "In the waiting room.", "state=\"waiting\"", visitors.waiting);
        sample(page, "visitors", "", "state=\"admitted\"", visitors.active);
    }
}

static void sample_server(const struct page *page, struct server *server)
{
    static const char *const classes[] = {
        [2] = "class=\"2xx\"", [4] = "class=\"4xx\"", [5] = "class=\"5xx\""};
    const struct http_stats http = http_get_stats(server->loops);
    for (size_t digit = 0; digit < sizeof classes / sizeof *classes; digit++)
        if (classes[digit])
            sample(page, "responses_total", "Answers sent.", classes[digit], http.responses[digit]);
    sample(page, "connections", "Open connections.", "", http.connections);
    sample(page, "dropped_connections_total", "Closed as idle, slow or one too many.", "",
           http.dropped_connections);
    sample(page, "buyer_names", "Names of buyers kept in memory.", "", buyers_remembered(server));
    sample(page, "viewers", "Open streams.", "", server->viewers);
    sample(page, "snapshots_total", "Readings of the seats that clients share.", "",
           server->snapshots);
    sample(page, "commits_total", "Transactions made durable.", "",
           server->database_health.commits);
    sample(page, "commit_failures_total", "Transactions that failed.", "",
           server->database_health.failures);
    sample(page, "set_aside_total", "Statements left out because they can never succeed.", "",
           server->database_health.set_aside);
    sample(page, "record_stalled", "1 while the database cannot be written.", "",
           server->database_health.stalled);
    sample(page, "webhook_deliveries_total", "Notices delivered.", "", server->webhook_deliveries);
    sample(page, "webhook_failures_total", "Attempts that failed.", "", server->webhook_failures);
}

struct answer metrics_get(struct request *request)
{
    json_t *families = json_object();
    sample_server(&(struct page){families, NULL}, request->server);
    events_each(request->server, sample_event, families);

    struct evbuffer *output = must(evbuffer_new());
    for (void *at = json_object_iter(families); at; at = json_object_iter_next(families, at)) {
        const json_t *lines = json_object_iter_value(at);
        for (size_t i = 0; i < json_array_size(lines); i++)
            evbuffer_add_printf(output, "%s", json_string_value(json_array_get(lines, i)));
    }
    json_decref(families);
    const struct http_response response = {
        .status = 200,
        .type = "text/plain; version=0.0.4; charset=utf-8",
        .body = (const char *)evbuffer_pullup(output, -1),
        .body_size = evbuffer_get_length(output),
    };
    const struct answer sent = request_respond(request, &response);
    evbuffer_free(output);
    return sent;
}
