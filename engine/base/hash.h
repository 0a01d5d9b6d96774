/* Hashing and randomness. */
#ifndef HOLDFAST_BASE_HASH_H
#define HOLDFAST_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* The key of a keyed hash. Without it, nobody can choose inputs that land in the same bucket. */
typedef struct hash_secret {
    uint64_t k0, k1;
} hash_secret;

/* A new secret, which tells nothing about any other. Only the first call in a process, or in the
 * child of a fork, asks the kernel for random bits; later secrets are derived from those. A
 * scheduled build always returns the same value, so that its runs replay. */
hash_secret hfi_hash_secret(void);

/* SipHash-1-3, of bytes or of two words. */
uint64_t hfi_hash_bytes(const hash_secret *secret, const void *bytes, size_t size);
uint64_t hfi_hash_pair(const hash_secret *secret, uint64_t a, uint64_t b);

/* A permutation in which each bit of the input affects every bit of the result. Stored digests
 * depend on it, so it must never change. */
static inline uint64_t hash_mix(uint64_t x)
{
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

/* The key of pair_hash, which hashes two words in a fifth of SipHash's instructions. */
typedef struct pair_secret {
    __uint128_t a, b, c;
} pair_secret;

pair_secret hfi_pair_secret(const hash_secret *from);

/* Multiply-add-shift is strongly universal: two inputs chosen without the secret share any n bits
 * of the result with a chance of 2^-n. The result is then mixed, so that finding one collision does
 * not help to find others. */
static inline uint64_t pair_hash(const pair_secret *secret, uint64_t x, uint64_t y)
{
    return hash_mix((uint64_t)((secret->a * x + secret->b * y + secret->c) >> 64));
}

/* Adds a word to a stored digest. */
static inline uint64_t digest_add(uint64_t digest, uint64_t word)
{
    return hash_mix(digest + UINT64_C(0x9e3779b97f4a7c15)) ^ hash_mix(word);
}

#endif
