#include <holdfast/holdfast.h>
#include <pthread.h>
#include <stdio.h>

static const uint32_t seat_14c = 13 * 6 + 2; /* in 30 rows of 6 */
static hf_table *seats;

static void *buy(void *argument)
{
    const uint64_t buyer = *(const uint64_t *)argument;
    hf_status status = hf_table_claim(seats, seat_14c, buyer, 60000); /* hold for a minute */
    if (status == HF_OK) /* take the payment here, then: */
        status = hf_table_confirm(seats, seat_14c, buyer, NULL);
    printf("buyer %d: %s\n", (int)buyer, status == HF_OK ? "bought 14C" : hf_status_name(status));
    return NULL;
}

int main(void)
{
    uint64_t buyers[] = {1, 2};
    pthread_t rival;
    if (hf_table_create(&(hf_table_options){.seats = 30 * 6}, &seats, NULL) != HF_OK)
        return 1;
    if (pthread_create(&rival, NULL, buy, &buyers[0]) != 0)
        return 1;
    buy(&buyers[1]);
    pthread_join(rival, NULL);
    hf_table_destroy(seats);
    return 0;
}
