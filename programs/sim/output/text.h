/* A study in words and as a table. The caller finds write errors with ferror. */
#ifndef SIM_TEXT_H
#define SIM_TEXT_H

#include "model/study.h"

#include <stdio.h>

/* Describes the sale and the distributions. It leaves out the abandon rate, which the report's
 * slider varies. */
void text_describe(FILE *out, const study_settings *settings, const inventory *stock);

/* Says which of the sweep's holds to use, and how many payments fail under it. */
void text_advise(FILE *out, const study *s);

void text_print(FILE *out, const study_settings *settings, const inventory *stock, const study *s);

#endif
