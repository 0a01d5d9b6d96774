/* Files that must be refused, second openers, and backups. */
#include "store/support.h"
#include "support/random.h"

#include <criterion/criterion.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

TestSuite(files, .init = enter_scratch, .fini = leave_scratch);

enum {
    PAGE = 4096
};

static const hf_store_options by_hand = {.flush_ms = NEVER_FLUSH};

/* Its file has two sales, a checkpoint, and batches after that. */
static hf_store *busy_store(uint64_t *digest)
{
    hf_store *store = open_on_tick((hf_store_options){.checkpoint_bytes = 1});
    add_sale(store, "matinee", (hf_sale_options){0});
    hf_sale *sale = add_sale(store, "gig", (hf_sale_options){0});
    for (int i = 0; i < 300; i++)
        take_unit(sale, 0);
    OK(hf_store_close(store, NULL));
    store = open_on_tick(by_hand);
    for (uint32_t seat = 0; seat < 100; seat++) {
        take_seat(find_sale(store, "matinee"), seat, 0);
        OK(hf_store_sync(store, NULL));
    }
    *digest = digest_of(store);
    return store;
}

/* Returns whether it was refused. Otherwise it must have come back whole. */
static bool opens_whole_or_not_at_all(uint64_t digest, hf_error *error)
{
    const hf_store_options options = {.path = STORE_FILE, .clock = hf_clock_tick(&tick)};
    const contents before = read_file(STORE_FILE);
    hf_store *store;
    error->message[0] = '\0';
    const hf_status status = hf_store_open(&options, &store, error);
    if (status == HF_OK) {
        cr_assert_eq(digest_of(store), digest);
        OK(hf_store_close(store, NULL));
    } else {
        const contents after = read_file(STORE_FILE);
        cr_assert_eq(status, HF_CORRUPT, "%s", error->message);
        cr_assert(error->message[0] && !store);
        cr_assert(after.size == before.size && !memcmp(after.bytes, before.bytes, after.size));
        free(after.bytes);
    }
    free(before.bytes);
    return status != HF_OK;
}

static void expect_refusal(const char *cause)
{
    hf_error error;
    cr_assert(opens_whole_or_not_at_all(0, &error));
    cr_assert(strstr(error.message, cause), "'%s' lacks '%s'", error.message, cause);
}

static contents closed_file(uint64_t *digest)
{
    OK(hf_store_close(busy_store(digest), NULL));
    return read_file(STORE_FILE);
}

Test(files, a_truncated_or_emptied_file_is_refused)
{
    uint64_t digest;
    const contents whole = closed_file(&digest);
    for (size_t size = 0; size < whole.size; size += size < 2 ? 1 : PAGE / 2 - size % 2048) {
        write_file(STORE_FILE, (contents){whole.bytes, size});
        expect_refusal(size ? "truncated" : "empty");
    }
    write_file(STORE_FILE, (contents){whole.bytes, whole.size - 1});
    expect_refusal("truncated");
    free(whole.bytes);
}

Test(files, a_changed_byte_or_a_zeroed_page_is_refused_unless_it_is_unused)
{
    uint64_t digest, random = test_seed("damage");
    const contents whole = closed_file(&digest), damaged = read_file(STORE_FILE);
    const uint32_t pages = (uint32_t)(whole.size / PAGE), cases = pages + 100 + 400;
    uint32_t refused = 0;
    for (uint32_t i = 0; i < cases; i++) {
        memcpy(damaged.bytes, whole.bytes, whole.size);
        /* Each page, each byte of SQLite's header, then others, with half in pages' headers. */
        const uint32_t at = i < pages + 100 ? i - pages
                                            : random_below(&random, pages) * PAGE +
                                                  random_below(&random, i % 2 ? PAGE : 16);
        if (i < pages)
            memset(damaged.bytes + (size_t)i * PAGE, 0, PAGE);
        else
            damaged.bytes[at] ^= 1 << random_below(&random, 8);
        write_file(STORE_FILE, damaged);
        hf_error error;
        refused += opens_whole_or_not_at_all(digest, &error);
    }
    cr_assert_gt(refused, cases / 4);
    free(whole.bytes);
    free(damaged.bytes);
}

Test(files, missing_or_altered_rows_and_other_versions_are_refused_by_name)
{
    static const char *const cases[][2] = {
        {"PRAGMA user_version = 2", "newer version, 2"},
        {"PRAGMA application_id = 0", "not a Holdfast store"},
        {"DELETE FROM holdfast_head", "head is missing"},
        {"DELETE FROM holdfast_sales WHERE number = 2", "should have 2"},
        {"DELETE FROM holdfast_parts", "checkpoint part"},
        {"DELETE FROM holdfast_batches WHERE number = 50", "batch 50 is missing"},
        {"DELETE FROM holdfast_batches WHERE number >= 90", "batch 90 is missing"},
        {"UPDATE holdfast_batches SET data = zeroblob(70) WHERE number = 50", "50 fails its check"},
        {"UPDATE holdfast_sales SET number = 3 WHERE number = 2", "sale 3 fails its checksum"},
        {"DROP TABLE holdfast_batches", "no such table"},
    };
    uint64_t digest;
    const contents whole = closed_file(&digest);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_file(STORE_FILE, whole);
        query(STORE_FILE, cases[i][0]);
        expect_refusal(cases[i][1]);
    }
    memset(whole.bytes, 'x', whole.size);
    write_file(STORE_FILE, whole);
    expect_refusal("no SQLite header");
    free(whole.bytes);
}

