/* The limit on a transaction's size. schedules.c races transactions, through the room. */
#include "lockfree/txn.h"

#include <criterion/criterion.h>

enum {
    CELLS = 2 * TXN_MAX_WRITES
};

static txn_domain domain;
static cell cells[CELLS];

static bool set_cells(uint32_t count, uint64_t value)
{
    txn tx;
    txn_init(&tx, &domain);
    txn_begin(&tx);
    for (uint32_t i = 0; i < count; i++)
        hfi_txn_set(&tx, &cells[i], value);
    cr_assert(tx.count <= TXN_MAX_WRITES);
    return hfi_txn_commit(&tx);
}

Test(txn, an_attempt_with_too_many_writes_fails_and_changes_nothing)
{
    cr_assert(set_cells(TXN_MAX_WRITES, 1));
    cr_assert(!set_cells(TXN_MAX_WRITES + 1, 2));
    cr_assert(!set_cells(CELLS, 2));
    for (uint32_t i = 0; i < CELLS; i++)
        cr_assert_eq(cell_value(&cells[i]), i < TXN_MAX_WRITES ? 1 : 0);
}
