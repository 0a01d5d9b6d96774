#include "feed/race.h"

#include "base/hash.h"
#include "feed/account.h"
#include "sale/script.h"
#include "schedule/schedule.h"

#include <stdio.h>
#include <string.h>

enum {
    BEFORE = FEED_CALLERS,
    MOST_BATCHES = 16,
    MOST_ENTRIES = 128,
    UNITS = 2, /* of each pool and quota */
    NOTES_IN_A_BLOCK = 6,
    BLOCK_BYTES = 256,
    ROOMY_BLOCKS = 24,
};

static const uint32_t both_quotas[] = {0, 1}, quota_limits[] = {UNITS, UNITS};
static const hf_tariff tariffs[] = {{NULL, 0},        {both_quotas, 1},
                                    {both_quotas, 2}, {both_quotas + 1, 1},
                                    {.channels = 2},  {.channels = 3}};

static const feed_race *race;
static hall venue;
static hf_sale_options options;
static hf_sale *sales[FEED_SALES];
static unsigned sale_count;
static bool last_sale_is_freed;
static history past;
static replica hosts[FEED_SALES];
static hf_hold_id named[FEED_SALES][SCRIPT_NAMES + 1];

/* The scripted events, caller by caller. The reader is the thread after the callers. */
static struct {
    unsigned first[BEFORE + 1], end[BEFORE + 1];
    script_names names[HISTORY_EVENTS];
    unsigned sale[HISTORY_EVENTS];
    uint64_t in_sale[FEED_SALES], bundles; /* a bit for each event */
    unsigned callers;
} cast;

/* What has been read. It is judged later, when that takes no steps. */
static struct {
    hf_batch batches[MOST_BATCHES];
    uint64_t returned_before[MOST_BATCHES];
    hf_feed_entry entries[MOST_ENTRIES];
    hf_line lines[MOST_ENTRIES][CALL_LINES];
    unsigned batch_count, entry_count;
} heard;

static void read_batch(void)
{
    schedule_assert(heard.batch_count < MOST_BATCHES);
    schedule_catch_up();
    heard.returned_before[heard.batch_count] = schedule_observe(past.returned);
    hf_batch batch;
    const hf_status status = hf_group_read(options.group, &batch);
    schedule_assert(status == (batch.count ? HF_OK : HF_NOT_FOUND));
    for (size_t i = 0; i < batch.count; i++, heard.entry_count++) {
        schedule_assert(heard.entry_count < MOST_ENTRIES);
        hf_feed_entry *e = &heard.entries[heard.entry_count];
        schedule_assert(hf_group_entry(options.group, i, e) == HF_OK);
        schedule_assert(e->hold.line_count <= CALL_LINES);
        for (uint32_t k = 0; k < e->hold.line_count; k++)
            heard.lines[heard.entry_count][k] = e->lines[k];
        e->lines = heard.lines[heard.entry_count];
    }
    heard.batches[heard.batch_count++] = batch;
}

static bool may_be_behind(verb v)
{
    return race->room != ROOMY && (v < RENEW || v > INSPECT) && v != CLEAR_POOL;
}

/* False if the call names a hold that nobody has got. */
static bool fill_in_ids(operation *c, const script_names *names, const hf_hold_id *ids)
{
    for (uint32_t i = 0; i < c->move_count; i++) {
        call_move *move = &c->moves[i];
        move->from = schedule_observe(ids[names->moves[i].from]);
        move->into = names->moves[i].merges ? schedule_observe(ids[names->moves[i].to]) : 0;
        if (!move->from || (names->moves[i].merges && !move->into))
            return false;
    }
    return !names_a_hold(c->verb) || (c->id = schedule_observe(ids[names->hold]));
}

