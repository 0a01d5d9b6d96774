#include "base/hash.h"

#include "base/atomics.h"
#include "base/system.h"

#include <string.h>

typedef struct sip {
    uint64_t a, b, c, d;
} sip;

ALWAYS_INLINE uint64_t rotate(uint64_t x, unsigned bits)
{
    return x << bits | x >> (64 - bits);
}

ALWAYS_INLINE void sip_round(sip *s)
{
    s->a += s->b;
    s->c += s->d;
    s->b = rotate(s->b, 13) ^ s->a;
    s->d = rotate(s->d, 16) ^ s->c;
    s->a = rotate(s->a, 32) + s->d;
    s->c += s->b;
    s->b = rotate(s->b, 17) ^ s->c;
    s->d = rotate(s->d, 21) ^ s->a;
    s->c = rotate(s->c, 32);
}

ALWAYS_INLINE sip sip_start(const hash_secret *secret)
{
    return (sip){
        secret->k0 ^ UINT64_C(0x736f6d6570736575), secret->k1 ^ UINT64_C(0x646f72616e646f6d),
        secret->k0 ^ UINT64_C(0x6c7967656e657261), secret->k1 ^ UINT64_C(0x7465646279746573)};
}

ALWAYS_INLINE void sip_absorb(sip *s, uint64_t word)
{
    s->d ^= word;
    sip_round(s);
    s->a ^= word;
}

ALWAYS_INLINE uint64_t sip_finish(sip *s, uint64_t tail, size_t size)
{
    sip_absorb(s, tail | (uint64_t)size << 56);
    s->c ^= 0xff;
    sip_round(s);
    sip_round(s);
    sip_round(s);
    return s->a ^ s->b ^ s->c ^ s->d;
}

uint64_t hfi_hash_bytes(const hash_secret *secret, const void *bytes, size_t size)
{
    sip s = sip_start(secret);
    const unsigned char *at = bytes;
    size_t left = size;
    for (; left >= 8; left -= 8, at += 8) {
        uint64_t word;
        memcpy(&word, at, 8);
        sip_absorb(&s, word);
    }
    uint64_t tail = 0;
    for (size_t i = 0; i < left; i++)
        tail |= (uint64_t)at[i] << 8 * i;
    return sip_finish(&s, tail, size);
}

uint64_t hfi_hash_pair(const hash_secret *secret, uint64_t a, uint64_t b)
{
    sip s = sip_start(secret);
    sip_absorb(&s, a);
    sip_absorb(&s, b);
    return sip_finish(&s, 0, 16);
}

static __uint128_t derive(const hash_secret *from, uint64_t number)
{
    return (__uint128_t)hfi_hash_pair(from, number, 0) << 64 | hfi_hash_pair(from, number, 1);
}

pair_secret hfi_pair_secret(const hash_secret *from)
{
    return (pair_secret){derive(from, 0), derive(from, 1), derive(from, 2)};
}

#ifdef HOLDFAST_SCHEDULED
hash_secret hfi_hash_secret(void)
{
    return (hash_secret){1, 2};
}
#else
/* The secret from which this process derives all others. Each word is 0 until it is set, and then
 * never changes, so threads that race to set them need no lock and no ordering. */
static _Atomic uint64_t process_secret[2];
static _Atomic uint64_t secrets_derived;
static _Atomic bool forgotten_on_fork;

/* A child must not repeat its parent's secrets, or its siblings'. */
static void forget_process_secret(void)
{
    STORE(&process_secret[0], 0, RELAXED);
    STORE(&process_secret[1], 0, RELAXED);
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    STORE(&forgotten_on_fork, hfi_system_on_fork_in_child(forget_process_secret), RELAXED);
}

static hash_secret get_process_secret(void)
{
    uint64_t words[2] = {LOAD(&process_secret[0], RELAXED), LOAD(&process_secret[1], RELAXED)};
    /* Bits that could be guessed, or that a child would inherit, serve one call and are not kept.
     */
    if (!(words[0] && words[1]) && hfi_system_random(words) && LOAD(&forgotten_on_fork, RELAXED)) {
        for (size_t i = 0; i < 2; i++) {
            uint64_t unset = 0;
            (void)CAS(&process_secret[i], &unset, words[i], RELAXED, RELAXED);
        }
    }
    return (hash_secret){words[0], words[1]};
}

hash_secret hfi_hash_secret(void)
{
    const hash_secret from = get_process_secret();
    const uint64_t number = ADD(&secrets_derived, 1, RELAXED);
    return (hash_secret){hfi_hash_pair(&from, number, 0), hfi_hash_pair(&from, number, 1)};
}
#endif
