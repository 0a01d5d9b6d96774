/* Prints how long it takes to make many holds, and to save, load and restore them.
 *
 *     image_timing [HOLDS [ROUNDS [CART]]]
 *
 * Each figure is the thread's processor time in the quickest of the rounds, which are interleaved.
 * Making, loading and restoring each include creating the sale. */
#include "common/hall.h"
#include "common/integer.h"
#include "image/support.h"

#include <time.h>

typedef struct cart {
    const char *name;
    bool seats, keyed;
} cart;

static const cart carts[] = {{"pool", false, false},
                             {"keyed-pool", false, true},
                             {"seats", true, false},
                             {"keyed-seats", true, true}};

typedef struct row {
    hf_hold hold;
    hf_line lines[2];
} row;

typedef struct job {
    const cart *cart;
    uint32_t holds;
    hf_venue *venue;
    hf_sale *sale;
    hf_image image;
    row *rows;
} job;

static void build_venue(job *j)
{
    const hall_section seats = {.area = {"Stand"}, .seats = 2 * j->holds, .row_seats = 50};
    const hall_section pool = {.area = {"Field", NULL, true, j->holds}};
    CHECK(hall_build(j->cart->seats ? &seats : &pool, 1, &j->venue) == HF_OK);
    /* The first sale seals it. */
    CHECK(hf_sale_create(&(hf_sale_options){.venue = j->venue, .max_holds = 1}, &j->sale, NULL) ==
          HF_OK);
}

static void create_sale(job *j)
{
    CHECK(hf_sale_create(&(hf_sale_options){.venue = j->venue, .max_holds = j->holds}, &j->sale,
                         NULL) == HF_OK);
}

static void make_holds(job *j)
{
    create_sale(j);
    hf_line lines[2] = {SEAT(0), SEAT(1)};
    hf_request request = {.ttl_ms = 60 * TTL, .lines = lines, .line_count = j->cart->seats ? 2 : 1};
    lines[0].kind = j->cart->seats ? HF_LINE_SEAT : HF_LINE_POOL;
    hf_hold hold;
    for (uint32_t i = 0; i < j->holds; i++) {
        lines[0].id = j->cart->seats ? 2 * i : 0;
        lines[1].id = 2 * i + 1;
        request.buyer = i + 1;
        request.key = j->cart->keyed;
        CHECK(hf_sale_hold(j->sale, &request, &hold, NULL) == HF_OK);
    }
}

static void save_image(job *j)
{
    j->image = save(j->sale);
}

static void load_on_the_venue(job *j)
{
    CHECK(hf_sale_load(j->image.bytes, j->image.size, &(hf_load_options){.venue = j->venue},
                       &j->sale, NULL) == HF_OK);
}

static void load_with_its_venue(job *j)
{
    CHECK(hf_sale_load(j->image.bytes, j->image.size, NULL, &j->sale, NULL) == HF_OK);
}

static void restore_rows(job *j)
{
    create_sale(j);
    for (uint32_t i = 0; i < j->holds; i++)
        CHECK(hf_sale_restore(j->sale, &j->rows[i].hold, j->rows[i].lines, NULL) == HF_OK);
}

static void copy_rows(job *j)
{
    uint64_t cursor = 0;
    hf_hold_id id;
    for (row *r = j->rows; hf_sale_next_hold(j->sale, &cursor, &id) == HF_OK; r++)
        CHECK(hf_sale_inspect(j->sale, id, &r->hold, r->lines, 2) == HF_OK);
}

static double processor_ms(void)
{
    struct timespec now;
    CHECK(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) == 0);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static const struct {
    const char *name;
    void (*run)(job *j);
} steps[] = {{"venue", build_venue},
             {"make", make_holds},
             {"save", save_image},
             {"load", load_on_the_venue},
             {"load+venue", load_with_its_venue},
             {"restore", restore_rows}};

enum {
    STEPS = sizeof steps / sizeof *steps
};

static void run_round(job *j, double least_ms[STEPS])
{
    for (size_t i = 0; i < STEPS; i++) {
        const double start_ms = processor_ms();
        steps[i].run(j);
        const double ms = processor_ms() - start_ms;
        least_ms[i] = least_ms[i] > 0 && least_ms[i] < ms ? least_ms[i] : ms;
        if (steps[i].run == make_holds)
            copy_rows(j);
        else
            hf_sale_destroy(j->sale);
    }
    hf_image_free(&j->image);
    hf_venue_destroy(j->venue);
}

int main(int count, char **arguments)
{
    uint64_t holds = 1000000, rounds = 5;
    CHECK(count < 2 || integer_parse(arguments[1], 1, HF_VENUE_MAX_SEATS / 2, &holds));
    CHECK(count < 3 || integer_parse(arguments[2], 1, 100, &rounds));
    job j = {.holds = (uint32_t)holds, .rows = calloc(holds, sizeof(row))};
    CHECK(j.rows);
    for (j.cart = carts; j.cart < carts + sizeof carts / sizeof *carts; j.cart++) {
        if (count > 3 && strcmp(arguments[3], j.cart->name) != 0)
            continue;
        double least_ms[STEPS] = {0};
        for (uint64_t round = 0; round < rounds; round++)
            run_round(&j, least_ms);
        (void)printf("%-12s", j.cart->name);
        for (size_t i = 0; i < STEPS; i++)
            (void)printf("  %s %.0f ms", steps[i].name, least_ms[i]);
        (void)putchar('\n');
    }
    free(j.rows);
    return 0;
}
