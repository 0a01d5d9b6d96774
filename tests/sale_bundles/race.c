#include "sale_bundles/race.h"

#include "sale/hall.h"
#include "schedule/schedule.h"

#include <holdfast/group.h>

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    MAIN = RACE_THREADS,
    SEATS = 4,
    MAX_BUNDLES = 2,
    LONGEST_TTL_MS = 10000
};

static hall small_hall;
static hf_group *group;
static hf_sale *sales[BUNDLE_SALES]; /* NULL once destroyed */
static hf_hold_id named[SCRIPT_NAMES + 1][BUNDLE_SALES];
static bundle_event events[BUNDLE_EVENTS];
static uint64_t returned;

/* The scripted events, thread by thread, and then the main context's own. */
static struct {
    unsigned first[MAIN + 1], end[MAIN + 1];
    unsigned threads, scripted, used;
} cast;

typedef struct variant {
    const race *race;
    race_threads threads;
} variant;

#define FOR_EACH_SALE(s)                                                                           \
    for (unsigned(s) = 0; (s) < BUNDLE_SALES; (s)++)                                               \
        if (sales[s])

static void print_events(void)
{
    for (const bundle_event *e = events; e < events + cast.used; e++)
        for (unsigned i = 0; e->begun && i < e->sale_count; i++) {
            (void)fprintf(stderr, "%2d %c at %d..%d ms in %u: %s", (int)(e - events), e->thread,
                          (int)e->first_ms, (int)e->last_ms, e->sales[i],
                          e->destroys ? "destroy\n" : "");
            if (!e->destroys)
                operation_print(&e->call, e->returned ? &e->answers[i] : NULL);
        }
}

#define REQUIRE(condition) ((condition) ? (void)0 : (print_events(), schedule_assert(condition)))

static hf_status hold_bundle(bundle_event *e)
{
    const operation *c = &e->call;
    hf_part parts[BUNDLE_SALES];
    hf_hold out[BUNDLE_SALES] = {0};
    for (unsigned i = 0; i < e->sale_count; i++)
        parts[i] =
            (hf_part){sales[e->sales[i]], c->lines, c->line_count, e->answers[i].lines, CALL_LINES};
    const hf_bundle bundle = {c->buyer, c->key,        c->ttl_ms,
                              parts,    e->sale_count, e->same_seats ? HF_SAME_SEATS : 0};
    const hf_status status = hf_group_hold(group, &bundle, out, NULL);
    for (unsigned i = 0; i < e->sale_count; i++) {
        e->answers[i].status = status;
        e->answers[i].hold = out[i];
    }
    return status;
}

static const answer *perform(bundle_event *e)
{
    schedule_catch_up();
    e->after = schedule_observe(returned);
    e->first_ms = (int64_t)schedule_now_ms();
    e->begun = true;
    if (e->call.verb == WAIT && !e->destroys)
        schedule_advance(e->call.number);
    if (e->destroys) {
        hf_sale_destroy(sales[e->sales[0]]);
        sales[e->sales[0]] = NULL;
    } else if (e->sale_count > 1) {
        (void)hold_bundle(e);
    } else {
        operation_perform(sales[e->sales[0]], &e->call, e->answers);
    }
    e->last_ms = (int64_t)schedule_now_ms();
    e->returned = true;
    returned |= UINT64_C(1) << (e - events);
    schedule_publish();
    return e->answers;
}

static void run(void *context, unsigned thread)
{
    (void)context;
    for (bundle_event *e = events + cast.first[thread]; e < events + cast.end[thread]; e++) {
        operation *c = &e->call;
        if (thread != MAIN && e > events + cast.first[thread])
            schedule_yield();
        if (names_a_hold(c->verb) && !(c->id = schedule_observe(named[e->name][e->sales[0]])))
            continue;
        if (perform(e)->status == HF_OK && !names_a_hold(c->verb))
            for (unsigned i = 0; i < e->sale_count; i++)
                named[e->name][e->sales[i]] = e->answers[i].hold.id;
    }
}

/* A later use of the memory then goes astray, where the arena alone would hide it. */
static void spoil(void *context, void *memory, size_t size)
{
    (void)context;
    memset(memory, 0xdd, size);
}

