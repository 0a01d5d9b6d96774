#include "text/dictionary.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#define PRIME UINT64_C(0x7fffffff)

typedef struct dictionary_slot {
    uint32_t hash;
    uint32_t taken; /* the key's number plus one; 0 in an empty slot */
} slot;

static void choose_secret(uint64_t secret[2])
{
    if (getrandom(secret, 2 * sizeof *secret, GRND_NONBLOCK) != (ssize_t)(2 * sizeof *secret)) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        secret[0] = ((uint64_t)now.tv_nsec ^ (uintptr_t)secret) * UINT64_C(0x9e3779b97f4a7c15);
        secret[1] = secret[0] * UINT64_C(0x9e3779b97f4a7c15);
    }
    secret[0] = secret[0] % (PRIME - 2) + 2;
    secret[1] |= 1;
}

/* Takes the key's bytes as the coefficients of a polynomial, and evaluates it at a secret random
 * point, so that nobody can write a file whose names collide. The final mixing keeps keys that
 * count upwards from filling consecutive slots. */
static uint32_t hash_key(const dictionary *known, const unsigned char *key, size_t size)
{
    uint64_t sum = 1;
    for (size_t i = 0; i < size; i++) {
        sum = sum * known->secret[0] + key[i];
        sum = (sum & PRIME) + (sum >> 31);
        sum = (sum & PRIME) + (sum >> 31);
    }
    sum *= known->secret[1];
    return (uint32_t)((sum ^ sum >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static bool grow(dictionary *known)
{
    const size_t count = known->slots ? known->slot_count * 2 : 64;
    slot *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    if (!known->slots)
        choose_secret(known->secret);
    for (size_t i = 0; known->slots && i < known->slot_count; i++) {
        if (!known->slots[i].taken)
            continue;
        size_t at = known->slots[i].hash & (count - 1);
        while (slots[at].taken)
            at = (at + 1) & (count - 1);
        slots[at] = known->slots[i];
    }
    free(known->slots);
    known->slots = slots;
    known->slot_count = count;
    return true;
}

static bool key_equals(const dictionary *known, uint32_t number, const void *key, size_t size)
{
    const uint32_t *starts = known->starts.items;
    const size_t end = number + 1 < known->starts.count ? starts[number + 1] : known->keys.count;
    return end - starts[number] == size + 1 &&
           memcmp(dictionary_key(known, number), key, size) == 0;
}

intern_result hfi_intern(dictionary *known, const void *key, size_t size, uint32_t *number)
{
    if (known->starts.count >= known->slot_count / 4 * 3 && !grow(known))
        return INTERN_FAILED;
    const uint32_t hash = hash_key(known, key, size);
    const size_t mask = known->slot_count - 1;
    size_t at = hash & mask;
    for (; known->slots[at].taken; at = (at + 1) & mask) {
        *number = known->slots[at].taken - 1;
        if (known->slots[at].hash == hash && key_equals(known, *number, key, size))
            return INTERN_KNOWN;
    }
    char *kept = hfi_append(&known->keys, size + 1, 1);
    uint32_t *start = kept ? hfi_append(&known->starts, 1, sizeof *start) : NULL;
    if (!start)
        return INTERN_FAILED;
    memcpy(kept, key, size);
    *start = (uint32_t)(known->keys.count - size - 1);
    *number = (uint32_t)known->starts.count - 1;
    known->slots[at] = (slot){hash, *number + 1};
    return INTERN_NEW;
}

intern_result hfi_intern_pair(dictionary *known, uint32_t first, uint32_t second, uint32_t *number)
{
    unsigned char key[sizeof first + sizeof second];
    memcpy(key, &first, sizeof first);
    memcpy(key + sizeof first, &second, sizeof second);
    return hfi_intern(known, key, sizeof key, number);
}

void hfi_dictionary_free(dictionary *known)
{
    free(known->keys.items);
    free(known->starts.items);
    free(known->slots);
}
