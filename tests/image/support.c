#include "image/support.h"

#include "common/hall.h"
#include "sale/image/checksum.h"

static hf_tick tick;

hf_clock test_clock(void)
{
    return hf_clock_tick(&tick);
}

void pass_ms(uint64_t ms)
{
    hf_tick_set(&tick, hf_clock_now_ms(test_clock()) + ms);
}

hf_venue *busy_venue(void)
{
    const hall_section sections[] = {
        {.area = {"Stalls", "A"}, .seats = 20, .row_seats = 10, .lettered = true},
        {.area = {"Pit", "Standing", true, 10}},
        {.area = {"Lawn", "Standing", true, 100}},
        {.area = {"Loge à gauche", "B", .on_request = true}}};
    const hf_place places[] = {{"i", 3, false, -1.5F, 2},
                               {"ii", 1, false, 0.25F, 2},
                               {"iii", 2, true, 4, 2},
                               {"", 70000, false, 1e9F, 2}};
    hf_venue *venue;
    CHECK(hall_build(sections, 4, &venue) == HF_OK);
    CHECK(hf_venue_add_row(venue, &(hf_row){BOX, NULL, 4, places}, NULL) == HF_OK);
    return venue;
}

hf_sale *open_sale(hf_sale_options options)
{
    hf_venue *venue = options.venue ? (hf_venue *)options.venue : busy_venue();
    hf_sale *sale;
    options.venue = venue;
    options.clock = options.group ? (hf_clock){0} : test_clock();
    CHECK(hf_sale_create(&options, &sale, NULL) == HF_OK);
    hf_venue_destroy(venue);
    return sale;
}

void audit(hf_sale *sale)
{
    hf_error error;
    if (hf_sale_audit(sale, &error) != HF_OK) {
        (void)fprintf(stderr, "audit: %s\n", error.message);
        abort();
    }
}

void close_sale(hf_sale *sale)
{
    audit(sale);
    hf_sale_destroy(sale);
}

hf_hold held(hf_sale *sale, const hf_request *request)
{
    hf_hold hold;
    CHECK(hf_sale_hold(sale, request, &hold, NULL) == HF_OK);
    return hold;
}

hf_hold bought(hf_sale *sale, const hf_request *request)
{
    hf_hold hold;
    CHECK(hf_sale_buy(sale, request, &hold, NULL) == HF_OK);
    return hold;
}

uint32_t limit_of(const hf_sale *sale, hf_scope scope, uint32_t id)
{
    uint32_t limit;
    CHECK(hf_sale_get_limit(sale, scope, id, &limit) == HF_OK);
    return limit;
}

static void amend(hf_sale *sale, hf_change change)
{
    hf_hold hold;
    change.revision = HF_ANY_REVISION;
    CHECK(hf_sale_amend(sale, &change, &hold, NULL) == HF_OK);
}

hf_sale *busy_sale(uint64_t seed, busy_holds *holds)
{
    const hf_tariff tariffs[] = {{0}, [CHILD] = {(const uint32_t[]){1, 0}, 2}};
    hf_sale *sale = open_sale((hf_sale_options){.capacity = 90,
                                                .quota_limits = (const uint32_t[]){5, 6},
                                                .quota_count = 2,
                                                .tariffs = tariffs,
                                                .tariff_count = 2,
                                                .buyer_limit = 12,
                                                .max_lifetime_ms = 10 * TTL,
                                                .max_holds = 50,
                                                .max_lines = MOST_LINES,
                                                .max_attempts = 9,
                                                .max_expired = 3,
                                                .seed = seed});
    holds->noticed = held(sale, ASK(1, 11, SEAT(0), POOL(PIT, 2))).id;
    pass_ms(TTL);
    CHECK(hf_sale_sweep(sale, 1) == 1);
    holds->lapsed = held(sale, ASK(2, 0, SEAT(1))).id;
    pass_ms(TTL / 2);
    holds->cart = held(sale, ASK(3, 33, SEAT(0), {HF_LINE_POOL, LAWN, 3, CHILD, 0})).id;
    holds->sold = bought(sale, ASK(3, 34, SEAT(21), SEAT(20))).id;
    holds->amended = held(sale, ASK(4, 0, SEAT(10))).id;
    holds->empty = held(sale, ASK(5, 55, SEAT(2))).id;
    amend(sale, (hf_change){holds->amended,
                            LINES(SEAT(15), SEAT(10), SEAT(11), SEAT(12), SEAT(13), POOL(PIT, 1))});
    amend(sale, (hf_change){.id = holds->empty});
    CHECK(hf_sale_release(sale, held(sale, ASK(6, 0, SEAT(3))).id, 1) == HF_OK);
    CHECK(hf_sale_block(sale, BLOCKED_SEAT) == HF_OK);
    CHECK(hf_sale_set_limit(sale, HF_SCOPE_AREA, PIT, 7) == HF_OK);
    CHECK(hf_sale_set_limit(sale, HF_SCOPE_QUOTA, 1, 2) == HF_OK);
    pass_ms(TTL / 2 + 1000);
    return sale;
}

