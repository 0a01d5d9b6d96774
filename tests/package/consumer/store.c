#include <holdfast/store.h>

int main(void)
{
    hf_store *store;
    if (hf_store_open(&(hf_store_options){.path = "consumer.db"}, &store, NULL) != HF_OK)
        return 1;
    const hf_status status = hf_store_sync(store, NULL);
    return hf_store_close(store, NULL) == HF_OK && status == HF_OK ? 0 : 1;
}