static hf_status try_buying(unsigned sale, hf_line line)
{
    const hf_request request = {
        .buyer = 99, .flags = HF_IGNORE_BUYER_LIMIT, .lines = &line, .line_count = 1};
    hf_hold bought;
    const hf_status status = hf_sale_buy(sales[sale], &request, &bought, NULL);
    schedule_assert(status != HF_OK || hf_sale_cancel(sales[sale], bought.id, 1) == HF_OK);
    return status;
}

/* Only the sales that the scripts name are made. */
static unsigned sales_in_use(void)
{
    unsigned count = 2;
    for (const bundle_event *e = events; e < events + cast.scripted; e++)
        for (unsigned i = 0; i < e->sale_count; i++)
            count = e->sales[i] >= count ? e->sales[i] + 1 : count;
    return count;
}

static void setup(void *context)
{
    const variant *how = context;
    hf_allocator allocator = schedule_allocator();
    allocator.release = spoil;
    const hf_group_options shared = {
        .clock = schedule_clock(), .allocator = allocator, .max_bundles = MAX_BUNDLES};
    schedule_assert(hf_group_create(&shared, &group, NULL) == HF_OK);
    memset(sales, 0, sizeof sales);
    for (unsigned s = 0; s < sales_in_use(); s++) {
        const hf_sale_options options = {
            .venue = small_hall.venue,
            .buyer_limit = how->race->buyer_limit,
            .max_lifetime_ms = s == 1 ? how->race->max_lifetime_ms : 0,
            .max_holds = how->race->max_holds ? how->race->max_holds : 8,
            .max_lines = CALL_LINES,
            .max_attempts = 4,
            .max_expired = 8,
            .allocator = allocator,
            .group = group,
        };
        schedule_assert(hf_sale_create(&options, &sales[s], NULL) == HF_OK);
        for (unsigned t = 0; how->threads == WARM_THREADS && t < cast.threads; t++) {
            schedule_act_as(t);
            schedule_assert(try_buying(s, (hf_line){HF_LINE_SEAT, 0, 1}) == HF_OK);
        }
        schedule_act_as(SCHEDULE_MAIN);
    }
    memset(named, 0, sizeof named);
    returned = 0;
    cast.used = cast.scripted;
    for (bundle_event *e = events; e < events + cast.scripted; e++)
        e->begun = e->returned = false;
    run(context, MAIN);
}

/* ---- at rest ---- */

static const answer *ask(unsigned sale, unsigned name, operation c)
{
    schedule_assert(cast.used < BUNDLE_EVENTS);
    bundle_event *e = &events[cast.used++];
    c.room = CALL_LINES;
    c.revision = HF_ANY_REVISION;
    *e = (bundle_event){.call = c, .name = name, .sale_count = 1, .sales = {sale}, .thread = '-'};
    return perform(e);
}

static bool was_cancelled(unsigned name, unsigned sale)
{
    for (const bundle_event *e = events; e < events + cast.scripted; e++)
        if (e->begun && e->call.verb == CANCEL && e->name == name && e->sales[0] == sale)
            return true;
    return false;
}

/* The request of that name that was granted, or else one that may have been; or NULL. */
static const bundle_event *request_of(unsigned name)
{
    const bundle_event *found = NULL;
    for (const bundle_event *e = events; e < events + cast.scripted; e++)
        if (e->begun && e->name == name && is_request(e->call.verb) &&
            (e->returned ? e->answers->status == HF_OK : !found))
            found = e;
    return found;
}

static const answer *find_part(unsigned name, unsigned sale)
{
    uint64_t cursor = 0;
    hf_hold_id id = named[name][sale], another;
    if (hf_sale_next_hold_of(sales[sale], name + 1, &cursor, &id) == HF_OK)
        REQUIRE(hf_sale_next_hold_of(sales[sale], name + 1, &cursor, &another) == HF_NOT_FOUND);
    const answer *a = id ? ask(sale, name, (operation){.verb = INSPECT, .id = id}) : NULL;
    return a && a->status == HF_OK ? a : NULL;
}

/* What has been found at rest, in each sale. */
typedef struct stock {
    unsigned seats, sold_seats; /* a bit for each */
    uint32_t units, sold_units;
} stock;