static hf_hold_id joined(hf_sale *sale, const hf_request *request)
{
    hf_hold entry;
    CHECK(hf_sale_join(sale, request, &entry, NULL) == HF_OK);
    return entry.id;
}

hf_sale *ruled_sale(void)
{
    const hf_tariff tariffs[] = {{0}, [MEMBER] = {.buyer_limit = 2, .channels = 1 | 1 << FAN_CLUB}};
    hf_sale *sale = open_sale((hf_sale_options){.tariffs = tariffs,
                                                .tariff_count = 2,
                                                .max_holds = 50,
                                                .max_lines = MOST_LINES,
                                                .max_expired = 3,
                                                .seed = 7,
                                                .index_buyers = true,
                                                .max_waiting_lists = 3,
                                                .strict_waiting = true});
    for (uint32_t seat = 0; seat < 5; seat++)
        CHECK(hf_sale_assign(sale, seat,
                             seat < 3    ? FAN_CLUB
                             : seat == 3 ? HOUSE
                                         : CLOSED) == HF_OK);
    CHECK(hf_sale_merge_channel(sale, CLOSED, FAN_CLUB, 0) == HF_OK);
    CHECK(hf_sale_merge_channel(sale, FAN_CLUB, 0, TTL) == HF_OK);
    held(sale, ASK(1, 0, {HF_LINE_SEAT, 0, 1, MEMBER, 0}));
    const hf_hold_id pit = bought(sale, ASK(2, 0, POOL(PIT, 10), SEAT(20), SEAT(21), SEAT(22))).id;
    hf_hold gift;
    const hf_move move = {pit, 1, LINES(SEAT(21)), .buyer = 3, .key = 33};
    CHECK(hf_sale_move(sale, &move, 1, &gift, NULL) == HF_OK);
    CHECK(hf_sale_consume(sale, bought(sale, ASK(4, 0, POOL(LAWN, 7), SEAT(9))).id, 1) == HF_OK);
    CHECK(hf_sale_add_units(sale, HF_SCOPE_AREA, LAWN, 2) == HF_OK);
    const hf_hold_id first = joined(sale, ASK(5, 0, POOL(PIT, 1)));
    joined(sale, ASK(6, 66, {HF_LINE_BEST_IN_CATEGORY, 2, 2, 0, HF_PACK}));
    CHECK(hf_sale_release(sale, first, HF_ANY_REVISION) == HF_OK);
    joined(sale, ASK(7, 77, POOL(PIT, 4)));
    CHECK(hf_sale_release(sale, joined(sale, ASK(8, 0, POOL(PIT, 4))), HF_ANY_REVISION) == HF_OK);
    pass_ms(1000);
    return sale;
}

hf_image save(hf_sale *sale)
{
    hf_image image;
    CHECK(hf_sale_save(sale, &image, NULL) == HF_OK);
    return image;
}

hf_status try_load(hf_image image, hf_load_options options, hf_sale **sale, hf_error *error)
{
    options.clock = options.group ? (hf_clock){0} : test_clock();
    return hf_sale_load(image.bytes, image.size, &options, sale, error);
}

hf_sale *load(hf_image image, hf_load_options options)
{
    hf_sale *sale;
    hf_error error;
    if (try_load(image, options, &sale, &error) != HF_OK) {
        (void)fprintf(stderr, "load: %s\n", error.message);
        abort();
    }
    return sale;
}

