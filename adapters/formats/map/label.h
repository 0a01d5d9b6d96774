/* Comparing seat labels, and reading the numbers in them. The labels themselves stay text. */
#ifndef HOLDFAST_FORMATS_LABEL_H
#define HOLDFAST_FORMATS_LABEL_H

#include "text/slice.h"

/* As strcmp, but runs of digits compare by value: A2 comes before A10. */
int hfi_compare_labels(const char *a, const char *b);

/* A label's last number and the text before it: 12 and "A-" in "A-12b". */
typedef struct numbering {
    bool numbered;
    text prefix;
    int64_t number;
} numbering;

numbering hfi_numbering(const char *label);

#endif
