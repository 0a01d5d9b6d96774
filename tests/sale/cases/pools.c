/* Races on the index of pools and with hf_sale_clear_pool, in the notation of script.h. */
#include "sale/cases.h"

#include <stddef.h>

const race pool_races[] = {
    /* A search narrows the leaf of each pool that it finds too small. */
    {"a pool search meets a release",
     "hold A p2; hold B q2",
     {"hold C c1", "release A; hold D c2"}},
    {"a pool search meets a leased release",
     "hold A p1 on=b",
     {"hold B c200", "release A"},
     .roomy = true},
    {"a pool search meets a raised limit", "hold A p2", {"hold B c1", "limit pool 3; hold C c1"}},
    {"a pool search meets an amend", "hold A p2", {"hold B c1", "amend A p1"}},
    {"a pool search meets a withdrawn lease",
     "",
     {"hold A s0 p1", "block s0; hold B c200"},
     .roomy = true},
    {"a pool search meets a lease that fails to grow",
     "",
     {"hold A p20", "limit pool 19; hold B c19"},
     .roomy = true},
    {"a pool search meets a take that is undone", "", {"hold A p2", "limit pool 1; hold B c1"}},
    {"two pool searches meet a release",
     "hold A p2; hold B q2",
     {"hold C c1", "hold D c2", "release B"}},

    /* Clearing. */
    {"clearing meets a hold", "", {"hold A s0 p1", "limit pool 0; clear pool"}},
    {"clearing meets a leased hold", "", {"hold A p1", "limit pool 0; clear pool"}, .roomy = true},
    {"clearing meets an amend into the pool",
     "hold A s0",
     {"amend A s0 p1", "limit pool 0; clear pool"}},
    {"clearing meets an amend out of the pool", "hold A p1", {"amend A q1", "clear pool"}},
    {"clearing meets confirm and release",
     "hold A p1 key=1; hold B s0 p1",
     {"confirm A; release B", "clear pool"}},
    {"clearing meets expiry", "hold A p1; buy B p1", {"clear pool", "wait 100; notice"}},
    {"clearing meets a stranger",
     "hold A p1",
     {"clear pool", "release A; hold B q1"},
     .max_holds = 1},
    {"clearing meets units on the move",
     "hold A p1 on=a",
     {"clear pool", "hold B p1", "release B"},
     .roomy = true},
    {"two clear one pool",
     "hold A p1; buy B s0 p1; hold C q1",
     {"clear pool", "clear pool; inspect B"}},
    {NULL},
};
