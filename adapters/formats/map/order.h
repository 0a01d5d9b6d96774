/* The physical order of a row's seats. */
#ifndef HOLDFAST_FORMATS_ORDER_H
#define HOLDFAST_FORMATS_ORDER_H

#include "map/row_view.h"

/* Each reorders a row of three seats or more, and returns whether the order changed. Applying one
 * to its own result changes nothing. */
bool hfi_order_by_coordinates(row_view *row, sort_item *scratch);
bool hfi_undo_text_order(row_view *row, sort_item *scratch);

#endif