/* The answer is that of the first part. */
static void hold_bundle(const operation *c, answer *a, unsigned name)
{
    hf_part parts[FEED_SALES];
    hf_hold out[FEED_SALES];
    *a = (answer){0};
    for (unsigned i = 0; i < sale_count; i++)
        parts[i] = (hf_part){sales[i], c->lines, c->line_count, i ? NULL : a->lines, CALL_LINES};
    const hf_bundle bundle = {c->buyer, c->key, c->ttl_ms, parts, sale_count};
    if ((a->status = hf_group_hold(options.group, &bundle, out, NULL)) != HF_OK)
        return;
    a->hold = out[0];
    for (unsigned i = 1; i < sale_count; i++)
        named[i][name] = out[i].id;
}

static void perform(unsigned index)
{
    event *e = &past.events[index];
    const script_names *names = &cast.names[index];
    hf_hold_id *ids = named[cast.sale[index]];
    if (!fill_in_ids(&e->call, names, ids))
        return;
    schedule_catch_up();
    e->after = schedule_observe(past.returned);
    e->first_ms = (int64_t)schedule_now_ms();
    past.begun |= UINT64_C(1) << index;
    if (e->call.verb == WAIT)
        schedule_advance(e->call.number);
    if (cast.bundles >> index & 1)
        hold_bundle(&e->call, &e->answer, names->hold);
    else
        operation_perform(sales[cast.sale[index]], &e->call, &e->answer);
    past.returned |= UINT64_C(1) << index;
    schedule_publish();
    schedule_assert(e->answer.status != HF_BEHIND || may_be_behind(e->call.verb));
    if (e->answer.status != HF_OK)
        return;
    if (is_request(e->call.verb) || e->call.verb == JOIN || e->call.verb == OFFER)
        ids[names->hold] = e->answer.hold.id;
    for (uint32_t i = 0; i < e->call.move_count; i++)
        ids[names->moves[i].to] = e->answer.received[i].id;
}

static void run(void *context, unsigned thread)
{
    (void)context;
    if (thread < cast.callers) {
        for (unsigned i = cast.first[thread]; i < cast.end[thread]; i++) {
            perform(i);
            schedule_yield();
        }
        return;
    }
    if (race->destroys)
        hf_sale_destroy(sales[sale_count - 1]);
    for (unsigned i = 0; i < (race->reads ? race->reads : 1) && !race->stops; i++) {
        read_batch();
        schedule_yield();
    }
    if (race->stops)
        hf_group_destroy(options.group);
}

/* Setting a limit to what it is takes room in the log, and gives no entry. */
static void fill_log(void)
{
    for (unsigned i = 0; race->room == FULL || i < NOTES_IN_A_BLOCK; i++)
        if (hf_sale_set_limit(sales[0], HF_SCOPE_AREA, SECOND_POOL, UNITS) == HF_BEHIND)
            return;
}

/* So that a thread which still uses the sale goes wrong. */
static void release_and_spoil(void *context, void *memory, size_t size)
{
    memset(memory, 0xa5, size);
    last_sale_is_freed = true;
}

static void make_sales(void)
{
    last_sale_is_freed = false;
    for (unsigned i = 0; i < sale_count; i++) {
        hf_sale_options own = options;
        own.seed += i;
        if (race->destroys && i + 1 == sale_count)
            own.allocator.release = release_and_spoil;
        schedule_assert(hf_sale_create(&own, &sales[i], NULL) == HF_OK);
        /* The sales' clocks start at different times. */
        if (i + 1 < sale_count)
            schedule_advance(1);
    }
}

static void setup(void *context)
{
    (void)context;
    const size_t blocks = race->room == ROOMY ? ROOMY_BLOCKS : race->blocks ? race->blocks : 1;
    const hf_group_options with_feed = {.clock = schedule_clock(),
                                        .feed_bytes = blocks * BLOCK_BYTES,
                                        .max_bundles = 4,
                                        .allocator = schedule_allocator()};
    schedule_assert(hf_group_create(&with_feed, &options.group, NULL) == HF_OK);
    make_sales();
    past.begun = past.returned = 0;
    heard.batch_count = heard.entry_count = 0;
    memset(named, 0, sizeof named);
    for (unsigned i = cast.first[BEFORE]; i < cast.end[BEFORE]; i++) {
        perform(i);
        schedule_assert(past.events[i].answer.status != HF_BEHIND);
        read_batch();
    }
    for (unsigned t = 0; t < cast.callers; t++) {
        schedule_act_as(t);
        /* This gives the thread a state of its own, so that its first hold takes the fast path. */
        for (unsigned i = 0; i < sale_count; i++)
            schedule_assert(hf_sale_release(sales[i], 1, 1) == HF_GONE);
        if (race->room != ROOMY)
            fill_log();
    }
}

