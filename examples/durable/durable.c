#include <holdfast/store.h>
#include <stdio.h>

int main(void)
{
    hf_store *store;
    hf_venue *bar = NULL;
    hf_sale *gig;
    hf_error error = {""};
    hf_status status = hf_store_open(&(hf_store_options){.path = "sales.db"}, &store, &error);
    if (status == HF_OK && hf_store_find_sale(store, "gig", &gig) != HF_OK) { /* the first run */
        hf_venue_create(&bar);
        hf_venue_add_area(bar, &(hf_area){.section = "Floor", .pooled = true, .units = 2}, NULL);
        status = hf_store_create_sale(store, "gig", &(hf_sale_options){.venue = bar}, &gig, &error);
        hf_venue_destroy(bar);
    }
    const hf_line ticket = {.kind = HF_LINE_POOL, .id = 0, .units = 1};
    hf_hold sold;
    if (status == HF_OK)
        status = hf_sale_buy(gig, &(hf_request){.lines = &ticket, .line_count = 1}, &sold, NULL);
    if (status == HF_OK)
        status = hf_store_sync(store, &error); /* from here on, it survives a power cut */
    printf("%s %s\n", status == HF_OK ? "sold" : hf_status_name(status), error.message);
    return hf_store_close(store, NULL) != HF_OK || status != HF_OK;
}
