/* A sale with one of everything, and ways to compare and to forge images. */
#ifndef TESTS_IMAGE_SUPPORT_H
#define TESTS_IMAGE_SUPPORT_H

#include "support/check.h"

#include <holdfast/holdfast.h>

#include <string.h>

/* A number for each kind of thing in busy_sale. */
enum {
    STALLS, /* rows A and B of 10 seats */
    PIT,
    LAWN,
    BOX, /* 4 seats with places of their own */
    SEATS = 24,
    BLOCKED_SEAT = 9,
    CHILD = 1, /* a tariff that draws on both quotas */
    TTL = 60000,
    MOST_LINES = 16,
};

#define SEAT(n)                                                                                    \
    {                                                                                              \
        HF_LINE_SEAT, (n), 1, 0, 0                                                                 \
    }
#define POOL(area, units)                                                                          \
    {                                                                                              \
        HF_LINE_POOL, (area), (units), 0, 0                                                        \
    }
#define LINES(...)                                                                                 \
    .lines = (const hf_line[]){__VA_ARGS__},                                                       \
    .line_count = sizeof((const hf_line[]){__VA_ARGS__}) / sizeof(hf_line)
#define ASK(who, its_key, ...)                                                                     \
    (&(hf_request){.buyer = (who), .key = (its_key), .ttl_ms = TTL, LINES(__VA_ARGS__)})

/* ---- a manual clock ---- */

hf_clock test_clock(void);
void pass_ms(uint64_t ms);

/* ---- sales ---- */

hf_venue *busy_venue(void);

/* Takes over the venue, and with none uses busy_venue. */
hf_sale *open_sale(hf_sale_options options);

void audit(hf_sale *sale);

/* Audits it first. */
void close_sale(hf_sale *sale);

hf_hold held(hf_sale *sale, const hf_request *request);
hf_hold bought(hf_sale *sale, const hf_request *request);
uint32_t limit_of(const hf_sale *sale, hf_scope scope, uint32_t id);

/* The holds of busy_sale. */
typedef struct busy_holds {
    hf_hold_id noticed, lapsed, cart, sold, amended, empty;
} busy_holds;

/* fixtures/version-1.image is this sale with a seed of 7. */
hf_sale *busy_sale(uint64_t seed, busy_holds *holds);

/* The tariffs, channels and holds of ruled_sale. */
enum {
    MEMBER = 1, /* a tariff that may take FAN_CLUB's seats, two for each buyer */
    FAN_CLUB = 3,
    HOUSE = 31,
    CLOSED = 5,
};

/* The sale in fixtures/rules.image, with channels, a waiting list, a move and a consume. */
hf_sale *ruled_sale(void);

/* ---- images ---- */

hf_image save(hf_sale *sale);

/* On the test's clock, unless there is a group. */
hf_status try_load(hf_image image, hf_load_options options, hf_sale **sale, hf_error *error);
hf_sale *load(hf_image image, hf_load_options options);

/* Saves the sale, closes it, and loads it. */
hf_sale *restart(hf_sale *sale, hf_load_options options);

bool same_image(hf_image a, hf_image b);
bool same_hold(hf_hold a, hf_hold b);
bool same_settings(hf_sale_settings a, hf_sale_settings b);

/* These three are freed with hf_image_free. A longer copy ends in zeros. */
hf_image copy_image(const void *bytes, size_t size, size_t new_size);
hf_image read_fixture(void);
hf_image read_ruled_fixture(void);

enum {
    VERSION_AT = 8,
    SIZE_AT = 12,
    SECTIONS_AT = 20,
};

void set_number(uint8_t *at, size_t width, uint64_t value);
uint64_t checksum_of(const void *bytes, size_t size);

/* Makes the size in the header and the checksum right, if there is room for them. */
void reseal(hf_image image);

/* The first byte of a section's contents. */
uint8_t *section_of(hf_image image, const char *tag);

/* ---- an allocator that counts, and can fail ---- */

typedef struct meter {
    size_t bytes, most_bytes;
    uint32_t calls;
    uint32_t failing_call; /* from 1; 0: none */
    size_t largest;        /* that it grants; 0: any */
} meter;

hf_allocator metered(meter *m);

#endif
