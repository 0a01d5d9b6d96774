/* Every route. A test compares this table with openapi.json. */
#include "api/routes.h"

#include "api/shared/handlers.h"
#include "model/events/lines.h"
#include "storage/tables/rooms.h"

#define GET HTTP_GET
#define POST HTTP_POST
#define PUT HTTP_PUT
#define DELETE HTTP_DELETE

const struct route routes[] = {
    {GET, "/healthz", ANYONE, "", site_health, NULL, 0},

    /* Carts. */
    {GET, "/events/{event}/me", BUYER, "", me_get, NULL, 0},
    {POST, "/events/{event}/holds", BUYER, LINE_FIELDS " buyer ttl_ms", hold_create, order_get, 0},
    {POST, "/bundles", BACK_END, "buyer parts same_seats ttl_ms", NULL, bundle_create, NO_ORDERS},
    {GET, "/events/{event}/holds/{id}", BUYER, "", hold_get, order_get, EVENT_MAY_BE_CLOSED},
    {PUT, "/events/{event}/holds/{id}", BUYER, LINE_FIELDS " revision", hold_amend, NULL, 0},
    {DELETE, "/events/{event}/holds/{id}", BUYER, "revision", hold_release, NULL, 0},
    {POST, "/events/{event}/holds/{id}/renew", BUYER, "ttl_ms", hold_renew, NULL, 0},

    /* Money. Payments and refunds can still arrive for an event that was retired. */
    {POST, "/events/{event}/holds/{id}/confirm", BACK_END,
     "payment revision buyer seats tariffs pools", NULL, payment_confirm, EVENT_MAY_BE_CLOSED},
    {POST, "/events/{event}/holds/{id}/refund", BACK_END, "revision seats tariffs pools", NULL,
     order_refund, EVENT_MAY_BE_CLOSED | REMEMBERS_ANSWER},
    {POST, "/events/{event}/holds/{id}/exchange", BACK_END, LINE_FIELDS " revision", NULL,
     order_exchange, REMEMBERS_ANSWER},
    {POST, "/events/{event}/holds/{id}/consume", BACK_END, "revision", NULL, order_consume, 0},
    {POST, "/events/{event}/holds/{id}/demo-pay", BUYER, "revision", hold_pretend_to_pay,
     payment_confirm, DEMO_ONLY},

    /* What is for sale. */
    {GET, "/events", ANYONE, "", site_events, NULL, 0},
    {GET, "/events/{event}", ANYONE, "", site_event, NULL, 0},
    {GET, "/events/{event}/availability", ANYONE, "", availability_get, NULL, 0},
    {GET, "/events/{event}/seats", ANYONE, "", seats_get, NULL, 0},
    {GET, "/events/{event}/layout", ANYONE, "", site_layout, NULL, 0},
    {GET, "/events/{event}/stream", ANYONE, "", stream_open, NULL, 0},

    /* The waiting room. */
    {POST, "/events/{event}/queue/join", BUYER, "buyer", queue_join, NULL, 0},
    {POST, "/events/{event}/queue/poll", BUYER, "buyer", queue_poll, NULL, 0},
    {POST, "/events/{event}/queue/leave", BUYER, "buyer", queue_leave, NULL, 0},

    /* Who may buy, and who has what. */
    {POST, "/events/{event}/access", BUYER, "code buyer", access_guess, access_enter, NO_ORDERS},
    {GET, "/events/{event}/access-codes", BACK_END, "", NULL, access_list_codes, TELLS_SECRETS},
    {POST, "/events/{event}/access-codes", BACK_END, "codes tariff max_buyers", NULL,
     access_add_codes, 0},
    {DELETE, "/events/{event}/access-codes", BACK_END, "codes", NULL, access_remove_codes, 0},
    {GET, "/events/{event}/orders", BUYER, "", lookup_read_query, lookup_orders,
     EVENT_MAY_BE_CLOSED},
    {GET, "/events/{event}/channels", ANYONE, "", channels_get, NULL, 0},
    {POST, "/events/{event}/channels/assign", BACK_END, "seats channel", NULL, stock_assign, 0},
    {POST, "/events/{event}/channels/merge", BACK_END, "from into in_ms", NULL, stock_merge_channel,
     0},

    /* The waiting list. */
    {POST, "/events/{event}/waiting", BUYER, "buyer best pools ttl_ms", waiting_join, NULL, 0},
    {GET, "/events/{event}/waiting", BUYER, "", waiting_list, NULL, 0},

    /* Passing tickets on. */
    {POST, "/events/{event}/moves", BACK_END, "moves ignore_buyer_limit", NULL, moves_post,
     REMEMBERS_ANSWER},
    {POST, "/events/{event}/holds/{id}/passes", BUYER, "seats tariffs pools", NULL, pass_create, 0},
    {POST, "/events/{event}/passes/preview", BUYER, "code", NULL, pass_preview, 0},
    {POST, "/events/{event}/passes/claim", BUYER, "code buyer", NULL, pass_claim, 0},
    {POST, "/events/{event}/passes/withdraw", BUYER, "code", NULL, pass_withdraw, 0},

    /* Operating. */
    {PUT, "/events/{event}", BACK_END, EVENT_FIELDS, NULL, admin_open,
     EVENT_MAY_BE_CLOSED | OWN_TRANSACTIONS},
    {DELETE, "/events/{event}", BACK_END, "", NULL, admin_retire, OWN_TRANSACTIONS},
    {GET, "/events/{event}/limits", BACK_END, "", limits_get, NULL, 0},
    {PUT, "/events/{event}/limits", BACK_END, "scope id limit", NULL, admin_set_limit, 0},
    {POST, "/events/{event}/limits/add", BACK_END, "scope id units", NULL, stock_add_units,
     REMEMBERS_ANSWER},
    {POST, "/events/{event}/block", BACK_END, "seats", NULL, admin_block, 0},
    {POST, "/events/{event}/unblock", BACK_END, "seats", NULL, admin_unblock, 0},
    {GET, "/events/{event}/room", BACK_END, "", room_get, NULL, 0},
    {PUT, "/events/{event}/room", BACK_END, ROOM_FIELDS, NULL, room_put, 0},
    {DELETE, "/events/{event}/room", BACK_END, "", NULL, room_delete, 0},
    {POST, "/events/{event}/audit", BACK_END, "", NULL, admin_audit, 0},
    {GET, "/feed", BACK_END, "", feed_read_query, feed_get, 0},
    {POST, "/backup", BACK_END, "", backup_start, NULL, 0},
    {GET, "/metrics", ANYONE, "", metrics_get, NULL, METRICS},

    /* The pages. */
    {GET, "/", ANYONE, "", site_page, NULL, 0},
    {GET, "/admin", ANYONE, "", site_admin, NULL, 0},
    {GET, "/assets/{file}", ANYONE, "", site_asset, NULL, 0},
    {GET, "/assets/{folder}/{file}", ANYONE, "", site_asset, NULL, 0},
    {GET, "/openapi.json", ANYONE, "", site_openapi, NULL, 0},
    {POST, "/session", ANYONE, "", site_session, NULL, 0},
    {0},
};
