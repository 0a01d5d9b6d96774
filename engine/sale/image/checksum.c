#include "sale/image/checksum.h"

#include "sale/image/bytes.h"

#define PRIME_1 UINT64_C(0x9e3779b185ebca87)
#define PRIME_2 UINT64_C(0xc2b2ae3d27d4eb4f)
#define PRIME_3 UINT64_C(0x165667b19e3779f9)
#define PRIME_4 UINT64_C(0x85ebca77c2b2ae63)
#define PRIME_5 UINT64_C(0x27d4eb2f165667c5)

enum {
    LANES = 4,
    STRIPE_BYTES = LANES * 8,
};

ALWAYS_INLINE uint64_t rotate(uint64_t x, unsigned bits)
{
    return x << bits | x >> (64 - bits);
}

ALWAYS_INLINE uint64_t lane_add(uint64_t lane, uint64_t word)
{
    return rotate(lane + word * PRIME_2, 31) * PRIME_1;
}

static uint64_t sum_stripes(const uint8_t *at, const uint8_t *end)
{
    uint64_t lanes[LANES] = {PRIME_1 + PRIME_2, PRIME_2, 0, -PRIME_1};
    for (; at < end; at += STRIPE_BYTES) {
        UNROLLED
        for (size_t i = 0; i < LANES; i++)
            lanes[i] = lane_add(lanes[i], number_at(at + 8 * i, 8));
    }
    uint64_t sum =
        rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) + rotate(lanes[3], 18);
    for (size_t i = 0; i < LANES; i++)
        sum = (sum ^ lane_add(0, lanes[i])) * PRIME_1 + PRIME_4;
    return sum;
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
