/* The Idempotency-Key header. Its specification writes a key as a quoted string, "abc", and many
 * clients send it bare, abc. Both are the same key.
 *
 * Keys are stored bare. A database may also have keys that release 0.1.0 stored with their quotes,
 * so every look-up tries that spelling too. If both are stored, the one that was sent wins. */
#ifndef SERVER_IDEMPOTENCY_H
#define SERVER_IDEMPOTENCY_H

#include "dispatch/request.h"

/* Sets request->key, or else request->error. */
bool idempotency_read_key(struct request *request);

/* The key to give the engine for a new hold, or 0 if the request has none. */
uint64_t idempotency_hold_key(const struct request *request, uint64_t buyer);

/* On the writer thread: runs the route's handler and stores a successful answer under the key. If
 * the order has had this key before, it gives the stored answer instead. */
struct answer idempotency_handle_once(struct request *request);

#endif
