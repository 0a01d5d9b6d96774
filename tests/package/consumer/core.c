#include <holdfast/holdfast.h>

int main(void)
{
    hf_table *table = NULL;
    if (hf_table_create(&(hf_table_options){.seats = 1}, &table, NULL) != HF_OK)
        return 1;
    const hf_status first = hf_table_claim(table, 0, 1, UINT32_MAX);
    const hf_status second = hf_table_claim(table, 0, 2, UINT32_MAX);
    hf_table_destroy(table);
    return first == HF_OK && second == HF_TAKEN ? 0 : 1;
}
