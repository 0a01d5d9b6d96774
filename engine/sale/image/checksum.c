#include "sale/image/checksum.h"

#include "sale/image/bytes.h"

#define PRIME_1 UINT64_C(0x9e3779b185ebca87)
#define PRIME_2 UINT64_C(0xc2b2ae3d27d4eb4f)
#define PRIME_3 UINT64_C(0x165667b19e3779f9)
#define PRIME_4 UINT64_C(0x85ebca77c2b2ae63)
#define PRIME_5 UINT64_C(0x27d4eb2f165667c5)

enum {
    STRIPE_BYTES = 32
};

ALWAYS_INLINE uint64_t rotate(uint64_t x, unsigned bits)
{
    return x << bits | x >> (64 - bits);
}

ALWAYS_INLINE uint64_t lane_add(uint64_t lane, uint64_t word)
{
    return rotate(lane + word * PRIME_2, 31) * PRIME_1;
}

static uint64_t lane_merge(uint64_t sum, uint64_t lane)
{
    return (sum ^ lane_add(0, lane)) * PRIME_1 + PRIME_4;
}

static uint64_t sum_stripes(const uint8_t *at, const uint8_t *end)
{
    uint64_t a = PRIME_1 + PRIME_2, b = PRIME_2, c = 0, d = -PRIME_1;
    for (; at < end; at += STRIPE_BYTES) {
        a = lane_add(a, number_at(at, 8));
        b = lane_add(b, number_at(at + 8, 8));
        c = lane_add(c, number_at(at + 16, 8));
        d = lane_add(d, number_at(at + 24, 8));
    }
    const uint64_t sum = rotate(a, 1) + rotate(b, 7) + rotate(c, 12) + rotate(d, 18);
    return lane_merge(lane_merge(lane_merge(lane_merge(sum, a), b), c), d);
}

uint64_t hfi_checksum(const uint8_t *bytes, size_t size)
{
    reader tail = {bytes + (size - size % STRIPE_BYTES), bytes + size, false};
    uint64_t sum = (size < STRIPE_BYTES ? PRIME_5 : sum_stripes(bytes, tail.at)) + size;
    while (bytes_left(&tail) >= 8)
        sum = rotate(sum ^ lane_add(0, get(&tail, 8)), 27) * PRIME_1 + PRIME_4;
    if (bytes_left(&tail) >= 4)
        sum = rotate(sum ^ get(&tail, 4) * PRIME_1, 23) * PRIME_2 + PRIME_3;
    while (bytes_left(&tail))
        sum = rotate(sum ^ get(&tail, 1) * PRIME_5, 11) * PRIME_1;
    sum = (sum ^ sum >> 33) * PRIME_2;
    sum = (sum ^ sum >> 29) * PRIME_3;
    return sum ^ sum >> 32;
}
