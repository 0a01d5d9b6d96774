/* Labels are text. These read the numbers in them without changing them. */
#ifndef HOLDFAST_FORMATS_LABEL_H
#define HOLDFAST_FORMATS_LABEL_H

#include "text.h"

/* As strcmp, but runs of digits compare by value: A2 comes before A10. */
int hfi_compare_labels(const char *a, const char *b);

/* A label's last number, and the text before that. */
typedef struct numbering {
    bool numbered;
    text prefix;
    int64_t number;
} numbering;

numbering hfi_numbering(const char *label);

/* A CSV cell that a spreadsheet would run is written behind an apostrophe. So is one that looks
 * guarded already, which makes hfi_unguard the exact inverse. */
bool hfi_needs_guard(const char *label);
text hfi_unguard(text cell);

#endif