hf_sale *restart(hf_sale *sale, hf_load_options options)
{
    hf_image image = save(sale);
    close_sale(sale);
    sale = load(image, options);
    hf_image_free(&image);
    return sale;
}

bool same_image(hf_image a, hf_image b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

bool same_hold(hf_hold a, hf_hold b)
{
    return a.id == b.id && a.state == b.state && a.revision == b.revision && a.buyer == b.buyer &&
           a.key == b.key && a.request_digest == b.request_digest &&
           a.venue_fingerprint == b.venue_fingerprint && a.age_ms == b.age_ms &&
           a.ms_left == b.ms_left && a.line_count == b.line_count && a.repeat == b.repeat;
}

bool same_settings(hf_sale_settings a, hf_sale_settings b)
{
    return a.quota_count == b.quota_count && a.tariff_count == b.tariff_count &&
           a.buyer_limit == b.buyer_limit && a.max_lifetime_ms == b.max_lifetime_ms &&
           a.max_holds == b.max_holds && a.max_lines == b.max_lines &&
           a.max_attempts == b.max_attempts && a.max_expired == b.max_expired && a.seed == b.seed &&
           a.max_waiting_lists == b.max_waiting_lists && a.index_buyers == b.index_buyers &&
           a.strict_waiting == b.strict_waiting;
}

static void *allocate_plainly(void *context, size_t size)
{
    (void)context;
    return calloc(1, size ? size : 1);
}

static void release_plainly(void *context, void *memory, size_t size)
{
    (void)context;
    (void)size;
    free(memory);
}

/* From calloc at any size, so that AddressSanitizer sees a read past its end. */
hf_image copy_image(const void *bytes, size_t size, size_t new_size)
{
    const hf_image copy = {
        allocate_plainly(NULL, new_size), new_size, {allocate_plainly, release_plainly, NULL}};
    CHECK(copy.bytes);
    memcpy(copy.bytes, bytes, size < new_size ? size : new_size);
    return copy;
}

static hf_image read_image(const char *path)
{
    uint8_t bytes[4096];
    FILE *file = fopen(path, "rb");
    CHECK(file);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    CHECK(feof(file) && fclose(file) == 0);
    return copy_image(bytes, size, size);
}

hf_image read_fixture(void)
{
    return read_image(SOURCE_DIR "/tests/image/fixtures/version-1.image");
}

hf_image read_ruled_fixture(void)
{
    return read_image(SOURCE_DIR "/tests/image/fixtures/rules.image");
}

void set_number(uint8_t *at, size_t width, uint64_t value)
{
    for (size_t i = 0; i < width; i++)
        at[i] = (uint8_t)(value >> 8 * i);
}

uint64_t checksum_of(const void *bytes, size_t size)
{
    return hfi_checksum(bytes, size);
}

void reseal(hf_image image)
{
    uint8_t *bytes = image.bytes;
    if (image.size < SECTIONS_AT + 8)
        return;
    set_number(bytes + SIZE_AT, 8, image.size);
    set_number(bytes + image.size - 8, 8, checksum_of(bytes, image.size - 8));
}

uint8_t *section_of(hf_image image, const char *tag)
{
    uint8_t *bytes = image.bytes;
    for (size_t at = SECTIONS_AT;; at += 12 + (bytes[at + 4] | (size_t)bytes[at + 5] << 8)) {
        CHECK(at + 12 < image.size);
        if (memcmp(bytes + at, tag, 4) == 0)
            return bytes + at + 12;
    }
}

static void *allocate_metered(void *context, size_t size)
{
    meter *m = context;
    if (++m->calls == m->failing_call || (m->largest && size > m->largest))
        return NULL;
    m->bytes += size;
    m->most_bytes = m->bytes > m->most_bytes ? m->bytes : m->most_bytes;
    return allocate_plainly(NULL, size);
}

static void release_metered(void *context, void *memory, size_t size)
{
    ((meter *)context)->bytes -= size;
    free(memory);
}

hf_allocator metered(meter *m)
{
    return (hf_allocator){allocate_metered, release_metered, m};
}
