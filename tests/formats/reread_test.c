/* Reading a map again for stored seat numbers. Each fingerprint here is what release 0.1 gave. */
#include "support.h"

static const hf_named_column first_column = {HF_COLUMN_SEAT, "#1"};

static const struct {
    const char *file;
    uint32_t named_columns, seats;
    uint64_t fingerprint;
} misread[] = {
    {"section,row,seat\nFloor,A,1\nFloor,A,2\nTotal,,2\n", 0, 3, 0x8416e5d07805326a},
    {"section,row,seat\nS\u00fcd,A,1\nSu\u0308d,A,1\n", 0, 2, 0x3dcc2d90a737dba3},
    {"section,row,seat\nFloor,A,1\nFloor\u2003,A,2\n", 0, 2, 0x2c38476eab4ce839},
    {"section,cate\u0301gorie,seat\nFloor,Or,1\n", 0, 1, 0x2bbc98d23343e019},
    {"A1,free\nA2,free\nA3,free\n", 1, 2, 0xa9cbdfc3d886a126},
};

static hf_status reread(const char *file, uint32_t named_columns, uint64_t fingerprint,
                        hf_venue_info *info, hf_error *error)
{
    const hf_read_options options = {&first_column, named_columns, .note = keep_note,
                                     .note_context = notes};
    hf_venue *venue;
    notes[0] = 0;
    const hf_status status =
        hf_venue_reread_memory(file, strlen(file), &options, fingerprint, &venue, error);
    cr_assert_eq(hf_venue_get_info(venue, info) == HF_OK, status == HF_OK);
    hf_venue_destroy(venue);
    return status;
}

Test(reread, a_misreading_is_kept_for_its_fingerprint_with_a_warning)
{
    for (size_t i = 0; i < sizeof misread / sizeof *misread; i++) {
        hf_venue_info info;
        cr_assert_eq(
            reread(misread[i].file, misread[i].named_columns, misread[i].fingerprint, &info, NULL),
            HF_OK, "%s", misread[i].file);
        cr_expect(info.fingerprint == misread[i].fingerprint && info.seats == misread[i].seats);
        expect_note("warning: ");
    }
}

Test(reread, a_file_that_was_read_correctly_keeps_its_fingerprint_without_a_warning)
{
    hf_venue_info info;
    const char *file = "section,row,seat\nSu\u0308d,A,1.0\nsu\u0308d,A,2\n";
    cr_assert_eq(reread(file, 0, 0xf305de983b9c92e8, &info, NULL), HF_OK);
    expect_no_note("warning: ");

    hf_venue *venue;
    cr_assert_eq(
        hf_venue_reread_file(SAMPLES "pretix/plan.json", NULL, 0x611691a4d417a82a, &venue, NULL),
        HF_OK);
    hf_venue_destroy(venue);
}

Test(reread, another_fingerprint_gets_no_venue)
{
    hf_venue_info info;
    hf_error error;
    cr_expect_eq(reread("seat\n1\n", 0, misread[0].fingerprint, &info, &error), HF_CHANGED);
    cr_expect(strstr(error.message, "has changed"));
    cr_expect_eq(reread(misread[0].file, 0, misread[1].fingerprint, &info, &error), HF_INVALID);
    cr_expect(strstr(error.message, "line 4 looks like a total"));
    expect_no_note("warning: ");
}
