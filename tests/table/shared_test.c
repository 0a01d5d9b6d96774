/* Tables in shared memory, and their stored format. */
#include "table/fixture.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* fixtures/version-1.table was made at START_MS on a host's clock, by a little-endian machine. Its
 * seats are free, held by ANN for TTL_MS, sold to BOB, and blocked. Its boot id is all zeros. */
enum {
    FIXTURE_SIZE = 128 + 4 * 8,
    VERSION_AT = 8,
    BOOT_ID_AT = 36,
    BOOT_ID_SIZE = 36,
    FIELDS_END = 88,
};

static int fd;
static char fixture[FIXTURE_SIZE];
static hf_error error;

static void read_file(const char *path, char *bytes, size_t size)
{
    const int file = open(path, O_RDONLY);
    cr_assert(read(file, bytes, size) == (ssize_t)size, "cannot read %s", path);
    close(file);
}

static void set_up(void)
{
    fd = memfd_create("table", 0);
    set_time(0);
    read_file(SOURCE_DIR "/tests/table/fixtures/version-1.table", fixture, FIXTURE_SIZE);
}

/* The POSIX form knows no boot id, and takes it to be zero bytes. */
static void adopt_this_boot(void)
{
#ifdef HOLDFAST_POSIX
    memset(fixture + BOOT_ID_AT, 0, BOOT_ID_SIZE);
#else
    read_file("/proc/sys/kernel/random/boot_id", fixture + BOOT_ID_AT, BOOT_ID_SIZE);
#endif
}

static hf_status attach_to(const char *bytes, size_t size)
{
    cr_assert(ftruncate(fd, 0) == 0 && pwrite(fd, bytes, size, 0) == (ssize_t)size);
    close_table();
    return hf_table_attach(fd, hf_clock_tick(&tick), &table, &error);
}

static hf_status create(uint32_t seats, hf_clock clock)
{
    const hf_table_options options = {.seats = seats, .clock = clock};
    return hf_table_create_shared(&options, fd, &table, &error);
}

TestSuite(shared, .init = set_up, .fini = close_table);

Test(shared, version_1_opens_with_its_seats_and_deadlines)
{
    adopt_this_boot();
    set_time(30);
    ANSWERS(attach_to(fixture, FIXTURE_SIZE), HF_OK);
    cr_assert(hf_table_seat_count(table) == 4);
    cr_assert(seat_is(0, HF_SEAT_FREE, 0, 0) && seat_is(1, HF_SEAT_HELD, ANN, TTL_MS - 30));
    cr_assert(seat_is(2, HF_SEAT_SOLD, BOB, 0) && seat_is(3, HF_SEAT_BLOCKED, 0, 0));
}

Test(shared, a_table_of_a_previous_boot_is_refused)
{
    ANSWERS(attach_to(fixture, FIXTURE_SIZE), HF_GONE);
    cr_assert(strstr(error.message, "previous boot") && !table);
}

Test(shared, a_table_cut_anywhere_is_refused)
{
    adopt_this_boot();
    ANSWERS(attach_to(fixture, 0), HF_NOT_FOUND);
    for (size_t size = 1; size < FIXTURE_SIZE; size++)
        ANSWERS(attach_to(fixture, size), size < VERSION_AT ? HF_INVALID : HF_CORRUPT);
    cr_assert(strstr(error.message, "truncated"));
}

Test(shared, a_header_with_any_bit_flipped_is_refused)
{
    adopt_this_boot();
    for (int bit = 0; bit < 8 * FIELDS_END; bit++) {
        unsigned char *byte = (unsigned char *)&fixture[bit / 8];
        *byte ^= 1U << bit % 8;
        cr_assert(attach_to(fixture, FIXTURE_SIZE) != HF_OK, "bit %d", bit);
        *byte ^= 1U << bit % 8;
    }
    fixture[VERSION_AT] = 2;
    ANSWERS(attach_to(fixture, FIXTURE_SIZE), HF_INVALID);
    cr_assert(strstr(error.message, "version 2"));
}

Test(shared, a_foreign_file_is_refused_and_left_alone)
{
    const char text[] = "section,row,seat\n";
    char after[sizeof text + 1];
    ANSWERS(attach_to(text, sizeof text), HF_INVALID);
    cr_assert(strstr(error.message, "not a Holdfast table"));
    ANSWERS(create(4, (hf_clock){0}), HF_TAKEN);
    cr_assert(pread(fd, after, sizeof after, 0) == sizeof text && strcmp(after, text) == 0);
}

Test(shared, a_descriptor_that_cannot_be_mapped_is_invalid)
{
    const int unfit[] = {-1, open("/dev/null", O_RDWR), open(SOURCE_DIR, O_RDONLY)};
    for (int i = 0; i < 3; i++) {
        fd = unfit[i];
        ANSWERS(create(4, (hf_clock){0}), HF_INVALID);
        ANSWERS(hf_table_attach(fd, (hf_clock){0}, &table, NULL), HF_INVALID);
    }
}

Test(shared, handles_share_seats_and_outlive_the_descriptor_and_each_other)
{
    hf_table *other = NULL;
    ANSWERS(create(1000, (hf_clock){0}), HF_OK);
    ANSWERS(hf_table_attach(fd, hf_clock_tick(&tick), &other, &error), HF_INVALID);
    cr_assert(strstr(error.message, "the system's clock"));
    ANSWERS(hf_table_attach(fd, hf_clock_precise(), &other, NULL), HF_OK);
    close(fd);
    ANSWERS(hf_table_claim(table, 999, ANN, UINT32_MAX), HF_OK);
    close_table();
    table = other;
    ANSWERS(hf_table_confirm(table, 999, ANN, NULL), HF_OK);
}

Test(shared, a_table_made_on_the_precise_clock_serves_the_coarse_one_at_once)
{
    ANSWERS(create(1, hf_clock_precise()), HF_OK);
    close_table();
    ANSWERS(hf_table_attach(fd, (hf_clock){0}, &table, NULL), HF_OK);
    ANSWERS(hf_table_claim(table, 0, ANN, UINT32_MAX), HF_OK);
}

Test(shared, one_of_several_racing_creators_succeeds)
{
    int start_signal[2], created = 0, status;
    char byte;
    cr_assert(pipe(start_signal) == 0);
    for (uint32_t child = 1; child <= 8; child++) {
        if (fork() == 0) {
            close(start_signal[1]);
            _exit(read(start_signal[0], &byte, 1) ? -1 : (int)create(1000 * child, (hf_clock){0}));
        }
    }
    close(start_signal[1]);
    while (wait(&status) > 0) {
        cr_assert(WIFEXITED(status) && WEXITSTATUS(status) <= HF_TAKEN);
        created += WEXITSTATUS(status) == HF_OK;
    }
    cr_assert(created == 1);
    ANSWERS(hf_table_attach(fd, (hf_clock){0}, &table, NULL), HF_OK);
}
