/* The host's rows in the store's transactions. */
#include "store/disk.h"
#include "store/support.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(hooks, .init = enter_scratch, .fini = leave_scratch);

typedef struct ledger {
    hf_store *store;
    sqlite3_stmt *insert; /* left for the store to finalize */
    hf_status answer, sync_inside;
    const char *last_sql;
} ledger;

static hf_status make_ledger(void *context, sqlite3 *db, hf_error *error)
{
    ledger *l = context;
    CHECK(!sqlite3_exec(db, "CREATE TABLE IF NOT EXISTS paid (hold UNIQUE, batch)", 0, 0, 0));
    CHECK(!sqlite3_prepare_v2(db, "INSERT INTO paid VALUES (?, ?)", -1, &l->insert, NULL));
    return l->answer;
}

static hf_status write_payments(void *context, sqlite3 *db, hf_store_batch *batch, hf_error *error)
{
    ledger *l = context;
    hf_store_batch_info info;
    hf_feed_entry entry;
    const char *name;
    OK(hf_store_get_batch_info(batch, &info));
    while (hf_store_next_entry(batch, &entry, &name) == HF_OK) {
        CHECK(entry.sale == find_sale(l->store, name));
        sqlite3_bind_int64(l->insert, 1, (int64_t)entry.hold.id);
        sqlite3_bind_int64(l->insert, 2, (int64_t)info.number);
        CHECK(sqlite3_step(l->insert) == SQLITE_DONE && !sqlite3_reset(l->insert));
    }
    l->sync_inside = hf_store_sync(l->store, NULL);
    CHECK(!l->last_sql || !sqlite3_exec(db, l->last_sql, 0, 0, 0));
    (void)snprintf(error->message, sizeof error->message, "the ledger is closed");
    return l->answer;
}

static hf_store_options options_with(ledger *l)
{
    return (hf_store_options){.path = STORE_FILE,
                              .flush_ms = NEVER_FLUSH,
                              .on_open = make_ledger,
                              .on_batch = write_payments,
                              .context = l};
}

Test(hooks, a_payment_commits_with_its_sale_or_neither_does)
{
    ledger l = {0};
    l.store = open_on_tick(options_with(&l));
    hf_sale *sale = add_sale(l.store, "gig", (hf_sale_options){0});
    take_seat(sale, 0, 0);
    OK(hf_store_sync(l.store, NULL));
    cr_assert_eq(l.sync_inside, HF_INVALID);

    l.answer = HF_BUSY;
    take_seat(sale, 1, 0);
    hf_error error;
    cr_assert_eq(hf_store_sync(l.store, &error), HF_IO);
    cr_assert(strstr(error.message, "the ledger is closed"));
    crash(l.store);

    l.answer = HF_OK;
    l.store = open_on_tick(options_with(&l));
    cr_assert_eq(count_of(find_sale(l.store, "gig")).sold, 1);
    cr_assert_eq(query(STORE_FILE, "SELECT count(*) FROM paid"), 1);
    OK(hf_store_close(l.store, NULL));
    cr_assert_neq(access(STORE_FILE "-wal", F_OK), 0);
}

Test(hooks, a_batch_whose_commit_failed_comes_again_and_commits_once)
{
    ledger l = {0};
    l.store = open_on_tick(options_with(&l));
    hf_sale *sale = add_sale(l.store, "gig", (hf_sale_options){0});
    take_seat(sale, 0, 0);
    disk_set_fault(DISK_FAILS_SYNCS);
    cr_assert_eq(hf_store_sync(l.store, NULL), HF_IO);
    disk_set_fault(DISK_WORKS);
    take_seat(sale, 1, 0);
    l.last_sql = "ROLLBACK";
    cr_assert_eq(hf_store_sync(l.store, NULL), HF_IO);
    l.last_sql = NULL;
    OK(hf_store_sync(l.store, NULL));
    cr_assert_eq(query(STORE_FILE, "SELECT group_concat(batch, '') FROM paid"), 12);
    OK(hf_store_close(l.store, NULL));
}

static hf_status add_a_row(void *answer, sqlite3 *db, hf_error *error)
{
    CHECK(!sqlite3_exec(db, "INSERT INTO paid SELECT NULL, 10 * count(*) FROM paid", 0, 0, 0));
    return *(hf_status *)answer;
}

Test(hooks, the_hosts_own_transaction_takes_the_pending_batch_and_can_roll_back)
{
    ledger l = {0};
    l.store = open_on_tick(options_with(&l));
    take_seat(add_sale(l.store, "gig", (hf_sale_options){0}), 0, 0);
    const uint64_t commits = stats_of(l.store).commits;
    OK(hf_store_transact(l.store, add_a_row, &(hf_status){HF_OK}, NULL));
    cr_assert(stats_of(l.store).commits == commits + 1 && stats_of(l.store).last_batch == 1);
    cr_assert_eq(hf_store_transact(l.store, add_a_row, &(hf_status){HF_TAKEN}, NULL), HF_TAKEN);
    OK(hf_store_backup(l.store, "copy.db", NULL));
    crash(l.store);
    cr_assert_eq(query(STORE_FILE, "SELECT sum(batch) FROM paid"), 1);
    cr_assert_eq(query("copy.db", "SELECT sum(batch) FROM paid"), 1);
}

static hf_status buy_then_answer(void *context, sqlite3 *db, hf_error *error)
{
    hf_store *store = context;
    take_unit(find_sale(store, "gig"), 0);
    return count_of(find_sale(store, "gig")).sold == 1 ? HF_OK : HF_CHANGED;
}

static void note_outcome(void *last, hf_status outcome, const hf_error *cause)
{
    *(hf_status *)last = outcome;
}

Test(hooks, a_sale_made_inside_a_transaction_commits_with_it_or_stands_for_the_next)
{
    hf_status last = HF_BUSY;
    const hf_store_options options = {
        .flush_ms = NEVER_FLUSH, .on_end = note_outcome, .context = &last};
    hf_store *store = open_on_tick(options);
    add_sale(store, "gig", (hf_sale_options){0});
    OK(hf_store_transact(store, buy_then_answer, store, NULL));
    crash(store);
    store = open_on_tick(options);
    cr_assert_eq(count_of(find_sale(store, "gig")).sold, 1);
    cr_assert_eq(hf_store_transact(store, buy_then_answer, store, NULL), HF_CHANGED);
    cr_assert(last == HF_CHANGED && stats_of(store).last_batch == 1);
    OK(hf_store_sync(store, NULL));
    cr_assert(last == HF_OK && stats_of(store).last_batch == 2);
    OK(hf_store_close(store, NULL));
}

Test(hooks, on_open_can_refuse_the_file)
{
    ledger l = {.answer = HF_CHANGED};
    const hf_store_options options = options_with(&l);
    cr_assert_eq(hf_store_open(&options, &l.store, NULL), HF_CHANGED);
    cr_assert_eq(query(STORE_FILE, "SELECT count(*) FROM sqlite_master WHERE name = 'paid'"), 0);
    OK(hf_store_close(open_on_tick((hf_store_options){0}), NULL));
}
