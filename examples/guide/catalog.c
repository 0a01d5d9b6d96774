/* Sales by name, as docs/catalog.md tells it. */
#include "theatre.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct prices {
    uint32_t adult_cents;
} prices;

static void open_event(hf_catalog *catalog, const char *name)
{
    prices *list = malloc(sizeof *list);
    EXPECT(list);
    list->adult_cents = 2500;
    hf_sale *sale = theatre_open(); /* restore its holds now, while nobody can find it */
    const hf_listing listing = {.name = name, .sale = sale, .host = list, .destroy_host = free};
    EXPECT(hf_catalog_publish(catalog, &listing, NULL) == HF_OK);
}

static hf_status hold_in(hf_catalog *catalog, const char *name, const hf_request *request,
                         hf_hold *hold)
{
    const hf_listing *event;
    hf_catalog_enter(catalog);
    hf_status status = hf_catalog_find(catalog, name, &event);
    if (status == HF_OK)
        status = hf_sale_hold(event->sale, request, hold, NULL);
    hf_catalog_leave(catalog);
    return status;
}

static void *commit_then_drop(void *kept)
{
    const hf_listing *event = kept;
    EXPECT(((const prices *)event->host)->adult_cents == 2500);
    EXPECT(count_of(event->sale, HF_SCOPE_SALE, 0).held == 1);
    hf_catalog_drop(event);
    return NULL;
}

static void retire_under_a_commit(hf_catalog *catalog)
{
    const hf_listing *event;
    hf_catalog_enter(catalog);
    EXPECT(hf_catalog_find(catalog, "matinee", &event) == HF_OK);
    hf_catalog_keep(event);
    hf_catalog_leave(catalog);

    EXPECT(hf_catalog_retire(catalog, "matinee") == HF_OK); /* the sale lives on */
    pthread_t committer;
    EXPECT(pthread_create(&committer, NULL, commit_then_drop, (void *)event) == 0);
    EXPECT(pthread_join(committer, NULL) == 0);
}

int main(void)
{
    EXPECT(pthread_atfork(hf_catalog_before_fork, hf_catalog_after_fork_in_parent,
                          hf_catalog_after_fork_in_child) == 0);
    hf_catalog *catalog;
    EXPECT(hf_catalog_create(0, &catalog) == HF_OK);
    open_event(catalog, "matinee");
    const hf_line line = seat(0);
    const hf_request request = {.buyer = 42, .ttl_ms = MINUTE, .lines = &line, .line_count = 1};
    hf_hold hold;
    EXPECT(hold_in(catalog, "matinee", &request, &hold) == HF_OK);
    retire_under_a_commit(catalog);
    EXPECT(hold_in(catalog, "matinee", &request, &hold) == HF_NOT_FOUND);
    hf_catalog_destroy(catalog);
    return 0;
}
