/* Names that a spreadsheet would run as formulas. */
#ifndef HOLDFAST_FORMATS_CSV_FORMULA_H
#define HOLDFAST_FORMATS_CSV_FORMULA_H

#include "text/slice.h"

/* A name that a spreadsheet would run as a formula is written after an apostrophe. So is a name
 * that already has apostrophes before such a formula, so that hfi_unescape_formula restores every
 * name exactly. */
bool hfi_needs_formula_escape(const char *label);
text hfi_unescape_formula(text cell);

#endif
