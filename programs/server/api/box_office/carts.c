#include "api/box_office/carts.h"

#include "model/buyers/buyers.h"

json_t *cart_describe(const struct server *server, const hf_hold *hold, const struct lines *lines,
                      const hf_venue *venue)
{
    json_t *cart = json_pack("{sosssssIsI}", "id", json_id(hold->id), "state", "held", "buyer",
                             buyer_name(server, hold->buyer).text, "revision",
                             (json_int_t)hold->revision, "ms_left", (json_int_t)hold->ms_left);
    json_object_update_new(cart, lines_named(lines, venue));
    return cart;
}
