/* Keeps a table of the host's own database up to date from the feed, while four threads sell.
 * The database is SQLite, in memory. Any other that has transactions would do. */
#include <holdfast/holdfast.h>

#include <pthread.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    SEATS = 2000,
    SELLERS = 4
};

#define MUST(condition)                                                                            \
    ((condition) ? (void)0 : ((void)fprintf(stderr, "failed: %s\n", #condition), exit(1)))

static sqlite3 *db;
static atomic_uint next_buyer, sellers_done;

static void pause_a_moment(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

/* Runs one statement on up to four numbers, and returns the first number of its answer, if any. */
static int64_t sql(const char *text, const int64_t numbers[4])
{
    sqlite3_stmt *statement;
    MUST(sqlite3_prepare_v2(db, text, -1, &statement, NULL) == SQLITE_OK);
    for (int i = 0; numbers && i < sqlite3_bind_parameter_count(statement); i++)
        MUST(sqlite3_bind_int64(statement, i + 1, numbers[i]) == SQLITE_OK);
    const int64_t answer =
        sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    MUST(sqlite3_finalize(statement) == SQLITE_OK);
    return answer;
}

/* An entry has the whole hold, so its rows are simply replaced. They go by the hold and not by the
 * seat, because a batch may list a seat's new hold before the end of its old one. */
static void write_entry(const hf_feed_entry *entry)
{
    const hf_hold *hold = &entry->hold;
    const hf_feed_kind kind = entry->kind;
    const bool stands = kind == HF_FEED_HOLD || kind == HF_FEED_CHANGE || kind == HF_FEED_CONFIRM;
    const bool ends = kind == HF_FEED_RELEASE || kind == HF_FEED_CANCEL || kind == HF_FEED_EXPIRE ||
                      kind == HF_FEED_PASSED_ON || kind == HF_FEED_CONSUME;
    if (stands || ends) /* the table has no deadlines, limits or blocks */
        sql("DELETE FROM tickets WHERE hold = ?", (int64_t[4]){(int64_t)hold->id});
    for (uint32_t i = 0; stands && i < hold->line_count; i++)
        sql("INSERT INTO tickets VALUES (?, ?, ?, ?)",
            (int64_t[4]){(int64_t)hold->id, entry->lines[i].id, (int64_t)hold->buyer,
                         hold->state == HF_HOLD_SOLD});
}

/* One batch is one transaction, which also notes the batch's number. */
static void write_batch(hf_group *group)
{
    hf_batch batch;
    const hf_status status = hf_group_read(group, &batch);
    if (status == HF_NOT_FOUND)
        return;
    MUST(status == HF_OK);
    sql("BEGIN", NULL);
    hf_feed_entry entry;
    for (size_t i = 0; hf_group_entry(group, i, &entry) == HF_OK; i++)
        write_entry(&entry);
    sql("UPDATE progress SET batch = ?", (int64_t[4]){(int64_t)batch.number});
    sql("COMMIT", NULL);
    MUST(sql("SELECT count(*) - count(DISTINCT seat) FROM tickets", NULL) == 0);
}

/* Each buyer holds the best two seats. Every third one walks away, and the others pay. */
static void *sell(void *sale)
{
    const hf_line pair = {.kind = HF_LINE_BEST, .id = HF_ANY_AREA, .units = 2};
    for (hf_status status = HF_OK; status != HF_NO_RUN && status != HF_SOLD_OUT;) {
        const hf_request request = {
            .buyer = ++next_buyer, .ttl_ms = 600000, .lines = &pair, .line_count = 1};
        hf_hold hold;
        while ((status = hf_sale_hold(sale, &request, &hold, NULL)) == HF_BEHIND)
            pause_a_moment();
        if (status == HF_OK && request.buyer % 3)
            MUST(hf_sale_confirm(sale, hold.id, hold.revision, NULL) == HF_OK);
        else if (status == HF_OK)
            MUST(hf_sale_release(sale, hold.id, hold.revision) == HF_OK);
    }
    sellers_done++;
    return NULL;
}

int main(void)
{
    MUST(sqlite3_open(":memory:", &db) == SQLITE_OK);
    sql("CREATE TABLE tickets (hold, seat, buyer, sold, PRIMARY KEY (hold, seat))", NULL);
    sql("CREATE TABLE progress AS SELECT 0 AS batch", NULL);

    hf_venue *venue;
    hf_group *group;
    hf_sale *sale;
    MUST(hf_venue_create(&venue) == HF_OK);
    MUST(hf_venue_add_area(venue, &(hf_area){.section = "Stalls", .category = "A"}, NULL) == HF_OK);
    MUST(hf_venue_add_row(venue, &(hf_row){0, "A", SEATS, NULL}, NULL) == HF_OK);
    MUST(hf_group_create(&(hf_group_options){.feed_bytes = 1 << 20}, &group, NULL) == HF_OK);
    MUST(hf_sale_create(&(hf_sale_options){.venue = venue, .group = group}, &sale, NULL) == HF_OK);
    hf_venue_destroy(venue);

    pthread_t sellers[SELLERS];
    for (int i = 0; i < SELLERS; i++)
        MUST(pthread_create(&sellers[i], NULL, sell, sale) == 0);
    for (; sellers_done < SELLERS; pause_a_moment())
        write_batch(group);
    for (int i = 0; i < SELLERS; i++)
        pthread_join(sellers[i], NULL);
    write_batch(group);

    hf_count count;
    MUST(hf_sale_count(sale, HF_SCOPE_SALE, 0, &count) == HF_OK);
    MUST(sql("SELECT count(*) FROM tickets", NULL) == count.sold);
    MUST(sql("SELECT sum(sold) FROM tickets", NULL) == count.sold);
    printf("The sale has sold %u seats, and the database has them all as of batch %lld.\n",
           count.sold, (long long)sql("SELECT batch FROM progress", NULL));
    hf_sale_destroy(sale);
    hf_group_destroy(group);
    return sqlite3_close(db) != SQLITE_OK;
}