Test(files, a_log_that_is_lost_cut_or_damaged_after_a_kill_is_refused)
{
    uint64_t digest;
    crash(busy_store(&digest));
    const contents log = read_file(STORE_FILE "-wal");
    CHECK(remove(STORE_FILE "-wal") == 0);
    expect_refusal("-wal file is missing");
    write_file(STORE_FILE "-wal", (contents){log.bytes, log.size / 2});
    expect_refusal("lacks its last commits");
    log.bytes[log.size / 2] ^= 1;
    write_file(STORE_FILE "-wal", log);
    expect_refusal("lacks its last commits");
    log.bytes[log.size / 2] ^= 1;
    write_file(STORE_FILE "-wal", log);
    free(log.bytes);

    /* Another program that reads the file moves the log into it, which loses nothing. */
    query(STORE_FILE, "SELECT count(*) FROM holdfast_sales");
    hf_error error;
    cr_assert_not(opens_whole_or_not_at_all(digest, &error), "%s", error.message);
}

static hf_status try_to_open(const char *path, hf_error *error)
{
    hf_store *store;
    const hf_status status = hf_store_open(&(hf_store_options){.path = path}, &store, error);
    OK(hf_store_close(store, NULL));
    return status;
}

Test(files, a_second_opener_is_refused_under_any_name_and_does_no_harm)
{
    int go[2], outcome;
    char byte;
    CHECK(pipe(go) == 0);
    const pid_t child = fork();
    if (child == 0) {
        CHECK(read(go[0], &byte, 1) == 1);
        const hf_status status = try_to_open(STORE_FILE, NULL);
        /* If the refusals had cost the first opener its locks, this would remove its log. */
        query(STORE_FILE, "SELECT count(*) FROM holdfast_sales");
        _exit((int)status);
    }
    CHECK(symlink(STORE_FILE, "link.db") == 0);
    hf_store *store = open_on_tick((hf_store_options){.path = "link.db"});
    hf_error error;
    cr_assert_eq(try_to_open(STORE_FILE, &error), HF_TAKEN);
    cr_assert(strstr(error.message, "open elsewhere"));
    cr_assert_eq(try_to_open("./link.db", NULL), HF_TAKEN);
    cr_assert_eq(hf_store_backup(store, STORE_FILE, NULL), HF_TAKEN);
    CHECK(write(go[1], "", 1) == 1 && waitpid(child, &outcome, 0) == child);
    cr_assert(WIFEXITED(outcome) && WEXITSTATUS(outcome) == HF_TAKEN);
    cr_assert_eq(access(STORE_FILE "-wal", F_OK), 0);
    OK(hf_store_close(store, NULL));
    OK(try_to_open(STORE_FILE, NULL));
}

Test(files, a_path_is_only_a_path)
{
    hf_error error;
    cr_assert_eq(try_to_open("nowhere/sales.db", &error), HF_IO);
    cr_assert(strstr(error.message, "No such file"), "%s", error.message);
    CHECK(mkdir("folder", 0700) == 0);
    cr_assert_eq(try_to_open("folder", &error), HF_IO);
    const char *odd[] = {":memory:", "file:a?mode=memory", "it's 100% ü"};
    for (int i = 0; i < 3; i++) {
        OK(try_to_open(odd[i], NULL));
        cr_assert_gt(file_size(odd[i]), 0);
    }
}

Test(files, a_backup_is_private_and_can_take_the_place_of_a_store_that_went_further)
{
    uint64_t digest;
    hf_store *store = busy_store(&digest);
    OK(hf_store_backup(store, "copy.db", NULL));
    take_seat(find_sale(store, "gig"), 0, 0);
    digest = digest_of(store);
    OK(hf_store_backup(store, "copy.db", NULL));
    struct stat original, copy;
    CHECK(stat(STORE_FILE, &original) == 0 && stat("copy.db", &copy) == 0);
    cr_assert((original.st_mode & 077) == 0 && (copy.st_mode & 077) == 0);
    cr_assert_neq(access("copy.db-lock", F_OK), 0);
    take_seat(find_sale(store, "gig"), 1, 0);
    OK(hf_store_sync(store, NULL));
    crash(store);

    CHECK(remove(STORE_FILE "-wal") == 0 && rename("copy.db", STORE_FILE) == 0);
    hf_error error;
    cr_assert_not(opens_whole_or_not_at_all(digest, &error), "%s", error.message);
}

Test(files, a_backup_of_a_damaged_row_fails_and_keeps_the_last_backup)
{
    uint64_t digest;
    hf_store *store = busy_store(&digest);
    OK(hf_store_backup(store, "copy.db", NULL));
    query(STORE_FILE, "UPDATE holdfast_batches SET checksum = 1 WHERE number = 50");
    cr_assert_eq(hf_store_backup(store, "copy.db", NULL), HF_CORRUPT);
    OK(hf_store_close(store, NULL));
    OK(try_to_open("copy.db", NULL));
}
