/* Names that a spreadsheet would run as formulas. */
#ifndef HOLDFAST_FORMATS_CSV_FORMULA_H
#define HOLDFAST_FORMATS_CSV_FORMULA_H

#include "text/slice.h"

/* A CSV cell that a spreadsheet would run is written behind an apostrophe. So is one that looks
 * guarded already, which makes hfi_unguard the exact inverse. */
bool hfi_needs_formula_escape(const char *label);
text hfi_unescape_formula(text cell);

#endif
