/* Damaged, truncated and newer images. */
#include "image/support.h"

#include <criterion/criterion.h>

/* Frees the image, and returns the most memory that the load had at once. */
static size_t expect_refusal(hf_image image, hf_status wanted, const char *cause)
{
    meter m = {0};
    hf_sale *sale = NULL;
    hf_error error = {{0}};
    cr_assert_eq(try_load(image, (hf_load_options){.allocator = metered(&m)}, &sale, &error),
                 wanted, "for \"%s\": %s", cause, error.message);
    cr_assert(strstr(error.message, cause), "\"%s\" is not in: %s", cause, error.message);
    cr_assert(!sale && !m.bytes);
    hf_image_free(&image);
    return m.most_bytes;
}

Test(damage, any_truncation_is_refused_before_memory_is_taken)
{
    hf_image whole = read_fixture();
    for (size_t size = 0; size <= whole.size + 1; size++) {
        const char *cause = !size ? "empty" : size < whole.size ? "truncated" : "past its end";
        if (size != whole.size)
            cr_assert_eq(
                expect_refusal(copy_image(whole.bytes, whole.size, size), HF_CORRUPT, cause), 0);
    }
    hf_image_free(&whole);
}

Test(damage, any_flipped_bit_is_refused_before_memory_is_taken)
{
    hf_image whole = read_fixture();
    for (size_t bit = 0; bit < 8 * whole.size; bit++) {
        const size_t at = bit / 8;
        const hf_image image = copy_image(whole.bytes, whole.size, whole.size);
        ((uint8_t *)image.bytes)[at] ^= 1 << bit % 8;
        const char *cause = at < VERSION_AT                     ? "not the image"
                            : at >= SIZE_AT && at < SECTIONS_AT ? "its header says"
                                                                : "checksum";
        cr_assert_eq(expect_refusal(image, HF_CORRUPT, cause), 0);
    }
    hf_image_free(&whole);
}

static hf_image with_one_more_section(const char *tag)
{
    hf_image whole = read_fixture();
    const hf_image image = copy_image(whole.bytes, whole.size - 8, whole.size + 12 + 3);
    uint8_t *section = (uint8_t *)image.bytes + whole.size - 8;
    for (size_t i = 0; i < 4; i++)
        section[i] = (uint8_t)tag[i];
    set_number(section + 4, 8, 3);
    reseal(image);
    hf_image_free(&whole);
    return image;
}

Test(damage, a_later_version_or_section_is_refused_before_memory_is_taken)
{
    const hf_image image = read_fixture();
    set_number((uint8_t *)image.bytes + VERSION_AT, 4, 2);
    reseal(image);
    cr_assert_eq(expect_refusal(image, HF_INVALID, "needs a later release: it has version 2"), 0);
    cr_assert_eq(expect_refusal(with_one_more_section("ZZZZ"), HF_INVALID, "section ZZZZ"), 0);
    expect_refusal(with_one_more_section("HOLD"), HF_CORRUPT, "section HOLD twice");
    expect_refusal(with_one_more_section("A\nAA"), HF_CORRUPT, "no section");
}

Test(damage, an_optional_section_of_a_later_release_is_skipped)
{
    hf_image image = with_one_more_section("zzzz"), fixture = read_fixture();
    hf_sale *sale = load(image, (hf_load_options){0});
    hf_image again = save(sale);
    cr_assert(same_image(again, fixture));
    close_sale(sale);
    hf_image_free(&again);
    hf_image_free(&fixture);
    hf_image_free(&image);
}

typedef struct forgery {
    const char *tag;
    ptrdiff_t at;
    size_t width;
    uint64_t value;
    const char *cause;
} forgery;

static void expect_forgery_refused(hf_image image, forgery f)
{
    set_number(section_of(image, f.tag) + f.at, f.width, f.value);
    reseal(image);
    cr_assert_lt(expect_refusal(image, HF_CORRUPT, f.cause), 1 << 18);
}

/* The first row of the fixture's holds has one line, and the second starts with seat 0. */
Test(damage, nonsense_under_a_right_checksum_is_refused_in_little_memory)
{
    const forgery forgeries[] = {
        {"VENU", -12, 1, 'v', "section VENU is missing"},
        {"VENU", -8, 8, UINT64_MAX, "no section"},
        {"VENU", 8, 4, HF_VENUE_MAX_AREAS, "section VENU"},
        {"VENU", 12, 1, 's', "fingerprint"},
        {"SETS", 16, 4, HF_SALE_MAX_HOLDS + 1, "max_holds"},
        {"SETS", 16, 4, 2, "none that the sale could have had"},
        {"SETS", 29, 4, 0, "cannot have a pending notice"},
        {"SETS", 33, 4, UINT32_MAX, "section SETS"},
        {"HOLD", 44, 4, 0, "none that the sale could have had"},
        {"HOLD", 48, 2, HF_HOLD_EXPIRED, "neither held nor sold"},
        {"HOLD", 48, 2, HF_HOLD_WAITING, "nor can it wait"},
        {"HOLD", 50, 2, UINT16_MAX, "section HOLD"},
        {"HOLD", 52, 4, SEATS, "seat, pool or tariff"},
        {"HOLD", 52, 4, 0, "does not fit"},
        {"HOLD", 60, 2, 2, "seat, pool or tariff"},
        {"LIMS", 4, 4, STALLS, "no pool"},
        {"BLOK", 0, 4, SEATS, "not in its venue"},
        {"BLOK", 0, 4, 1, "also in a hold"},
        {"NEXT", 0, 4, 1, "cannot have used"},
        {"NEXT", 60, 4, 9, "handed out"},
        {"NEXT", 68, 4, 8, "section NEXT"},
    };
    for (size_t i = 0; i < sizeof forgeries / sizeof *forgeries; i++)
        expect_forgery_refused(read_fixture(), forgeries[i]);
}

Test(damage, nonsense_in_the_rules_is_refused)
{
    const forgery forgeries[] = {
        {"RULE", 0, 1, 2, "section RULE"},
        {"RULE", 1, 4, HF_SALE_MAX_WAITING_LISTS + 1, "max_waiting_lists"},
        {"RULE", 1, 4, 0, "turns"},
        {"RULE", 1, 4, 1, "waiting list 1"},
        {"WAIT", 0, 4, UINT32_MAX, "turns"},
        {"WAIT", 6, 2, 9, "waiting list 0"},
        {"CHAN", 0, 4, 100, "section CHAN"},
        {"CHAN", 4, 4, SEATS, "not in its venue"},
        {"CHAN", 8, 1, HF_SALE_CHANNELS, "in channel 32"},
        {"CHAN", 30, 1, FAN_CLUB, "cannot pass"},
    };
    for (size_t i = 0; i < sizeof forgeries / sizeof *forgeries; i++)
        expect_forgery_refused(read_ruled_fixture(), forgeries[i]);
}
