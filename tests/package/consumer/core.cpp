#include <holdfast/holdfast.h>

#include <memory>
#include <string>

int main()
{
    hf_table_options options{};
    options.seats = 1;
    options.clock = hf_clock_precise();
    hf_table *made = nullptr;
    if (hf_table_create(&options, &made, nullptr) != HF_OK)
        return 1;
    const std::unique_ptr<hf_table, decltype(&hf_table_destroy)> table(made, hf_table_destroy);
    const hf_status first = hf_table_claim(table.get(), 0, 1, UINT32_MAX);
    const std::string second = hf_status_name(hf_table_claim(table.get(), 0, 2, UINT32_MAX));
    return first == HF_OK && second == "HF_TAKEN" ? 0 : 1;
}
