/* Ending a hold, and giving back what it had. */
#ifndef HOLDFAST_SALE_FINISH_H
#define HOLDFAST_SALE_FINISH_H

#include "sale/records.h"

typedef enum ending {
    GIVEN_BACK,
    LAPSED, /* leaves a notice */
} ending;

/* Moves a held or sold hold from `seen` to DEAD. True for exactly one caller, who has by then
 * given everything back. */
bool hfi_end(call *c, hf_hold_id id, status seen, ending how);

/* Release, from HELD, or cancel, from SOLD. */
hf_status hfi_give_up(hf_sale *sale, hf_hold_id id, uint32_t revision, record_state from);

/* The last step of a change, which frees the record if its hold has ended meanwhile. */
void hfi_change_close(const call *c, uint32_t index);

#endif
