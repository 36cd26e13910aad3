/* fg-fetch --logs, which copies the logs of failed jobs and no reports, for fg-triage(1). */
#ifndef FG_FETCH_STEPS_LOGS_H
#define FG_FETCH_STEPS_LOGS_H

#include "fetch/context/history.h"

#include <stdio.h>

/* Sets `complete` in every run whose jobs are known or are not needed. */
void fg_fetch_logs(struct fg_fetch_history *history);

/* Prints a manifest of those failed jobs and of the green ones beside them, stored or not. */
void fg_fetch_print_logs(const struct fg_fetch_history *history, FILE *out);

#endif