static void print_batches(void)
{
    static const char *const kinds[] = {"",        "hold",    "renew",     "change",  "confirm",
                                        "release", "cancel",  "expire",    "notice",  "limit",
                                        "block",   "unblock", "passed on", "consume", "bundle",
                                        "assign",  "merge"};
    const hf_feed_entry *e = heard.entries;
    for (unsigned b = 0; b < heard.batch_count; b++) {
        (void)fprintf(stderr, "  read %u:", b);
        for (size_t i = 0; i < heard.batches[b].count; i++, e++)
            (void)fprintf(stderr, " [%s #%llx %u]", kinds[e->kind],
                          (unsigned long long)(e->hold.id | e->id),
                          e->hold.revision | e->limit | e->channel);
        (void)fputc('\n', stderr);
    }
}

static void demand(const char *wrong, const char *what)
{
    if (!wrong)
        return;
    for (unsigned i = 0; i < HISTORY_EVENTS; i++)
        if (past.begun >> i & 1)
            operation_print(&past.events[i].call,
                            past.returned >> i & 1 ? &past.events[i].answer : NULL);
    print_batches();
    schedule_fail("%s: %s", what, wrong);
}

/* Most runs of a race give batches that an earlier run gave, and a replay is slow. */
static bool is_new_to_replay(uint64_t digest)
{
    static uint64_t replayed[1 << 16];
    uint64_t *slot = &replayed[digest >> 48];
    const bool is_new = *slot != digest;
    *slot = digest;
    return is_new;
}

static uint64_t digest_with(uint64_t digest, const hf_feed_entry *e)
{
    const uint64_t words[] = {e->kind,         e->hold.id,  e->hold.revision, e->id,   e->limit,
                              e->hold.ms_left, e->hold.key, e->channel,       e->in_ms};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        digest = digest_add(digest, words[i]);
    for (uint32_t i = 0; i < e->hold.line_count; i++)
        digest = digest_add(digest, e->lines[i].id << 8 | e->lines[i].units);
    return digest;
}

static void judge_replica(unsigned sale, unsigned batch, bool replays)
{
    replica *host = &hosts[sale];
    const uint64_t calls = heard.returned_before[batch] & cast.in_sale[sale];
    demand(replica_is_allowed(host), "a batch leaves a state that is not allowed");
    demand(account_covers(host, &past, calls), "a batch lacks a change");
    for (uint64_t left = calls & cast.bundles; left; left &= left - 1) {
        const answer *a = &past.events[__builtin_ctzll(left)].answer;
        schedule_assert(a->status != HF_OK || replica_find(host, a->hold.id)->next_part.id);
    }
    if (replays)
        demand(replica_replays(host), "a batch does not replay");
}

static void judge_each_batch(void)
{
    const hf_feed_entry *e = heard.entries;
    uint64_t digest = 1;
    for (unsigned s = 0; s < sale_count; s++)
        replica_open(&hosts[s], sales[s], &venue, &options, 16);
    for (unsigned b = 0; b < heard.batch_count; b++) {
        for (unsigned s = 0; s < sale_count; s++)
            demand(replica_start_batch(&hosts[s], heard.batches[b]), "a batch is out of order");
        for (size_t i = 0; i < heard.batches[b].count; i++, e++) {
            demand(replica_apply(replica_of(hosts, sale_count, e->sale), e),
                   "an entry cannot come next");
            digest = digest_with(digest, e);
        }
        demand(replicas_have_whole_steps(hosts, sale_count), "a batch has half of a step");
        const bool replays = is_new_to_replay(digest);
        for (unsigned s = 0; s < sale_count; s++)
            judge_replica(s, b, replays);
    }
    for (unsigned s = 0; s < sale_count; s++)
        demand(account_adds_nothing(&hosts[s], &past, race->destroys),
               "the feed has a change too many");
}

