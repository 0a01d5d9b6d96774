#include "driver/workload.h"

#include <string.h>

extern const suite table_suite, entry_suite, sale_suite, seating_suite, memory_suite, room_suite;

const suite *suite_at(size_t index)
{
    static const suite *const suites[] = {&table_suite,   &entry_suite,  &sale_suite,
                                          &seating_suite, &memory_suite, &room_suite};
    return index < COUNT_OF(suites) ? suites[index] : NULL;
}

bool workload_suits(const suite *group, const workload *load, const variant *v)
{
    return v->family == group->family && !(load->needs & ~v->features) &&
           (!v->only_in || strcmp(v->only_in, load->name) == 0);
}
