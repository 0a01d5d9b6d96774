/* How many of the parties that fit in a venue get seats, with HF_PACK and without. */
#include "common/random.h"
#include "sale/client.h"

#include <stdlib.h>

typedef struct queue {
    uint8_t *sizes;
    uint32_t parties;
} queue;

/* How many parties of `size` fit side by side in the rows that best available offers. */
static uint32_t count_fitting(const hf_venue *venue, uint32_t size)
{
    uint32_t parties = 0;
    hf_row row;
    for (uint32_t r = 0; hf_venue_get_row(venue, r, &row, NULL) == HF_OK; r++) {
        hf_area area = {0};
        hf_venue_get_area(venue, row.area, &area, NULL);
        for (uint32_t i = 0, run = 0; i < row.seat_count && !area.on_request; i++) {
            run = row.places && row.places[i].aisle_before ? 1 : run + 1;
            parties += run % size == 0;
        }
    }
    return parties;
}

/* With a size of 0, mixed parties join until the next would outnumber the seats. They may not all
 * fit in the rows, so their number is an upper bound. */
static queue line_up(const hf_venue *venue, uint32_t size, uint64_t random)
{
    uint32_t seats = size ? size * count_fitting(venue, size) : count_fitting(venue, 1);
    queue q = {.sizes = bench_allocate((size_t)seats + 1, sizeof *q.sizes)};
    for (;;) {
        const uint32_t next = size ? size : mixed_parties[random_below(&random, MIXED_PARTIES)];
        if (next > seats)
            return q;
        seats -= next;
        q.sizes[q.parties++] = (uint8_t)next;
    }
}

static double percent_seated(const hf_venue *venue, queue q, uint32_t flags)
{
    hf_sale *sale = sale_create(&(hf_sale_options){.venue = venue});
    uint32_t seated = 0;
    for (uint32_t i = 0; i < q.parties && !bench_has_failed(); i++) {
        const hf_line line = {
            .kind = HF_LINE_BEST, .id = HF_ANY_AREA, .units = q.sizes[i], .flags = flags};
        hf_hold hold;
        const hf_status status =
            hf_sale_buy(sale, &(hf_request){.lines = &line, .line_count = 1}, &hold, NULL);
        if (status != HF_NO_RUN && status != HF_SOLD_OUT && bench_expect_ok(status, "hf_sale_buy"))
            seated++;
    }
    sale_audit(sale);
    hf_sale_destroy(sale);
    return q.parties ? 100.0 * seated / q.parties : 100;
}

static void measure(trial *t)
{
    const hf_venue *venue = venue_chosen()->venue;
    const queue q = line_up(venue, *(const uint32_t *)t->workload->shape, t->seed);
    trial_add_figure(t, "parties", q.parties);
    trial_add_figure(t, "packed_percent", percent_seated(venue, q, HF_PACK));
    trial_add_figure(t, "plain_percent", percent_seated(venue, q, 0));
    free(q.sizes);
}

static const workload_hooks hooks = {.prepare = measure};

static const workload workloads[] = {
    {"pack-couples", "of the couples that fit in the venue, the share that gets seats", &hooks,
     NULL, &(const uint32_t){2}, FEATURE_NATIVE, .extra = true},
    {"pack-fours", "of the parties of four that fit in the venue, the share that gets seats",
     &hooks, NULL, &(const uint32_t){4}, FEATURE_NATIVE, .extra = true},
    {"pack-mix", "of parties of 1 to 8 that would fill the venue, the share that gets seats",
     &hooks, NULL, &(const uint32_t){0}, FEATURE_NATIVE, .extra = true},
};

const suite packing_suite = {"packing", FAMILY_SALE, workloads, COUNT_OF(workloads)};