static void check_notices(const replica *host)
{
    hf_sale_stats stats;
    schedule_assert(hf_sale_get_stats(host->sale, &stats) == HF_OK);
    schedule_assert(host->entries[HF_FEED_EXPIRE] == stats.expiries);
    uint64_t pending = host->entries[HF_FEED_EXPIRE] - host->entries[HF_FEED_NOTICE_GONE];
    for (hf_hold notice; hf_sale_take_expired(host->sale, &notice, NULL, 0) == HF_OK; pending--) {
        const replica_hold *h = replica_find(host, notice.id);
        schedule_assert(h && h->has_notice);
    }
    schedule_assert(pending == 0);
}

static hf_status hold_seat(hf_sale *sale, uint32_t seat)
{
    const hf_line line = {HF_LINE_SEAT, seat, 1, race->rules ? 5 : 0, 0};
    const hf_request request = {.buyer = 10 + seat, .ttl_ms = 1, .lines = &line, .line_count = 1};
    return hf_sale_hold(sale, &request, &(hf_hold){0}, NULL);
}

static void make_room(void)
{
    if (!race->stops)
        schedule_assert(hf_group_read(options.group, &(hf_batch){0}) != HF_NO_MEMORY);
}

static void check_that_every_record_comes_back(hf_sale *sale)
{
    uint64_t cursor = 0;
    for (hf_hold_id id; hf_sale_next_hold(sale, &cursor, &id) == HF_OK;)
        if (hf_sale_release(sale, id, HF_ANY_REVISION) == HF_ALREADY_SOLD)
            schedule_assert(hf_sale_cancel(sale, id, HF_ANY_REVISION) == HF_OK);
    make_room();
    schedule_assert(hf_sale_set_limit(sale, HF_SCOPE_SALE, 0, HF_NO_LIMIT) == HF_OK);
    for (uint32_t seat = 0; seat < options.max_holds; seat++) {
        make_room();
        schedule_assert(hf_sale_unblock(sale, seat) == HF_OK && hold_seat(sale, seat) == HF_OK);
    }
}

/* Whether a frozen call may have made its step, and not yet set the limits or ages that follow. */
static bool a_step_is_frozen(void)
{
    bool found = false;
    for (uint64_t left = past.begun & ~past.returned; left; left &= left - 1) {
        const verb v = past.events[__builtin_ctzll(left)].call.verb;
        found |= v == CONSUME || v == MOVE;
    }
    return found;
}

/* A look at a hold acts on what a frozen thread has decided for it, so that comes before the read.
 */
static void check_last_read(unsigned living)
{
    for (unsigned s = 0; s < living; s++) {
        (void)hf_sale_sweep(sales[s], SIZE_MAX);
        hf_hold_id id;
        for (uint64_t cursor = 0;
             sale_count > 1 && hf_sale_next_hold(sales[s], &cursor, &id) == HF_OK;) {
        }
    }
    read_batch();
    judge_each_batch();
    for (unsigned s = 0; s < living; s++) {
        hosts[s].sale_lags = a_step_is_frozen();
        demand(replica_matches_sale(&hosts[s], sales[s]), "the feed and the sale differ");
        demand(replica_matches_walk(&hosts[s], options.group), "the feed and its walk differ");
    }
    schedule_assert(hf_group_read(options.group, &(hf_batch){0}) == HF_NOT_FOUND);
}

