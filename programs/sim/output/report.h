/* The HTML report: one file that loads nothing. */
#ifndef SIM_REPORT_H
#define SIM_REPORT_H

#include "model/study.h"

#include <stdio.h>

/* Runs the first seed at each of the slider's abandon rates. False if the stream failed. */
bool report_write(FILE *out, const study_settings *settings, const inventory *stock);

#endif
