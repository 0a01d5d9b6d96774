/* Several threads seal one venue at once, read it and drop their references. They must all get the
 * same layout, and it must be freed exactly once. */
#include "ledger.h"
#include "venue/layout.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

enum {
    THREADS = 4,
    ROUNDS = 100,
    SEATS = 2000
};

static hf_venue *venue;
static pthread_barrier_t together;

static void *seal_and_read(void *seen)
{
    hf_venue_info info;
    uint32_t seat = 0;
    pthread_barrier_wait(&together);
    hf_venue_get_info(venue, &info);
    const layout *sealed = hfi_venue_retain(venue);
    pthread_barrier_wait(&together);
    hf_venue_find_seat(venue, "A", NULL, "1", "7", &seat);
    *(uintptr_t *)seen =
        seat == 6 && sealed->segments[0].seats.end == SEATS ? (uintptr_t)sealed : 0;
    hf_venue_destroy(venue);
    return NULL;
}

static bool run_round(void)
{
    ledger book = {0};
    const hf_allocator allocator = ledger_allocator(&book);
    hf_venue_create_with(&allocator, &venue);
    hf_venue_add_area(venue, &(hf_area){"A"}, NULL);
    hf_venue_add_row(venue, &(hf_row){0, "1", SEATS}, NULL);
    pthread_t threads[THREADS];
    uintptr_t seen[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, seal_and_read, &seen[i]);
    pthread_barrier_wait(&together);
    pthread_barrier_wait(&together);
    hf_venue_destroy(venue);
    bool same = true;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        same &= seen[i] && seen[i] == seen[0];
    }
    return same && book.bytes == 0;
}

int main(void)
{
    pthread_barrier_init(&together, NULL, THREADS + 1);
    for (int round = 0; round < ROUNDS; round++) {
        if (!run_round()) {
            printf("round %d: the threads saw different layouts, or memory was lost\n", round);
            return 1;
        }
    }
    return 0;
}
