/* The answer of a bisection: the `bisect` record that ends the output, and its explanation. */
#ifndef FG_BISECT_CONCLUSION_H
#define FG_BISECT_CONCLUSION_H

#include "bisect/probes.h"

/* Makes the record, which the caller deletes. */
cJSON *fg_bisect_conclude(const struct fg_probes *probes);

/* Explains that record on standard error. */
void fg_bisect_print_conclusion(const struct fg_probes *probes, const cJSON *conclusion);

#endif
