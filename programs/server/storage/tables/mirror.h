/* Keeps the tables in step with the sales, from the feed alone. Whichever call makes, changes or
 * ends a sold hold, on whichever thread, its order follows in the same transaction. So does the
 * notice of each hold that lapses. */
#ifndef SERVER_MIRROR_H
#define SERVER_MIRROR_H

#include "storage/database/database.h"
#include "storage/tables/orders.h"

/* The database's on_batch. */
void mirror_batch(void *server, hf_store_batch *batch);

/* In the transaction that sold the hold: gives its order what the feed does not know, which is the
 * id, the buyer's name, the revision, the payment and whether that was late. */
void mirror_note_order(const struct server *server, const char *event, const struct order *order);

/* Stores a buyer's name for a day, unless the code tells it. */
void mirror_keep_buyer(const struct server *server, uint64_t code, int64_t now_ms);

/* In the store, a sale's name is its event's, a slash, and a suffix. */
struct name event_of_sale(const char *sale_name);

#endif