static void add_to(stock *found, const answer *part)
{
    const bool sold = part->hold.state == HF_HOLD_SOLD;
    for (const hf_line *line = part->lines; line < part->lines + part->hold.line_count; line++) {
        const unsigned seat = line->kind == HF_LINE_SEAT ? 1U << line->id : 0;
        REQUIRE(!(found->seats & seat));
        found->seats |= seat;
        found->sold_seats |= sold ? seat : 0;
        found->units += seat ? 0 : line->units;
        found->sold_units += sold && !seat ? line->units : 0;
    }
    REQUIRE(found->units <= small_hall.areas[FIRST_POOL].units);
}

static void require_all_parts_or_none(unsigned name, stock *found)
{
    const bundle_event *request = request_of(name);
    const answer *first = NULL;
    unsigned wanted = 0, present = 0;
    for (unsigned i = 0; request && i < request->sale_count; i++)
        wanted |= sales[request->sales[i]] ? 1U << request->sales[i] : 0;
    FOR_EACH_SALE(s)
    {
        const answer *part = find_part(name, s);
        uint32_t count;
        if (!part) {
            wanted &= ~((unsigned)was_cancelled(name, s) << s);
            continue;
        }
        first = first ? first : part;
        present |= 1U << s;
        REQUIRE(request && part->hold.state == first->hold.state &&
                part->hold.ms_left == first->hold.ms_left);
        const bool bound = part->hold.state == HF_HOLD_HELD && request->sale_count > 1;
        REQUIRE(hf_sale_get_bundle(sales[s], part->hold.id, NULL, 0, &count) ==
                (bound ? HF_OK : HF_NOT_FOUND));
        REQUIRE(!bound || count == request->sale_count);
        add_to(&found[s], part);
    }
    REQUIRE(!present || present == wanted);
}

static void require_free_seats(const stock *found, bool lapsed)
{
    uint8_t states[SEATS];
    FOR_EACH_SALE(s)
    {
        const unsigned taken = lapsed ? found[s].sold_seats : found[s].seats;
        schedule_assert(hf_sale_seat_states(sales[s], 0, SEATS, states) == HF_OK);
        for (uint32_t seat = 0; seat < SEATS; seat++) {
            REQUIRE(hf_sale_block(sales[s], seat) == (taken >> seat & 1 ? HF_TAKEN : HF_OK));
            REQUIRE((states[seat] == HF_SEAT_SOLD) == (found[s].sold_seats >> seat & 1));
            schedule_assert(hf_sale_unblock(sales[s], seat) == HF_OK);
        }
    }
}

static bool was_ended_by_a_call(unsigned name)
{
    for (const bundle_event *e = events; e < events + cast.used; e++)
        if (e->begun && (e->destroys ||
                         (e->name == name && (e->call.verb == CONFIRM || e->call.verb == RELEASE) &&
                          (!e->returned || e->answers->status == HF_OK))))
            return true;
    return false;
}

/* A frozen thread may keep back the notices of one bundle. */
static void require_a_notice_for_each_part(bool frozen)
{
    unsigned noticed[SCRIPT_NAMES] = {0}, short_of_some = 0;
    FOR_EACH_SALE(s)
    {
        for (hf_hold notice; hf_sale_take_expired(sales[s], &notice, NULL, 0) == HF_OK;) {
            REQUIRE(notice.buyer - 1 < SCRIPT_NAMES && !(noticed[notice.buyer - 1] >> s & 1));
            noticed[notice.buyer - 1] |= 1U << s;
        }
    }
    for (unsigned name = 0; name < SCRIPT_NAMES; name++) {
        const bundle_event *request = request_of(name);
        unsigned parts = 0;
        for (unsigned i = 0; request && request->call.verb == HOLD && i < request->sale_count; i++)
            parts |= sales[request->sales[i]] ? 1U << request->sales[i] : 0;
        const bool may_have_none = !request || !request->returned || was_ended_by_a_call(name);
        REQUIRE(!(noticed[name] & ~parts));
        short_of_some += noticed[name] != parts && (noticed[name] || !may_have_none);
    }
    REQUIRE(short_of_some <= frozen);
}

static void require_sound_sales(const stock *found, bool lapsed)
{
    hf_error error;
    hf_count count;
    FOR_EACH_SALE(s)
    {
        if (hf_sale_audit(sales[s], &error) != HF_OK) {
            print_events();
            schedule_fail("audit of sale %u: %s", s, error.message);
        }
        schedule_assert(hf_sale_count(sales[s], HF_SCOPE_AREA, FIRST_POOL, &count) == HF_OK);
        REQUIRE(count.sold == found[s].sold_units);
        REQUIRE(count.held == (lapsed ? 0 : found[s].units - found[s].sold_units));
    }
}

