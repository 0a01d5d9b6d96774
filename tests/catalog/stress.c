/* The catalog under threads and across fork. A wait that should not happen ends in the alarm. */
#include "sales.h"
#include "support/random.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NAMES = 3,
    READERS = 3,
    WRITERS = 2,
    CHANGES = 60,
    PATIENCE_S = 120
};

/* liburcu is not instrumented, so its own use of locks and memory would be misjudged. */
const char *__tsan_default_suppressions(void)
{
    return "called_from_lib:liburcu-bp.so\n";
}

typedef struct event {
    char name[8];
    int uses[READERS]; /* plain, so that ThreadSanitizer checks the ordering */
} event;

static const char *const names[NAMES] = {"opera", "derby", "gig"};
static hf_catalog *catalog;
static uint64_t seed;
static _Atomic int published, destroyed, retired, uses_made, uses_seen;
static _Atomic bool stop;

static void destroy_event(void *host)
{
    event *e = host;
    for (int i = 0; i < READERS; i++)
        uses_seen += e->uses[i];
    memset(e, 0, sizeof *e);
    free(e);
    destroyed++;
}

static void try_to_publish(const char *name)
{
    event *e = calloc(1, sizeof *e);
    CHECK(e);
    (void)snprintf(e->name, sizeof e->name, "%s", name);
    const hf_listing listing = {name, new_sale(), e, destroy_event};
    const hf_status status = hf_catalog_publish(catalog, &listing, NULL);
    published += status == HF_OK;
    if (status != HF_OK) {
        CHECK(status == HF_TAKEN);
        hf_sale_destroy(listing.sale);
        free(e);
    }
}

static bool use(void *reader, const hf_listing *listing)
{
    event *e = listing->host;
    CHECK(sells_and_refunds(listing->sale));
    CHECK(strcmp(e->name, listing->name) == 0);
    e->uses[(intptr_t)reader]++;
    atomic_fetch_add_explicit(&uses_made, 1, memory_order_relaxed);
    return true;
}

static void *read_on(void *reader)
{
    uint64_t random = seed + (uintptr_t)reader;
    while (!stop) {
        const hf_listing *listing = NULL;
        const bool keeps = random_below(&random, 4) == 0;
        hf_catalog_enter(catalog);
        if (hf_catalog_find(catalog, names[random_below(&random, NAMES)], &listing) == HF_OK)
            use(reader, listing);
        hf_catalog_keep(keeps ? listing : NULL);
        hf_catalog_leave(catalog);
        CHECK(hf_catalog_list(catalog, use, reader) == HF_OK);
        usleep(20);
        if (keeps && listing) {
            use(reader, listing);
            hf_catalog_drop(listing);
        }
    }
    return NULL;
}

static void *open_and_retire(void *writer)
{
    uint64_t random = ~seed + (uintptr_t)writer;
    for (int i = 0; i < CHANGES; i++) {
        try_to_publish(names[random_below(&random, NAMES)]);
        usleep(300);
        retired += hf_catalog_retire(catalog, names[random_below(&random, NAMES)]) == HF_OK;
    }
    return NULL;
}

static pthread_t start(void *(*work)(void *), intptr_t number)
{
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, work, (void *)number));
    return thread;
}

static void sales_come_and_go_while_others_sell(void)
{
    pthread_t threads[WRITERS + READERS];
    for (int i = 0; i < WRITERS + READERS; i++)
        threads[i] = i < WRITERS ? start(open_and_retire, i) : start(read_on, i - WRITERS);
    for (int i = 0; i < WRITERS + READERS; i++) {
        stop = i >= WRITERS;
        CHECK(!pthread_join(threads[i], NULL));
    }
    CHECK(retired && destroyed == retired);
    for (int i = 0; i < NAMES; i++)
        (void)hf_catalog_retire(catalog, names[i]);
    CHECK(destroyed == published && uses_seen == uses_made && !blocks_in_use);
}

static sem_t is_inside, may_leave;

static void *linger(void *reader)
{
    const hf_listing *listing;
    hf_catalog_enter(catalog);
    CHECK(hf_catalog_find(catalog, "gig", &listing) == HF_OK);
    CHECK(!sem_post(&is_inside) && !sem_wait(&may_leave));
    use(reader, listing);
    hf_catalog_leave(catalog);
    return NULL;
}

static pthread_t start_lingering(void)
{
    try_to_publish("gig");
    destroyed = 0;
    const pthread_t reader = start(linger, 0);
    CHECK(!sem_wait(&is_inside));
    return reader;
}

static void *retire_gig(void *unused)
{
    CHECK(hf_catalog_retire(catalog, "gig") == HF_OK);
    return unused;
}

static void *come_and_sell(void *reader)
{
    try_to_publish("opera");
    CHECK(hf_catalog_list(catalog, use, reader) == HF_OK);
    return NULL;
}

static void a_frozen_reader_delays_only_the_freeing(void)
{
    const pthread_t reader = start_lingering(), retirer = start(retire_gig, 0);
    for (hf_status status = HF_OK; status == HF_OK; usleep(20000)) {
        const hf_listing *listing;
        hf_catalog_enter(catalog);
        status = hf_catalog_find(catalog, "gig", &listing);
        hf_catalog_leave(catalog);
    }
    const int before = uses_made;
    CHECK(!pthread_join(start(come_and_sell, 1), NULL));
    CHECK(uses_made == before + 1 && !destroyed);
    CHECK(!sem_post(&may_leave) && !pthread_join(reader, NULL) && !pthread_join(retirer, NULL));
    CHECK(destroyed == 1);
}

static void a_child_does_not_wait_for_its_parents_readers(void)
{
    CHECK(!pthread_atfork(hf_catalog_before_fork, hf_catalog_after_fork_in_parent,
                          hf_catalog_after_fork_in_child));
    const pthread_t reader = start_lingering();
    const pid_t child = fork();
    CHECK(child >= 0);
    if (!child) {
        /* liburcu blocks signals while it waits, so an alarm would not end a child that hangs. */
        CHECK(!prctl(PR_SET_PDEATHSIG, SIGKILL));
        come_and_sell((void *)1);
        retire_gig(NULL);
        try_to_publish("gig");
        retire_gig(NULL);
        _exit(destroyed != 2);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0 && !destroyed);
    CHECK(!sem_post(&may_leave) && !pthread_join(reader, NULL));
    retire_gig(NULL);
    CHECK(destroyed == 1);
}

int main(void)
{
    alarm(PATIENCE_S);
    seed = test_seed("catalog_stress");
    CHECK(!sem_init(&is_inside, 0, 0) && !sem_init(&may_leave, 0, 0));
    CHECK(hf_catalog_create(0, &catalog) == HF_OK);
    sales_come_and_go_while_others_sell();
    a_frozen_reader_delays_only_the_freeing();
    a_child_does_not_wait_for_its_parents_readers();
    hf_catalog_destroy(catalog);
    CHECK(!blocks_in_use);
    return 0;
}
