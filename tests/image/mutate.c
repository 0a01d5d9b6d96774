/* A short seeded run of fuzz.c on changes to the fixtures, for any compiler. */
#include "image/fuzz.h"
#include "image/support.h"
#include "support/random.h"

enum {
    RUNS = 5000
};

static void mutate(uint8_t *bytes, uint32_t size, uint64_t *random)
{
    static const uint32_t edges[] = {0, 1, 2, 7, 8, SEATS, 50, 255, 4096, 1 << 24, UINT32_MAX};
    /* Most changes spare the venue, whose fingerprint would refuse them early. */
    const uint32_t first = random_below(random, 4) ? size / 2 : 0;
    uint8_t *at = bytes + first + random_below(random, size - first - 8);
    switch (random_below(random, 4)) {
    case 0:
        *at ^= 1 << random_below(random, 8);
        break;
    case 1:
        *at += random_below(random, 2) ? 1 : -1;
        break;
    case 2:
        set_number(at, 1 << random_below(random, 3),
                   edges[random_below(random, sizeof edges / sizeof *edges)]);
        break;
    default:
        memmove(at, bytes + first + random_below(random, size - first - 8), 8);
    }
}

int main(void)
{
    uint64_t random = test_seed("image_fuzz");
    hf_image fixtures[] = {read_fixture(), read_ruled_fixture()};
    CHECK(fuzz_loads(fixtures[0].bytes, fixtures[0].size) == 2);
    CHECK(fuzz_loads(fixtures[1].bytes, fixtures[1].size) == 2);
    uint32_t loaded = 0;
    for (uint32_t run = 0; run < RUNS; run++) {
        const hf_image fixture = fixtures[run % 2];
        hf_image image = copy_image(fixture.bytes, fixture.size, fixture.size);
        for (uint32_t changes = 1 + random_below(&random, 3); changes; changes--)
            mutate(image.bytes, (uint32_t)image.size, &random);
        loaded += fuzz_loads(image.bytes, image.size);
        hf_image_free(&image);
    }
    hf_image_free(&fixtures[0]);
    hf_image_free(&fixtures[1]);
    (void)printf("%u of %d loads gave a sale\n", loaded, 2 * RUNS);
    /* Guards against changes that have stopped reaching one of the outcomes. */
    CHECK(loaded > RUNS / 10 && loaded < 2 * RUNS - RUNS / 10);
    return 0;
}
