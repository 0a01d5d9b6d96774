#include "run/suites.h"

#include <math.h>
#include <string.h>

extern const suite table_suite, entry_suite, sale_suite, seating_suite, memory_suite, lobbies_suite,
    packing_suite, orders_suite, seasons_suite, room_suite;

const suite *suite_at(size_t index)
{
    static const suite *const suites[] = {
        &sale_suite,   &table_suite,   &entry_suite,  &seating_suite, &packing_suite,
        &orders_suite, &seasons_suite, &memory_suite, &lobbies_suite, &room_suite};
    return index < COUNT_OF(suites) ? suites[index] : NULL;
}

const workload *workload_named(const char *name)
{
    for (size_t i = 0; suite_at(i); i++)
        for (size_t k = 0; k < suite_at(i)->workload_count; k++)
            if (strcmp(suite_at(i)->workloads[k].name, name) == 0)
                return &suite_at(i)->workloads[k];
    return NULL;
}

point workload_own_point(const suite *group, const workload *load)
{
    const bool has_host =
        load->steps && (group->family == FAMILY_TABLE || group->family == FAMILY_SALE);
    point own = {{NAN, NAN, NAN}};
    if (load->seats_in_play) {
        own.at[AXIS_SEATS] = load->seats_in_play;
        own.at[AXIS_SKEW] = load->skew;
    }
    if (has_host)
        own.at[AXIS_HOST_NS] = load->host_ns;
    return own;
}

static bool can_run(const suite *group, const workload *load, const variant *v)
{
    return v->family == group->family && !(load->needs & ~v->features) &&
           (!v->only_in || strcmp(v->only_in, load->name) == 0);
}

bool workload_suits(const suite *group, const workload *load, const variant *v)
{
    for (size_t i = 0; variant_at(i); i++) {
        const variant *other = variant_at(i);
        if (strcmp(other->name, v->name) == 0 && can_run(group, load, other) &&
            __builtin_popcount(other->features) < __builtin_popcount(v->features))
            return false;
    }
    return can_run(group, load, v);
}
