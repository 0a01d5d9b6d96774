/* Loads any bytes, with their size and checksum made right. Either they are refused with a cause,
 * or they give a sale that passes its audit, saves, and can be sold from. Nothing may leak.
 * mutate.c or libFuzzer supplies the bytes. */
#include "image/fuzz.h"

#include "common/hall.h"
#include "image/support.h"

/* busy_venue, in another order and with less in it. */
static const hf_venue *edited_venue(void)
{
    static hf_venue *venue;
    const hall_section sections[] = {
        {.area = {"Lawn", "Standing", true, 50}},
        {.area = {"Loge à gauche", "A"}},
        {.area = {"Stalls", "A"}, .seats = 19, .row_seats = 9, .lettered = true},
        {.area = {"Pit", "Cheap", true, 10}}};
    const hf_place places[] = {{.label = "ii"}, {.label = "i"}, {.label = "iii"}};
    if (!venue)
        CHECK(hall_build(sections, 4, &venue) == HF_OK &&
              hf_venue_add_row(venue, &(hf_row){1, NULL, 3, places}, NULL) == HF_OK);
    return venue;
}

static void use(hf_sale *sale)
{
    audit(sale);
    hf_image image = save(sale);
    hf_sale *copy = load(image, (hf_load_options){0});
    hf_image again = save(copy);
    CHECK(same_image(image, again));
    hf_sale_destroy(copy);
    hf_image_free(&again);
    hf_image_free(&image);

    hf_hold hold;
    hf_line lines[MOST_LINES];
    for (uint32_t i = 0; i < 10; i++)
        (void)hf_sale_hold(sale, ASK(i + 1, i, {HF_LINE_BEST, HF_ANY_AREA, 1, 0, 0}), &hold, NULL);
    while (hf_sale_take_expired(sale, &hold, lines, MOST_LINES) == HF_OK) {
    }
    while (hf_sale_offer(sale, TTL, &hold, lines, MOST_LINES) == HF_OK) {
    }
    hf_hold_id id;
    for (uint64_t cursor = 0; hf_sale_next_hold(sale, &cursor, &id) == HF_OK;)
        CHECK(hf_sale_release(sale, id, HF_ANY_REVISION) == HF_OK ||
              hf_sale_cancel(sale, id, HF_ANY_REVISION) == HF_OK);
    close_sale(sale);
}

static bool loads(hf_image image, hf_load_options options)
{
    meter m = {.largest = 8 << 20};
    hf_renumbering numbers;
    hf_sale *sale;
    hf_error error = {{0}};
    options.allocator = metered(&m);
    options.renumbering = &numbers;
    const hf_status answer = try_load(image, options, &sale, &error);
    if (answer == HF_OK) {
        m.largest = 0;
        use(sale);
        hf_renumbering_free(&numbers);
    }
    CHECK((answer == HF_OK || error.message[0]) && !m.bytes);
    return answer == HF_OK;
}

uint32_t fuzz_loads(const uint8_t *bytes, size_t size)
{
    hf_image image = copy_image(bytes, size, size);
    reseal(image);
    uint32_t loaded = loads(image, (hf_load_options){0});
    loaded += loads(image, (hf_load_options){.venue = edited_venue(), .downtime_ms = 10});
    hf_image_free(&image);
    return loaded;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes,
                           size_t size) // NOLINT(readability-identifier-naming)
{
    (void)fuzz_loads(bytes, size);
    return 0;
}
