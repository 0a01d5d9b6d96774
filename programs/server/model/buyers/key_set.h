/* A set of (buyer, idempotency key) pairs. It is filled by one thread, sealed, and then only read.
 * A zeroed one is empty. */
#ifndef SERVER_KEY_SET_H
#define SERVER_KEY_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct key_set {
    struct buyer_key {
        uint64_t buyer, key;
    } * pairs;
    size_t count, capacity;
};

void key_set_add(struct key_set *set, uint64_t buyer, uint64_t key);
void key_set_seal(struct key_set *set);
bool key_set_has(const struct key_set *set, uint64_t buyer, uint64_t key);
void key_set_destroy(struct key_set *set);

#endif