/* No bundle is held by now, so the group must have room for as many as ever. */
static void require_room_for_bundles(uint32_t count)
{
    bundle_event e = {
        .call = {.ttl_ms = 1, .line_count = 1, .lines = {{HF_LINE_POOL, SECOND_POOL, 1}}},
        .sale_count = 2,
        .sales = {0, 1}};
    for (e.call.buyer = 90; e.call.buyer < 90 + count; e.call.buyer++)
        REQUIRE(hold_bundle(&e) == HF_OK);
}

static void check(void *context)
{
    const variant *how = context;
    stock found[BUNDLE_SALES] = {0};
    bool frozen = false;
    for (bundle_event *e = events; e < events + cast.scripted; e++)
        if (e->begun && !e->returned) {
            frozen = true;
            e->last_ms = (int64_t)schedule_now_ms();
        }
    if (frozen)
        ask(0, NO_NAME, (operation){.verb = WAIT, .number = HF_STALL_MS});
    for (unsigned name = 0; name < SCRIPT_NAMES; name++)
        require_all_parts_or_none(name, found);
    require_free_seats(found, false);
    if (!frozen)
        require_sound_sales(found, false);
    const char *wrong = bundle_verdict(events, cast.used, how->race->max_lifetime_ms);
    if (wrong || schedule_is_replaying())
        print_events();
    if (wrong)
        schedule_fail("%s", wrong);
    schedule_advance(LONGEST_TTL_MS);
    require_a_notice_for_each_part(frozen);
    require_free_seats(found, true);
    if (!frozen)
        require_sound_sales(found, true);
    if (sales[1] && !how->race->max_holds)
        require_room_for_bundles(MAX_BUNDLES - frozen);
}

static bool read_event(const char **text, bundle_event *e)
{
    script_names names = {.hold = NO_NAME};
    *e = (bundle_event){.call.verb = WAIT};
    if (!*text)
        return false;
    for (*text += strspn(*text, "; "); isdigit(**text); ++*text)
        e->sales[e->sale_count++] = (unsigned)(**text - '0');
    e->same_seats = **text == '=';
    *text += e->sale_count != 0;
    e->sale_count += !e->sale_count;
    e->destroys = !strncmp(*text, "destroy", 7);
    *text += e->destroys ? 7 : 0;
    const bool read = e->destroys || script_read(text, &e->call, &names);
    e->name = names.hold;
    e->call.buyer = names.hold + 1;
    return read;
}

bool bundle_race_passes(const race *r, race_search search)
{
    char name[200];
    if (!small_hall.venue) {
        hall_open(&small_hall);
        hall_add_area(&small_hall, (hall_area){0});
        hall_add_area(&small_hall, (hall_area){.category = 1, .units = 2, .pooled = true});
        hall_add_area(&small_hall, (hall_area){.category = 2, .units = 8, .pooled = true});
        hall_add_row(&small_hall, SEATED_AREA, SEATS, NULL);
    }
    cast.threads = cast.scripted = 0;
    for (unsigned turn = 0; turn <= MAIN; turn++) {
        const unsigned t = (turn + MAIN) % (MAIN + 1);
        const char *text = t == MAIN ? r->before : r->threads[t];
        cast.threads += t != MAIN && text;
        cast.first[t] = cast.scripted;
        while (read_event(&text, &events[cast.scripted]))
            events[cast.scripted++].thread = (char)(t == MAIN ? '-' : 'a' + t);
        cast.end[t] = cast.scripted;
    }
    (void)snprintf(name, sizeof name, "%s%s%s%s", r->name, search.freeze ? ", frozen" : "",
                   search.threads == OVERFLOW_THREADS ? ", on the overflow state" : "",
                   search.stale_reads ? ", on weak memory" : "");
    return schedule_explore(&(schedule_case){
        .name = name,
        .context = &(variant){r, search.threads},
        .setup = setup,
        .run = run,
        .check = check,
        .threads = cast.threads,
        .preemptions = search.preemptions,
        .stale_reads = search.stale_reads,
        .random_runs = search.random_runs,
        .only_random = search.only_random,
        .freeze = search.freeze,
        .overflow = search.threads == OVERFLOW_THREADS,
    });
}
