/* Whole files, limits and failures of the system. */
#include "support.h"
#include "venue/ledger.h"

#include <stdlib.h>
#include <unistd.h>

static hf_venue_info info_of(const hf_venue *venue)
{
    hf_venue_info info;
    cr_assert_eq(hf_venue_get_info(venue, &info), HF_OK);
    return info;
}

static void expect_written_as_stored(const char *path)
{
    static char stored[1 << 20];
    FILE *file = fopen(path, "rb");
    cr_assert(file);
    stored[fread(stored, 1, sizeof stored - 1, file)] = 0;
    (void)fclose(file);
    hf_venue *venue = read_path(path);
    char *written = csv_of(venue);
    cr_expect(strcmp(written, stored) == 0, "%s", path);
    free(written);
    hf_venue_destroy(venue);
}

Test(files, a_clean_file_keeps_its_order_and_is_written_back_byte_for_byte)
{
    expect_written_as_stored(SAMPLES "csv/clean.csv");
    expect_written_as_stored(SOURCE_DIR "/examples/venues/arena.csv");
}

Test(files, the_real_arena_loads)
{
    if (access(REAL_VENUES_DIR "/ots-seats.csv", R_OK) != 0)
        cr_skip_test("ots-seats.csv is not in " REAL_VENUES_DIR);
    hf_venue *venue = read_path(REAL_VENUES_DIR "/ots-seats.csv");
    const hf_venue_info info = info_of(venue);
    cr_expect(info.seats == 13660 && info.rows == 732 && info.areas == 64 && info.categories == 4);
    cr_expect(strstr(notes, "jumps in the numbering: 245\n"));
    uint32_t seat;
    hf_seat_info found;
    cr_assert_eq(hf_venue_find_seat(venue, "A1", "Rank 1", "11", "21", &seat), HF_OK);
    cr_expect(hf_venue_get_seat(venue, seat, &found) == HF_OK && found.place.aisle_before);
    cr_expect(survives_csv(venue));
    hf_venue_destroy(venue);
}

Test(files, the_real_pretix_plan_loads)
{
    if (access(REAL_VENUES_DIR "/pretix-demo-plan.en.json", R_OK) != 0)
        cr_skip_test("pretix-demo-plan.en.json is not in " REAL_VENUES_DIR);
    hf_venue *venue = read_path(REAL_VENUES_DIR "/pretix-demo-plan.en.json");
    const hf_venue_info info = info_of(venue);
    cr_expect(info.seats == 1057 && info.rows == 35 + 18 && info.categories == 5);
    cr_expect(strstr(notes, "row and number: 84\n") && strstr(notes, "coordinates: 90\n"));
    cr_expect(survives_csv(venue));
    hf_venue_destroy(venue);
}

static void expect_repetition_refused(const char *head, const char *unit, size_t count,
                                      const char *cause)
{
    char *file = malloc(strlen(head) + strlen(unit) * count + 1), *end = stpcpy(file, head);
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, unit);
    expect_refused(file, cause);
    free(file);
}

Test(files, input_past_a_limit_is_refused)
{
    expect_repetition_refused("seat\n", "1\n", HF_FILE_MAX_SEATS + 1, "limit of 4000000 seats");
    expect_repetition_refused("seat\n", "x", HF_VENUE_MAX_NAME + 1, "limit of 255 bytes");
    expect_repetition_refused("seat,note\n1,", "x", 70000, "line 2 is longer than the limit");
    expect_repetition_refused("seat", ",x", 2000, "1024 columns");
    expect_repetition_refused("{\"a\":", "[", 100000, "invalid JSON");
    expect_repetition_refused("{\"a\":\"", "12345678", 600000, "longer than the limit");

    FILE *sparse = tmpfile();
    char path[64];
    hf_venue *venue;
    hf_error error;
    cr_assert(sparse && ftruncate(fileno(sparse), (off_t)HF_FILE_MAX_BYTES + 1) == 0);
    (void)snprintf(path, sizeof path, "/dev/fd/%d", fileno(sparse));
    cr_expect_eq(hf_venue_read_file(path, NULL, &venue, &error), HF_INVALID);
    cr_expect(strstr(error.message, "256 MiB"));
    (void)fclose(sparse);
}

Test(files, a_missing_file_a_full_disk_and_bad_arguments_are_reported)
{
    hf_venue *venue;
    hf_error error;
    cr_expect_eq(hf_venue_read_file(SAMPLES "absent.csv", NULL, &venue, &error), HF_NOT_FOUND);
    cr_expect(!venue && strstr(error.message, "No such file"));
    cr_expect_eq(hf_venue_read_file(SAMPLES, NULL, &venue, NULL), HF_NOT_FOUND);
    cr_expect_eq(hf_venue_read_file(NULL, NULL, &venue, NULL), HF_INVALID);
    cr_expect_eq(hf_venue_read_memory("seat\n1", 6, NULL, NULL, NULL), HF_INVALID);
    cr_expect_eq(hf_venue_read_memory("seat\n1", 6, &(hf_read_options){NULL, 1}, &venue, NULL),
                 HF_INVALID);

    char room[8];
    FILE *full = fmemopen(room, sizeof room, "w");
    venue = read_path(SAMPLES "csv/clean.csv");
    cr_expect_eq(hf_venue_write_csv(venue, full, &error), HF_INVALID);
    cr_expect_eq(hf_venue_write_csv(NULL, full, NULL), HF_INVALID);
    (void)fclose(full);
    hf_venue_destroy(venue);
}

Test(files, the_venue_comes_from_the_callers_allocator_which_may_fail)
{
    hf_status status = HF_NO_MEMORY;
    for (unsigned call = 1; status == HF_NO_MEMORY; call++) {
        ledger book = {.failing_call = call};
        const hf_read_options options = {.allocator = ledger_allocator(&book)};
        hf_venue *venue;
        status = hf_venue_read_file(SAMPLES "csv/clean.csv", &options, &venue, NULL);
        cr_assert_eq(status, book.calls >= call ? HF_NO_MEMORY : HF_OK);
        cr_assert_eq(book.bytes, venue ? info_of(venue).bytes : 0);
        hf_venue_destroy(venue);
    }
}
