/* The handlers, one line for each file. routes.c says who may call each, and on which thread it
 * runs. */
#ifndef SERVER_HANDLERS_H
#define SERVER_HANDLERS_H

#include "dispatch/request.h"

handler hold_create, hold_get, hold_amend, hold_renew, hold_release, hold_pretend_to_pay;
handler me_get;
handler payment_confirm;
handler order_get, order_refund, order_exchange, order_consume;
handler availability_get, seats_get, channels_get;
handler stream_open;
handler queue_join, queue_poll, queue_leave, room_get, room_put, room_delete;
handler admin_open, admin_retire, admin_set_limit, admin_block, admin_unblock, admin_audit;
handler limits_get;
handler feed_read_query, feed_get;
handler backup_start;
handler metrics_get;
handler site_health, site_page, site_admin, site_asset, site_openapi, site_session, site_events,
    site_event, site_layout;

/* In box_office/. */
handler access_guess, access_enter, access_list_codes, access_add_codes, access_remove_codes;
handler bundle_create;
handler lookup_read_query, lookup_orders;
handler moves_post;
handler pass_create, pass_preview, pass_claim, pass_withdraw;
handler stock_assign, stock_merge_channel, stock_add_units;
handler waiting_join, waiting_list;

#endif
