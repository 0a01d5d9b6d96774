/* A host that makes many pthread keys before it loads the library keeps the fast path, through many
 * more short-lived threads than there are private thread states. */
#include "support/check.h"

#include <holdfast/holdfast.h>

#include <dlfcn.h>
#include <pthread.h>

enum {
    KEYS = 40,
    WAVES = 100,
    THREADS_A_WAVE = 4,
};

static void *library;
static hf_sale *sale;

static void *find(const char *name)
{
    void *symbol = dlsym(library, name);
    CHECK(symbol);
    return symbol;
}

#define LOADED(function) ((__typeof__(&(function)))find(#function))

static hf_sale_stats read_stats(void)
{
    hf_sale_stats stats;
    CHECK(LOADED(hf_sale_get_stats)(sale, &stats) == HF_OK);
    return stats;
}

static void *hold_and_release(void *unused)
{
    (void)read_stats(); /* a thread's first call gives it its state */
    const hf_line line = {HF_LINE_POOL, 0, 1};
    const hf_request request = {.ttl_ms = 1000, .lines = &line, .line_count = 1};
    hf_hold hold;
    CHECK(LOADED(hf_sale_hold)(sale, &request, &hold, NULL) == HF_OK);
    CHECK(LOADED(hf_sale_release)(sale, hold.id, hold.revision) == HF_OK);
    return unused;
}

/* Small stacks, so that the C library keeps all of a wave's for the next. */
static void run_wave(void)
{
    pthread_t threads[THREADS_A_WAVE];
    pthread_attr_t attributes;
    CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, 2 << 20));
    for (int i = 0; i < THREADS_A_WAVE; i++)
        CHECK(!pthread_create(&threads[i], &attributes, hold_and_release, NULL));
    for (int i = 0; i < THREADS_A_WAVE; i++)
        CHECK(!pthread_join(threads[i], NULL));
    CHECK(!pthread_attr_destroy(&attributes));
}

int main(void)
{
    pthread_key_t keys[KEYS];
    for (int i = 0; i < KEYS; i++)
        CHECK(!pthread_key_create(&keys[i], NULL));
    CHECK(!dlopen(LIBRARY_PATH, RTLD_NOW | RTLD_NOLOAD));
    library = dlopen(LIBRARY_PATH, RTLD_NOW);
    CHECK(library);

    static hf_tick tick;
    hf_venue *venue;
    const hf_area pool = {.section = "Lawn", .pooled = true, .units = THREADS_A_WAVE};
    CHECK(LOADED(hf_venue_create)(&venue) == HF_OK);
    CHECK(LOADED(hf_venue_add_area)(venue, &pool, NULL) == HF_OK);
    const hf_sale_options options = {.venue = venue, .clock = LOADED(hf_clock_tick)(&tick)};
    CHECK(LOADED(hf_sale_create)(&options, &sale, NULL) == HF_OK);
    for (int i = 0; i < WAVES; i++)
        run_wave();

    const hf_sale_stats stats = read_stats();
    CHECK(stats.grants == (uint64_t)WAVES * THREADS_A_WAVE);
    /* Only a lost race may lead to the general path. */
    CHECK(stats.general_path_calls <= stats.retries);
    CHECK(LOADED(hf_sale_audit)(sale, NULL) == HF_OK);
    LOADED(hf_sale_destroy)(sale);
    LOADED(hf_venue_destroy)(venue);
    return 0;
}