static void check(void *context)
{
    (void)context;
    /* A frozen reader has the group's lock. It is enough that the callers have ended. */
    if (schedule_is_frozen(cast.callers))
        return;
    const unsigned living = sale_count - race->destroys;
    if (!race->stops)
        check_last_read(living);
    if (past.begun != past.returned) {
        schedule_assert(hold_seat(sales[0], SCRIPT_SEATS - 1) != HF_BEHIND);
        return;
    }
    schedule_assert(last_sale_is_freed == race->destroys);
    for (unsigned s = 0; s < living; s++) {
        schedule_assert(hf_sale_audit(sales[s], NULL) == HF_OK);
        if (!race->stops)
            check_notices(&hosts[s]);
    }
    for (unsigned s = 0; s < living && race->room != ROOMY; s++)
        check_that_every_record_comes_back(sales[s]);
}

static void teardown(void *context)
{
    (void)context;
    for (unsigned s = 0; s < FEED_SALES; s++)
        replica_close(&hosts[s]);
}

static bool read_call(const char **text, unsigned index)
{
    if (!*text)
        return false;
    *text += strspn(*text, "; ");
    const bool is_bundle = !strncmp(*text, "all ", 4), names_a_sale = **text == '@';
    cast.sale[index] = names_a_sale ? (unsigned)((*text)[1] - '0') : 0;
    *text += is_bundle ? 4 : names_a_sale ? 3 : 0;
    if (!script_read(text, &past.events[index].call, &cast.names[index]))
        return false;
    cast.bundles |= (uint64_t)is_bundle << index;
    cast.in_sale[cast.sale[index]] |= UINT64_C(1) << index;
    return true;
}

static void read_scripts(void)
{
    unsigned used = 0;
    memset(&cast, 0, sizeof cast);
    for (unsigned turn = 0; turn <= BEFORE; turn++) {
        const unsigned t = (turn + BEFORE) % (BEFORE + 1);
        const char *text = t == BEFORE ? race->before : race->callers[t];
        cast.callers += t != BEFORE && text;
        cast.first[t] = used;
        while (read_call(&text, used))
            used++;
        cast.end[t] = used;
    }
}

static void open_venue(void)
{
    hall_open(&venue);
    hall_add_area(&venue, (hall_area){0});
    for (int pool = 0; pool < 2; pool++)
        hall_add_area(&venue, (hall_area){.category = 1, .units = UNITS, .pooled = true});
    hall_add_row(&venue, SEATED_AREA, SCRIPT_SEATS, NULL);
}

bool feed_race_passes(const feed_race *wanted, feed_search search)
{
    race = wanted;
    if (!venue.venue)
        open_venue();
    options = (hf_sale_options){
        .venue = venue.venue,
        .capacity = race->capacity,
        .quota_limits = quota_limits,
        .quota_count = 2,
        .tariffs = tariffs,
        .tariff_count = race->rules ? 6 : 4,
        .buyer_limit = race->buyer_limit,
        .max_holds = race->max_holds ? race->max_holds : 4,
        .max_lines = CALL_LINES,
        .max_attempts = 2,
        .max_expired = race->max_expired ? race->max_expired : 4,
        .allocator = schedule_allocator(),
        .seed = 1,
        .max_waiting_lists = race->rules ? 2 : 0,
    };
    sale_count = race->sales ? race->sales : 1;
    past.hall = &venue;
    past.options = &options;
    read_scripts();
    char name[200];
    (void)snprintf(name, sizeof name, "%s%s%s%s", race->name, search.freeze ? ", frozen" : "",
                   search.unnumbered ? ", with no numbers" : "",
                   search.stale_reads ? ", on weak memory" : "");
    return schedule_explore(&(schedule_case){
        .name = name,
        .setup = setup,
        .run = run,
        .check = check,
        .teardown = teardown,
        .threads = cast.callers + 1,
        .preemptions = search.preemptions,
        .stale_reads = search.stale_reads,
        .random_runs = search.random_runs,
        .only_random = search.only_random,
        .freeze = search.freeze,
        .overflow = search.unnumbered,
    });
}
