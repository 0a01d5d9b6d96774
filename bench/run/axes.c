#include "run/axes.h"

#include "driver/venues.h"

const axis_info axis_infos[AXIS_COUNT] = {
    [AXIS_SEATS] = {"seats",
                    "seats in play",
                    1,
                    STADIUM_SEATS,
                    true,
                    {6, {1, 10, 100, 1000, 10000, STADIUM_SEATS}}},
    [AXIS_SKEW] = {"skew", "skew (Zipf exponent)", 0, 4, false, {5, {0, 0.6, 0.99, 1.4, 2}}},
    [AXIS_HOST_NS] = {"host-ns",
                      "host's work after each call (ns)",
                      0,
                      1000000,
                      true,
                      {5, {0, 50, 200, 1000, 5000}}},
};

bool is_sweeping(const settings *s)
{
    bool sweeping = false;
    for (axis a = 0; a < AXIS_COUNT; a++)
        sweeping |= s->axes[a].count > 1;
    return sweeping;
}
