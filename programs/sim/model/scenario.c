#include "model/scenario.h"

uint32_t scenario_largest_party(const scenario *s)
{
    uint32_t size = MAX_PARTY;
    while (size > 1 && s->party_weights[size] == 0)
        size--;
    return size;
}
