/* A study in words and as a table. Errors are left in the stream's indicator. */
#ifndef SIM_TEXT_H
#define SIM_TEXT_H

#include "study.h"

#include <stdio.h>

/* The sale and the distributions, apart from the abandon rate. */
void text_describe(FILE *out, const options *o, const house *h);

void text_print(FILE *out, const options *o, const house *h, const study *s);

#endif
